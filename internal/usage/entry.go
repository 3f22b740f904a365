package usage

import (
	"slices"

	"github.com/headroom/headroom/client"
)

// Outcome is what became of a call. The numbers are stored.
type Outcome uint8

// The outcomes.
const (
	Allowed Outcome = iota
	Refused
	// Observed is a call that passed, and spent nothing, only because its
	// account or the node was observing. It counts as a request.
	Observed
	// Shadowed is a shadow limit's verdict on a call that is counted as Allowed too.
	Shadowed
)

// Origin is who used what, when, and how it ended.
type Origin struct {
	Account int64
	// Key is 0 for recorded usage. Endpoint is 0 for that and for "other".
	Key, Endpoint int64
	// Period is the period's start in Unix seconds.
	Period int64
	// Minute is the time of the call, in minutes since the Unix epoch.
	Minute  int64
	Outcome Outcome
	// Reason and Limit say why, and by which limit if any, unless Allowed.
	Reason client.Reason
	Limit  string
}

func (o *Origin) counter(kind Kind, ref int64) Counter {
	return Counter{Account: o.Account, Period: o.Period, Kind: kind, Ref: ref}
}

// Tariff says what overage costs: the id of the price in force, and since when
// (in Unix seconds) the account had been on its plan, which orders the tariffs
// of one period.
type Tariff struct{ Price, Since int64 }

// Draw is units taken from a counter, or given back if negative.
type Draw struct {
	Counter
	Units int64
	// Gen is the generation in Redis that counted them, or 0 if none did.
	Gen int64
}

// Mark makes an entry count once among those with the same ID whose times, in
// Unix milliseconds, overlap. The zero Mark is no mark.
type Mark struct {
	ID          [16]byte
	At, Expires int64
	// Value is kept for whoever asks about the mark later.
	Value int64
}

// Entry is one call, a correction of one, or the sum of several of one origin.
type Entry struct {
	Origin
	Tariff
	// Calls is 0 for a settlement or recorded usage, and negative for a negation.
	Calls    int64
	Draws    []Draw
	Unbilled int64
	// Unclassed units were allowed without Redis. The ledger draws them from
	// Allowances, in order, and what does not fit is unbilled. Negative, they
	// give back units that were classed so.
	Unclassed  int64
	Allowances []Allowance
	Mark       Mark
}

// Clone returns a copy that can be kept after e is reused.
func (e *Entry) Clone() *Entry {
	clone := *e
	clone.Draws = slices.Clone(e.Draws)
	return &clone
}

// Add sums other into e. Both must have the same tariff and allowances.
func (e *Entry) Add(other *Entry) {
	e.Calls, e.Unbilled, e.Unclassed = e.Calls+other.Calls, e.Unbilled+other.Unbilled, e.Unclassed+other.Unclassed
	for _, draw := range other.Draws {
		i := slices.IndexFunc(e.Draws, func(d Draw) bool { return d.Counter == draw.Counter && d.Gen == draw.Gen })
		if i < 0 {
			e.Draws = append(e.Draws, draw)
		} else {
			e.Draws[i].Units += draw.Units
		}
	}
}

// Negate turns e into the entry that cancels it. No generation counts the
// negation, so Redis gets the units back through its base.
func (e *Entry) Negate() {
	e.Calls, e.Unbilled, e.Mark = -e.Calls, -e.Unbilled, Mark{}
	for i, draw := range e.Draws {
		e.Draws[i] = Draw{Counter: draw.Counter, Units: -draw.Units}
	}
}

// reasons gives each reason its stored code. Add to the end only.
var reasons = []client.Reason{
	"", client.KeyRevoked, client.KeyExpired, client.AccountSuspended, client.AccountClosed,
	client.EndpointBlocked, client.CostExceedsLimit, client.RateLimited, client.QuotaExceeded,
	client.KeyCapExceeded, client.Unavailable,
}

func reasonCode(reason client.Reason) int64 { return int64(max(0, slices.Index(reasons, reason))) }

func reasonOf(code int64) client.Reason {
	if code < 0 || code >= int64(len(reasons)) {
		return ""
	}
	return reasons[code]
}
