package enforce

import (
	"math"
	"math/bits"
	"sort"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
)

// forever is the wait for what no wait helps.
const forever = math.MaxInt64

// longestWait is past the time in which any window empties or bucket refills, in seconds.
const longestWait = 1 << 26

// gauges is an account's state after a call, from Redis or from the node alone.
// It tells how that state goes on if nothing more is spent.
type gauges struct {
	limits []limitGauge
	bursts []burstGauge
	// used has the terms' allowances in order, and then the key's cap.
	used []int64
}

type limitGauge struct {
	*policy.Limit
	counters.Reading
	// countsAs is the limit's algorithm, unless the node decides alone.
	countsAs policy.Algorithm
	// lacked is whether it had too little left before the call.
	lacked bool
}

type burstGauge struct {
	*policy.Burst
	counters.Reading
}

func (g *gauges) read(call *counters.Call) {
	g.limits, g.bursts, g.used = g.limits[:0], g.bursts[:0], call.AppendUsed(g.used[:0])
	for i, limits := 0, call.Limits(); i < len(limits); i++ {
		g.limits = append(g.limits, limitGauge{&limits[i], call.LimitReading(i), limits[i].Algorithm, call.Lacked(i)})
	}
	for i := range call.Bursts {
		g.bursts = append(g.bursts, burstGauge{&call.Bursts[i], call.BurstReading(i)})
	}
}

// leftIn returns what the limit itself has left ms from now. For a log that is
// known only for now, and once its window has passed.
func (l *limitGauge) leftIn(ms int64) int64 {
	used := l.Used
	switch l.countsAs {
	case policy.Bucket:
		used = debtIn(ms, l.Reading, l.Units, l.Window)
	case policy.Log:
		if ms >= l.Window {
			used = 0
		}
	case policy.Sliding, policy.Fixed:
		previous, elapsed := l.Extra, l.Millis+ms
		for ; elapsed >= l.Window && used+previous > 0; elapsed -= l.Window {
			used, previous = 0, used
		}
		if l.countsAs == policy.Sliding && previous > 0 {
			used += mulAddDiv(previous, l.Window-elapsed, l.Window-1, l.Window)
		}
	}
	return max(0, l.Capacity-used)
}

// reset returns the seconds until the window ends, or until all is free again.
func (l *limitGauge) reset() int64 {
	switch l.countsAs {
	case policy.Bucket:
		if l.Used == 0 || l.Units == 0 {
			return 0
		}
		return seconds(mulAddDiv(l.Used-1, l.Window, l.Window-l.Extra+l.Units-1, l.Units))
	case policy.Log:
		if l.Capacity == 0 {
			return 0
		}
		return seconds(l.Millis)
	default:
		return seconds(l.Window - l.Millis)
	}
}

func (b *burstGauge) leftIn(ms int64) int64 {
	if b.Refill == 0 || b.Used == 0 {
		return max(0, b.Tokens-b.Used)
	}
	return max(0, b.Tokens-debtIn(b.Millis+ms, b.Reading, b.Refill, policy.BurstWindow))
}

// lift returns the size of the bursts that lift a limit, and what they hold ms from now.
func (g *gauges) lift(limit *policy.Limit, ms int64) (size, left int64) {
	for i := range g.bursts {
		if b := &g.bursts[i]; b.Lifts(limit) {
			size, left = size+b.Tokens, left+b.leftIn(ms)
		}
	}
	return size, left
}

// meter returns a limit with the bursts that lift it.
func (g *gauges) meter(l *limitGauge) meter {
	size, left := g.lift(l.Limit, 0)
	return meter{name: l.Name, limit: l.Capacity + size, remaining: l.leftIn(0) + left, reset: l.reset()}
}

// wait returns the whole seconds until a limit that is short of weight now admits it.
func (g *gauges) wait(l *limitGauge, weight int64) int64 {
	if l.countsAs == policy.Log && l.Extra < l.Window/1000 {
		return l.Extra
	}
	admits := func(seconds int64) bool {
		_, tokens := g.lift(l.Limit, seconds*1000)
		return l.leftIn(seconds*1000)+tokens >= weight
	}
	low, high := int64(0), int64(1)
	for ; !admits(high); low, high = high, 2*high {
		if high >= longestWait {
			return forever
		}
	}
	return low + 1 + int64(sort.Search(int(high-low-1), func(i int) bool { return admits(low + 1 + int64(i)) }))
}

// debtIn returns a bucket's debt ms from now, when it refills by rate units per window.
func debtIn(ms int64, bucket counters.Reading, rate, window int64) int64 {
	return max(0, bucket.Used-mulAddDiv(ms, rate, bucket.Extra, window))
}

// mulAddDiv returns (a*b + c) / d, rounded down, or 2^62 if it is more.
func mulAddDiv(a, b, c, d int64) int64 {
	const most = 1 << 62
	high, low := bits.Mul64(uint64(a), uint64(b))
	low, carry := bits.Add64(low, uint64(c), 0)
	if high += carry; high >= uint64(d) {
		return most
	}
	quotient, _ := bits.Div64(high, low, uint64(d))
	return int64(min(quotient, most))
}

func seconds(ms int64) int64 { return (ms + 999) / 1000 }
