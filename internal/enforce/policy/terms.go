package policy

import (
	"cmp"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// Never is a time, in Unix milliseconds, that does not come.
const Never = 1 << 52

// MostGrants is how many grants take part in one decision. At most 16 are
// unspent; the rest are spent ones that are not yet marked so.
const MostGrants = 100

// Terms is all that decides an account's calls from one moment of change to
// the next. Times are Unix milliseconds. Terms are never changed.
type Terms struct {
	// From and Until bound the time in which nothing starts or ends.
	From, Until int64
	Plan        *Plan
	// Allowances are in spending order. Billed overage comes last.
	Allowances []usage.Allowance
	// Bursts are in spending order.
	Bursts []Burst
	// Reads is the same, on this node, for terms that read the same counters in the same way.
	Reads uint64
	// Quota is the period's allowance with its grants, or usage.Unlimited.
	Quota int64
	// Ceiling is how far overage may go: 0 if it is blocked, or usage.Unlimited.
	Ceiling int64

	// Period is the period's start in Unix seconds, as the ledger has it.
	Period    int64
	PeriodEnd int64
	Tariff    usage.Tariff

	Slug                       string
	Suspended, Closed, Observe bool

	record *accountRecord
	// byKey holds the terms of each key that has grants of its own.
	byKey map[int64]*Terms
	// Kept here, a lone allowance and a short slug spare each call two fetches from memory.
	inline     [1]usage.Allowance
	inlineSlug [24]byte
}

// BurstWindow is the milliseconds in which a burst refills by its Refill.
const BurstWindow = 1_000_000

// Burst is a grant's bucket of tokens.
type Burst struct {
	Grant, Tokens int64
	// Refill is 0 for a one-time pot.
	Refill   int64
	LiftsAll bool
	// Ends is 0 if the grant has no end.
	Ends int64
}

// Lifts reports whether the burst's tokens can pay for the limit.
func (b *Burst) Lifts(limit *Limit) bool { return b.LiftsAll || limit.Short }

// Grant returns one of the grants that the terms name.
func (t *Terms) Grant(id int64) *grants.Grant {
	return &t.record.grants[slices.IndexFunc(t.record.grants, func(g grants.Grant) bool { return g.ID == id })]
}

func (t *Terms) holdAt(now int64) bool {
	return t.From <= now && now < t.Until && !t.Plan.replaced.Load()
}

func (t *Terms) forKey(key int64) *Terms {
	if own := t.byKey[key]; own != nil {
		return own
	}
	return t
}

// passed reports whether moment has come by now, and keeps the terms from reaching across it.
func (t *Terms) passed(moment *time.Time, now int64) bool {
	if moment == nil || moment.IsZero() {
		return false
	}
	ms := moment.UnixMilli()
	if ms <= now {
		t.From = max(t.From, ms)
	} else {
		t.Until = min(t.Until, ms)
	}
	return ms <= now
}

// TermsAt returns an account's terms outside any cache. plan is the one in force at now.
func TermsAt(account accounts.Account, plan plans.Plan, grants []grants.Grant, now, key int64) *Terms {
	return newRecord(&account, grants).terms(newPlan(plan), now).forKey(key)
}

func (record *accountRecord) terms(plan *Plan, now int64) *Terms {
	account, at := record.history(), time.UnixMilli(now)
	period, stint := account.Calendar.At(at), account.StintAt(at)
	terms := Terms{
		From: period.Start.UnixMilli(), Until: period.End.UnixMilli(), Plan: plan,
		Period: period.Start.Unix(), PeriodEnd: period.End.UnixMilli(),
		Tariff: usage.Tariff{Price: plan.Source.PriceAt(account.PricedAt(at)).ID, Since: stint.Since.Unix()},
		Quota:  usage.Unlimited, record: record,
		Slug: record.slug, Suspended: record.suspended, Observe: record.observe,
	}
	terms.passed(&stint.Since, now)
	terms.passed(&stint.Until, now)
	started, ended := terms.passed(&record.startsAt, now), terms.passed(record.endsAt, now)
	terms.Closed = !started || ended || record.archived
	if quota := plan.Source.Quota; quota != nil {
		terms.Quota = period.Prorate(quota.Units)
		if quota.Overage == plans.Bill {
			terms.Ceiling = *cmp.Or(quota.OverageCeiling, new(int64(usage.Unlimited)))
		}
	}

	var live []*grants.Grant
	for i := range record.grants {
		g := &record.grants[i]
		started, ended, revoked := terms.passed(&g.StartsAt, now), terms.passed(g.EndsAt, now), terms.passed(g.RevokedAt, now)
		if started && !ended && !revoked && (g.SpentAt == nil || !g.SpentAt.Before(period.Start)) {
			live = append(live, g)
		}
	}
	shared := terms.withGrants(live, 0)
	for _, g := range live {
		if g.KeyID != nil {
			if shared.byKey == nil {
				shared.byKey = map[int64]*Terms{}
			}
			shared.byKey[*g.KeyID] = terms.withGrants(live, *g.KeyID)
		}
	}
	return shared
}

// withGrants returns the terms with those of the live grants, given oldest
// first, that a key may use. Whatever ends first is spent first; the plan wins
// a tie, and then the older grant.
func (t Terms) withGrants(live []*grants.Grant, key int64) *Terms {
	account := t.record.id
	included := usage.Allowance{Counter: usage.Counter{Account: account, Period: t.Period, Kind: usage.Included}, Size: t.Quota}

	var usable []*grants.Grant
	for _, g := range live {
		if g.KeyID != nil && *g.KeyID != key {
			continue
		}
		t.Quota = min(usage.Unlimited, t.Quota+g.ExtraUnits)
		if g.SpentAt == nil {
			usable = append(usable, g)
		}
	}
	usable = usable[max(0, len(usable)-MostGrants):]
	slices.SortStableFunc(usable, func(a, b *grants.Grant) int { return cmp.Compare(endOf(a), endOf(b)) })

	t.Allowances = t.inline[:0]
	if len(t.Slug) <= len(t.inlineSlug) {
		t.Slug = unsafe.String(&t.inlineSlug[0], copy(t.inlineSlug[:], t.Slug)) //nolint:gosec // Terms are never changed.
	}
	before := 0
	for _, g := range usable {
		var ends int64
		if g.EndsAt != nil {
			ends = endOf(g)
		}
		if g.ExtraUnits > 0 {
			counter := usage.Counter{Account: account, Kind: usage.GrantUnits, Ref: g.ID}
			t.Allowances = append(t.Allowances, usage.Allowance{Counter: counter, Size: g.ExtraUnits, Ends: ends})
			if endOf(g) < t.PeriodEnd {
				before++
			}
		}
		if g.BurstTokens > 0 {
			t.Bursts = append(t.Bursts, Burst{
				Grant: g.ID, Tokens: g.BurstTokens, Refill: g.RefillMilliPerSecond, LiftsAll: g.Lifts == grants.LiftsAll, Ends: ends,
			})
		}
	}
	t.Allowances = slices.Insert(t.Allowances, before, included)
	if t.Ceiling > 0 {
		overage := usage.Counter{Account: account, Period: t.Period, Kind: usage.Overage}
		t.Allowances = append(t.Allowances, usage.Allowance{Counter: overage, Size: t.Ceiling})
	}
	t.Reads = t.reads()
	return &t
}

func endOf(g *grants.Grant) int64 {
	if g.EndsAt == nil {
		return math.MaxInt64
	}
	return g.EndsAt.UnixMilli()
}
