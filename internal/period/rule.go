package period

import "time"

// Rule is an endless series of months. Each boundary has the day and time that
// the anchor has on the zone's clocks, or the last day of a month that is too
// short. A time that the clocks skip moves on by the length of the gap, and one
// that they show twice means the first.
type Rule struct {
	Anchor time.Time
	Zone   *time.Location
}

func (r Rule) normal() Rule { return Rule{Anchor: r.Anchor.UTC().Truncate(time.Second), Zone: r.Zone} }

// Equal reports whether two rules have the same zone and, to the second, anchor.
func (r Rule) Equal(other Rule) bool {
	return r.Anchor.Unix() == other.Anchor.Unix() && r.Zone.String() == other.Zone.String()
}

// month returns the regular month that holds t.
func (r Rule) month(t time.Time) Period {
	anchor, local := r.Anchor.In(r.Zone), t.In(r.Zone)
	n := (local.Year()-anchor.Year())*12 + int(local.Month()-anchor.Month())
	start, end := r.boundary(n), r.boundary(n+1)
	for t.Before(start) {
		n--
		start, end = r.boundary(n), start
	}
	for !t.Before(end) {
		n++
		start, end = end, r.boundary(n+1)
	}
	return Period{Start: start, End: end}
}

// boundary returns the boundary n months after the anchor; n may be negative.
func (r Rule) boundary(n int) time.Time {
	if n == 0 {
		// The anchor may itself be the second of a time that is shown twice.
		return r.Anchor
	}
	anchor := r.Anchor.In(r.Zone)
	year, month, day := anchor.Date()
	month += time.Month(n)
	lastDay := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
	hour, minute, second := anchor.Clock()
	return r.instant(time.Date(year, month, min(day, lastDay), hour, minute, second, 0, time.UTC))
}

// instant returns when the zone's clocks read what wall reads in UTC. time.Date
// would do, but that it leaves its choice in a gap or an overlap unspecified.
func (r Rule) instant(wall time.Time) time.Time {
	before, after := r.offset(wall.Add(-24*time.Hour)), r.offset(wall.Add(24*time.Hour))
	if r.offset(wall.Add(-before)) != before && r.offset(wall.Add(-after)) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

func (r Rule) offset(t time.Time) time.Duration {
	_, seconds := t.In(r.Zone).Zone()
	return time.Duration(seconds) * time.Second
}
