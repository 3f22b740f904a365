package plans

import (
	"math/bits"
	"sort"
)

// beyondCounting stands for any larger number of units. A few can be added
// without overflow.
const beyondCounting = 1 << 60

// scale returns n × by ÷ over, rounded down.
func scale(n, by, over int64) int64 {
	high, low := bits.Mul64(uint64(n), uint64(by))
	if high >= uint64(over) {
		return beyondCounting
	}
	quotient, _ := bits.Div64(high, low, uint64(over))
	return int64(min(quotient, beyondCounting))
}

// Admits reports whether a call of that cost can ever pass the limit. A call
// of cost 0 counts as 1.
func (l Limit) Admits(cost int64) bool { return max(cost, 1) <= l.AtOnce() }

// Burst returns the most units that the limit admits in an instant. A fixed
// window admits one limit as it ends and another as the next begins.
func (l Limit) Burst() int64 {
	if l.Algorithm == Fixed {
		return 2 * l.Limit
	}
	return l.AtOnce()
}

// MostIn returns a number of units that the limit never exceeds in a stretch of
// that many seconds, however calls are timed. Grants aside, well-timed calls
// reach it to within a unit for each window.
func (l Limit) MostIn(seconds int64) int64 {
	windows := (seconds + l.WindowSeconds - 1) / l.WindowSeconds
	switch l.Algorithm {
	case Log:
		return scale(l.Limit, windows, 1)
	case Fixed:
		return scale(l.Limit, windows+1, 1)
	case Sliding, Bucket:
	}
	return l.AtOnce() + scale(l.Limit, seconds, l.WindowSeconds)
}

// slowerThan reports whether the sustained rate is at most the other's.
func (l Limit) slowerThan(other Limit) bool {
	high, low := bits.Mul64(uint64(l.Limit), uint64(other.WindowSeconds))
	otherHigh, otherLow := bits.Mul64(uint64(other.Limit), uint64(l.WindowSeconds))
	return high < otherHigh || high == otherHigh && low <= otherLow
}

// holds reports whether the limit refuses calls, and counts all that the other counts.
func (l Limit) holds(other Limit) bool {
	return !l.Shadow && (l.Scope == ScopeAccount || other.Scope == ScopeKey)
}

// Implies reports whether the other limit is sure to admit all that this one does.
func (l Limit) Implies(other Limit) bool {
	if !l.holds(other) {
		return false
	}
	if l.Algorithm == other.Algorithm && l.WindowSeconds == other.WindowSeconds && l.Scope == other.Scope {
		return l.Limit <= other.Limit && l.AtOnce() <= other.AtOnce()
	}
	switch other.Algorithm {
	case Bucket:
		return l.Burst() <= other.AtOnce() && l.slowerThan(other)
	case Sliding:
		// Its estimate draws on two windows, and each may open with a burst.
		estimate := 2*l.Burst() + scale(l.Limit, other.WindowSeconds, l.WindowSeconds) + 1
		return min(estimate, l.MostIn(2*other.WindowSeconds)) <= other.Limit
	case Fixed, Log:
	}
	return l.MostIn(other.WindowSeconds) <= other.Limit
}

// soonest returns the whole seconds before which the limits don't admit that
// many units, or nil if that is more than horizon.
func soonest(limits []Limit, units, horizon int64) *int64 {
	seconds := 1 + int64(sort.Search(int(horizon), func(i int) bool {
		for _, l := range limits {
			if l.MostIn(int64(i)+1) < units {
				return false
			}
		}
		return true
	}))
	if seconds > horizon {
		return nil
	}
	return &seconds
}
