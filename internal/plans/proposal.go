package plans

import (
	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/fault"
)

const (
	shortestMonthHours = 28 * 24
	// peakToAverage is how much busier than its average hour an account may be.
	peakToAverage = 4
	// burstsPerHour is how many full short windows make up the hourly limit.
	burstsPerHour = 20
)

// Propose returns a short and an hourly sliding limit. The short one's worst
// second stays within the backend's capacity, and the pair lets an account
// spend the volume in any month. Where the capacity allows, a busy hour may be
// four times the average, and a call of the dearest cost passes.
func Propose(capacity, volume, dearest int64) ([]Limit, error) {
	average := (volume + shortestMonthHours - 1) / shortestMonthHours
	hourly := min(roundUp(max(peakToAverage*average, burstsPerHour*max(dearest, 1))), fault.MaxUnits)

	// A sliding window admits its limit and one second's refill in a second.
	short := Limit{Name: "burst", WindowSeconds: 10, Algorithm: Sliding, Scope: ScopeAccount, Limit: capacity * 10 / 11}
	inHour := func() int64 { return short.Limit * (hour / short.WindowSeconds) }
	switch {
	case capacity == 1:
		// Even a limit of 1 admits 2 in a second, unless its window is longer.
		short.WindowSeconds, short.Limit = 2, 1
	case inHour() < 2*hourly:
		short.WindowSeconds, short.Limit = 1, capacity/2
	}
	wanted := roundUp(max(hourly/burstsPerHour, dearest, 1))
	short.Limit = min(wanted, roundDown(short.Limit))
	// The hourly limit stays below what the short one allows, or it would never bind.
	hourly = min(hourly, roundDown(inHour()*9/10))
	if hourly < average {
		return nil, fault.On(fault.Invalid, "backend_capacity", "is too low to deliver %s units a month with room for bursts; raise it or include less", humanize.Comma(volume))
	}
	return []Limit{short, {Name: "hourly", Limit: hourly, WindowSeconds: hour, Algorithm: Sliding, Scope: ScopeAccount}}, nil
}

// roundingStep is the place of a number's second digit.
func roundingStep(n int64) int64 {
	step := int64(1)
	for n >= 100*step {
		step *= 10
	}
	return step
}

func roundDown(n int64) int64 { return n - n%roundingStep(n) }

func roundUp(n int64) int64 { return roundDown(n + roundingStep(n) - 1) }
