// Package period computes billing periods: half-open months counted from an
// anchor in a time zone. It does no I/O and never reads the clock. Every
// boundary is a whole second, given in UTC.
package period

import (
	"math/bits"
	"time"
)

// Period is the half-open interval [Start, End).
type Period struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`

	// monthSeconds is 0 for a regular month. For a period that bridges a change
	// of calendar, it is the length of the new calendar's month that ends at End.
	monthSeconds int64
}

// Contains reports whether t is in the period.
func (p Period) Contains(t time.Time) bool { return !t.Before(p.Start) && t.Before(p.End) }

// Share returns the period's length and that of the regular month that it is
// prorated against, both in seconds. They differ only for a period that bridges
// a change of anchor or zone, which may be shorter or longer than a month.
func (p Period) Share() (seconds, monthSeconds int64) {
	seconds = p.End.Unix() - p.Start.Unix()
	if p.monthSeconds == 0 {
		return seconds, seconds
	}
	return seconds, p.monthSeconds
}

// Prorate scales a month's units, which must not be negative, by the period's
// Share, rounding down.
func (p Period) Prorate(units int64) int64 {
	if p.monthSeconds == 0 {
		return units
	}
	seconds, month := p.Share()
	high, low := bits.Mul64(uint64(units), uint64(seconds))
	scaled, _ := bits.Div64(high, low, uint64(month))
	return int64(scaled)
}
