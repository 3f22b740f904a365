package period

import (
	"slices"
	"time"
)

// shortestBridge is the least length of the period that follows a change.
const shortestBridge = 15 * 24 * time.Hour

// Change puts a rule in force from a boundary of the calendar before it.
type Change struct {
	Rule
	From time.Time
}

// Calendar divides all time into periods, with no gap and no overlap. It is
// immutable, and so safe to share. Build one with New.
type Calendar struct {
	first   Rule
	changes []Change
}

// New returns the calendar that starts with a rule, whose anchor it truncates
// to the second. The changes, if any, are what Changes returned.
func New(first Rule, changes ...Change) Calendar {
	c := Calendar{first: first.normal()}
	for _, change := range changes {
		c.changes = append(c.changes, Change{Rule: change.normal(), From: change.From.UTC()})
	}
	return c
}

// Changes returns the changes of rule, oldest first.
func (c Calendar) Changes() []Change { return slices.Clone(c.changes) }

// Latest returns the rule that was set last, which may not be in force yet. Its
// From is zero if the calendar never changed.
func (c Calendar) Latest() Change {
	if len(c.changes) == 0 {
		return Change{Rule: c.first}
	}
	return c.changes[len(c.changes)-1]
}

// With returns the calendar that follows rule from the first boundary after
// now. A change that is not yet in force is replaced. No period that has begun
// by now is altered.
func (c Calendar) With(rule Rule, now time.Time) Calendar {
	changes := c.asOf(now).Changes()
	if !rule.Equal(c.asOf(now).Latest().Rule) {
		changes = append(changes, Change{Rule: rule, From: c.At(now).End})
	}
	return New(c.first, changes...)
}

// asOf drops the changes that take effect after t.
func (c Calendar) asOf(t time.Time) Calendar {
	for len(c.changes) > 0 && c.Latest().From.After(t) {
		c.changes = c.changes[:len(c.changes)-1]
	}
	return c
}

// At returns the period that holds t.
func (c Calendar) At(t time.Time) Period {
	c = c.asOf(t)
	current := c.Latest()
	if len(c.changes) > 0 {
		if bridge := current.bridge(); t.Before(bridge.End) {
			return bridge
		}
	}
	return current.month(t)
}

// bridge returns the period from the change to the new rule's first boundary
// that is at least shortestBridge away.
func (c Change) bridge() Period {
	month := c.month(c.From.Add(shortestBridge - time.Second))
	if month.Start.Equal(c.From) {
		return month
	}
	return Period{Start: c.From, End: month.End, monthSeconds: month.End.Unix() - month.Start.Unix()}
}

// Between returns the periods that overlap [from, to), in order.
func (c Calendar) Between(from, to time.Time) []Period {
	var periods []Period
	for from.Before(to) {
		p := c.At(from)
		periods = append(periods, p)
		from = p.End
	}
	return periods
}

// Zone returns the time zone in force at t.
func (c Calendar) Zone(t time.Time) *time.Location { return c.asOf(t).Latest().Zone }
