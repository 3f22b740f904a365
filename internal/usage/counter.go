package usage

import "cmp"

// Kind is what a counter counts. The numbers are stored.
type Kind int16

// The kinds that have a working copy in Redis.
const (
	// Included is a period's units from the plan. Its calls are the period's
	// allowed calls, whatever they drew on.
	Included Kind = 1
	// Overage is a period's units past every allowance.
	Overage Kind = 2
	// GrantUnits is the units ever drawn from the grant Ref.
	GrantUnits Kind = 3
	// GrantTokens is the burst tokens ever drawn from the grant Ref.
	GrantTokens Kind = 4
	// KeyCap is a period's units of the key Ref, since it first had a cap.
	KeyCap Kind = 5
)

// The kinds that only the ledger has.
const (
	// Granted is a period's units from the grant Ref.
	Granted Kind = 8
	// priced is a period's overage at the price Ref, on the plan held from Since.
	priced Kind = 9
	// Unbilled is a period's units that were let through past a hard limit.
	Unbilled Kind = 10
	// refused, observed and shadowed count a period's calls of that outcome,
	// with the reason's code as Ref.
	refused  Kind = 11
	observed Kind = 12
	shadowed Kind = 13
)

// Counter names one of an account's counters.
type Counter struct {
	Account int64
	// Period is the period's start in Unix seconds; 0 for GrantUnits and GrantTokens.
	Period int64
	Kind   Kind
	Ref    int64
}

// Unlimited is the size of an allowance that has no end. It is exact in Lua.
const Unlimited = 1 << 52

// Allowance is a counter and how far it may rise.
type Allowance struct {
	Counter
	Size int64
	// Ends is the end of a grant that has one, in Unix milliseconds, and else 0.
	Ends int64
}

// Row is what Redis needs of a counter. A counter that was never written has
// a row of zeros.
type Row struct {
	Counter
	Total, Gen, GenUnits, Version int64
}

// rowKey is the primary key of usage_counters.
type rowKey struct {
	Counter
	since int64
}

func (a rowKey) compare(b rowKey) int {
	if a.Account != b.Account {
		return cmp.Compare(a.Account, b.Account)
	}
	return cmp.Or(cmp.Compare(a.Period, b.Period), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Ref, b.Ref), cmp.Compare(a.since, b.since))
}
