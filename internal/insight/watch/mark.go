package watch

import (
	"math"
	"math/bits"
)

const (
	// nearlySpent is the percentage from which a refusal by the quota counts as
	// running out. Below it, one very dear call says little about the rest.
	nearlySpent = 90
	// enough stands for a count of refusals that no more can add to.
	enough = math.MaxInt64
)

// mark is what has been announced of an account's allowance in one period.
type mark struct {
	// given and used are as of the last look.
	given, used int64
	// reached is the highest percentage since the last arming.
	reached    int32
	forewarned bool
	armings    int32
	// refusals are those by the quota as of the last look, or enough.
	refusals int64
}

// gauge is what a look finds.
type gauge struct {
	// given is the quota and all the shared grants that ever started, so only a
	// grant or a larger plan raises it.
	given int64
	// used is at most total, which is 0 where there is nothing to run out of.
	used, total int64
	runningOut  bool
	// refusing is whether calls are refused for the quota, though some of it may be left.
	refusing bool
}

// refusing takes in the period's refusals by the quota, and reports whether new
// ones show that what is left fits no call. It comes before advance.
func (m *mark) refusing(g gauge, refusals int64) bool {
	if m.given > 0 && g.given > m.given {
		// They may all be from before this lift.
		m.refusals = refusals
		return false
	}
	refusing := refusals > m.refusals && percent(g.used, g.total) >= nearlySpent
	if m.refusals = max(m.refusals, refusals); refusing {
		m.refusals = enough
	}
	return refusing
}

// advance returns the thresholds that are newly passed, and whether to warn of
// running out. Usage that falls back, as when a hold is settled, arms nothing.
func (m *mark) advance(g gauge, thresholds []int32) (passed []int32, forewarn bool) {
	if g.given > m.given {
		// Usage may have gone on since the lift, and passed a threshold anew.
		m.reached = min(m.reached, percent(min(m.used, g.used), g.total))
		m.forewarned = m.forewarned && g.runningOut
		m.armings++
	}
	now := percent(g.used, g.total)
	if g.refusing {
		now = 100
	}
	for _, t := range thresholds {
		if m.reached < t && t <= now {
			passed = append(passed, t)
		}
	}
	forewarn = g.runningOut && !m.forewarned && g.used < g.total
	m.given, m.used, m.reached, m.forewarned = g.given, g.used, max(m.reached, now), m.forewarned || forewarn
	return passed, forewarn
}

// percent rounds down, so 100 means that nothing is left.
func percent(used, total int64) int32 {
	if total <= 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(max(used, 0)), 100)
	whole, _ := bits.Div64(high, low, uint64(total))
	return int32(whole)
}

// toNextPercent returns how many more units raise the percentage, or 0 if none can.
func (g gauge) toNextPercent() int64 {
	if g.used >= g.total {
		return 0
	}
	next := int64(percent(g.used, g.total)) + 1
	return g.total/100*next + (g.total%100*next+99)/100 - g.used
}
