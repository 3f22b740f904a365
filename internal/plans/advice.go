package plans

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/endpoints"
)

const (
	minute       = 60
	hour         = 60 * minute
	longestMonth = 31 * 24 * hour
)

// Advice explains a plan's limits and quota, leaving grants aside.
type Advice struct {
	SustainedPerSecond *float64      `json:"sustained_per_second" doc:"Units that an account can keep up. Null if no live limit holds the whole account."`
	MostInSecond       *int64        `json:"most_in_second" doc:"The worst case for the backend: an account's units in any one second. Null as above."`
	QuotaSpentSeconds  *int64        `json:"quota_spent_seconds" doc:"The quota can't be spent sooner. Null with no quota, or one that can't be spent in a month."`
	Limits             []LimitAdvice `json:"limits"`
	Notes              []Note        `json:"notes"`
}

// LimitAdvice explains one limit. With key scope, its figures are for each key.
type LimitAdvice struct {
	Limit              Limit   `json:"limit"`
	SustainedPerSecond float64 `json:"sustained_per_second"`
	Burst              int64   `json:"burst" doc:"The most units in an instant."`
	MostInWindow       int64   `json:"most_in_window" doc:"The most units in any stretch as long as the window."`
	SpentSeconds       *int64  `json:"spent_seconds" doc:"The other limits don't let it be spent sooner. Null if they don't within its window."`
}

// NoteKind is something about a plan that is probably not meant.
type NoteKind string

// The kinds of note.
const (
	NeverBinds       NoteKind = "never_binds"
	BarelyBinds      NoteKind = "barely_binds"
	UnevenWindow     NoteKind = "uneven_window"
	OverCapacity     NoteKind = "over_capacity"
	QuotaOutOfReach  NoteKind = "quota_out_of_reach"
	CostExceedsLimit NoteKind = "cost_exceeds_limit"
)

// Note is one thing worth a look.
type Note struct {
	Kind    NoteKind `json:"kind" enum:"never_binds,barely_binds,uneven_window,over_capacity,quota_out_of_reach,cost_exceeds_limit"`
	Limit   string   `json:"limit,omitempty" doc:"The name of the limit that it is about, if any."`
	Message string   `json:"message"`
}

// Advise explains a checked plan. It reads no clock and no store.
func Advise(plan Plan, catalog endpoints.Catalog, backend Backend) Advice {
	advice := Advice{Limits: []LimitAdvice{}, Notes: []Note{}}
	// A limit that never binds is no reason for another not to, or both would be removed.
	reasons := slices.Clone(plan.Limits)
	for _, limit := range plan.Limits {
		others := slices.DeleteFunc(holding(plan.Limits, limit), limit.sharesName)
		advice.Limits = append(advice.Limits, LimitAdvice{
			Limit: limit, SustainedPerSecond: limit.perSecond(), Burst: limit.Burst(), MostInWindow: limit.MostIn(limit.WindowSeconds),
			SpentSeconds: soonest(others, limit.AtOnce(), limit.WindowSeconds),
		})
		if advice.noteBinding(limit, slices.DeleteFunc(holding(reasons, limit), limit.sharesName)) {
			reasons = slices.DeleteFunc(reasons, limit.sharesName)
		}
		advice.noteWindow(limit)
	}

	whole := holding(plan.Limits, Limit{Scope: ScopeAccount})
	var shaper string
	for _, limit := range whole {
		if advice.SustainedPerSecond == nil || limit.perSecond() < *advice.SustainedPerSecond {
			advice.SustainedPerSecond = new(limit.perSecond())
		}
		if advice.MostInSecond == nil || limit.MostIn(1) < *advice.MostInSecond {
			advice.MostInSecond, shaper = new(limit.MostIn(1)), limit.Name
		}
	}
	advice.noteCapacity(shaper, backend)
	if plan.Quota != nil {
		if advice.QuotaSpentSeconds = soonest(whole, plan.Quota.Units, longestMonth); advice.QuotaSpentSeconds == nil {
			advice.note(QuotaOutOfReach, "", "The rate limits don't let an account spend the quota of %s within a month. Raise them or lower the quota.", humanize.Comma(plan.Quota.Units))
		}
	}
	for _, warning := range Warnings(plan, catalog) {
		advice.note(CostExceedsLimit, warning.Limit, "%s", warning.Message)
	}
	return advice
}

func (l Limit) perSecond() float64 { return float64(l.Limit) / float64(l.WindowSeconds) }

// holding returns the limits that hold back all that the given one counts.
func holding(limits []Limit, held Limit) []Limit {
	return slices.DeleteFunc(slices.Clone(limits), func(l Limit) bool { return !l.holds(held) })
}

func (a *Advice) note(kind NoteKind, limit, format string, args ...any) {
	a.Notes = append(a.Notes, Note{Kind: kind, Limit: limit, Message: fmt.Sprintf(format, args...)})
}

// noteBinding reports whether the limit never binds.
func (a *Advice) noteBinding(limit Limit, others []Limit) bool {
	for _, other := range others {
		if other.Implies(limit) {
			a.note(NeverBinds, limit.Name, "The %s limit can never bind: %s refuses first, unless a grant lifts it. Lower %[1]s or remove it.", limit.Name, other.Name)
			return true
		}
	}
	for _, other := range others {
		if other.WindowSeconds < limit.WindowSeconds && other.slowerThan(limit) && other.AtOnce() <= limit.AtOnce() {
			a.note(BarelyBinds, limit.Name, "The %s limit adds almost nothing: %s already holds the average to that rate or less. Lower %[1]s to make it a budget.", limit.Name, other.Name)
			break
		}
	}
	return false
}

func (a *Advice) noteWindow(limit Limit) {
	var problem string
	switch window := limit.WindowSeconds; {
	case window < minute && minute%window != 0:
		problem = "doesn't divide the minute evenly"
	case window > minute && window < hour && hour%window != 0:
		problem = "doesn't divide the hour evenly"
	case window > hour && window%hour != 0:
		problem = "is no whole number of hours"
	default:
		return
	}
	a.note(UnevenWindow, limit.Name, "The %s limit's window of %s seconds %s, so partners will find it hard to pace their calls.",
		limit.Name, humanize.Comma(limit.WindowSeconds), problem)
}

func (a *Advice) noteCapacity(shaper string, backend Backend) {
	switch capacity := backend.Capacity; {
	case capacity == nil:
	case a.MostInSecond == nil:
		a.note(OverCapacity, "", "No live limit holds a whole account, so one can exceed the backend's capacity of %s units a second.", humanize.Comma(*capacity))
	case *a.MostInSecond > *capacity:
		a.note(OverCapacity, shaper, "At its worst the %s limit lets %s units through in one second, above the backend's capacity of %s. Use a smaller limit over a shorter window.",
			shaper, humanize.Comma(*a.MostInSecond), humanize.Comma(*capacity))
	}
}
