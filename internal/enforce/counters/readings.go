package counters

import (
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

// Reading is the state of a limit or burst.
type Reading struct {
	// Used is the current window's count, a bucket's debt, or all that a log holds.
	Used int64
	// Extra is the previous window's count, a bucket's part-refilled unit in
	// 1/window, or the seconds until the call would fit a log, at most its window.
	Extra int64
	// Millis is how far the current window has run, how long until a log is empty,
	// or how long ago a burst was read.
	Millis int64
}

// Readings are three numbers for each limit, two for each burst, and one for
// each allowance and the cap.
const limitNumbers, burstNumbers = 3, 2

// LimitOn returns the state of limit i when a tab was read.
func LimitOn(tab *policy.Tab, i int) Reading { return limitIn(tab.Readings, i) }

// UsedOn returns what was used of each allowance when a tab was read, under terms that read the same.
func UsedOn(tab *policy.Tab, terms *policy.Terms) []int64 {
	return tab.Readings[len(tab.Readings)-len(terms.Allowances):]
}

func limitIn(readings []int64, i int) Reading {
	read := readings[limitNumbers*i:]
	return Reading{read[0], read[1], read[2]}
}

// decode makes the readings ready.
func (c *Call) decode() {
	if c.Tab != nil {
		c.readings = c.Tab.Readings
		return
	}
	c.decoded = c.decoded[:0]
	for i := range c.read.len() {
		c.decoded = append(c.decoded, c.read.at(i))
	}
	c.readings = c.decoded
}

// NewTab returns the tab that a weighed call was on or opened, or nil.
func (c *Call) NewTab(reads uint64) *policy.Tab {
	t := c.opened
	if t == "" {
		return nil
	}
	return policy.NewTab(policy.Tab{
		ID: t.at(0), Ends: t.at(1), Weight: t.at(2), Cost: t.at(3), Allowance: int(t.at(4)), Gen: t.at(5),
		Epoch: c.epoch, At: c.Now, Reads: reads,
	}, c.readings)
}

// Lacked reports whether limit i had less left than the call's weight. Only a weighing tells.
func (c *Call) Lacked(i int) bool { return c.lacking>>i&1 == 1 }

// LimitReading returns the state of limit i.
func (c *Call) LimitReading(i int) Reading {
	read := limitIn(c.readings, i)
	switch {
	case c.Tab == nil:
		return read
	case c.buckets == "" || c.Plan.Limits[i].Algorithm != policy.Bucket:
		return Reading{read.Used + c.weight - c.Tab.Weight, read.Extra, read.Millis + c.Now - c.Tab.At}
	}
	bucket := c.buckets
	for _, earlier := range c.Plan.Limits[:i] {
		if earlier.Algorithm == policy.Bucket {
			bucket = bucket[tabBucketSize:]
		}
	}
	state := numbers(bucket[tabBucketSize-2*numberSize:])
	return Reading{Used: state.at(0), Extra: state.at(1)}
}

// BurstReading returns the state of burst i.
func (c *Call) BurstReading(i int) Reading {
	read := c.readings[limitNumbers*len(c.Limits())+burstNumbers*i:]
	if c.Tab == nil {
		return Reading{read[0], read[1], 0}
	}
	return Reading{read[0], read[1], max(0, c.Now-c.Tab.At)}
}

// AppendUsed appends what is used of each allowance, and then of the cap.
func (c *Call) AppendUsed(used []int64) []int64 {
	first := len(used)
	used = append(used, c.readings[limitNumbers*len(c.Limits())+burstNumbers*len(c.Bursts):]...)
	if c.Tab != nil {
		used[first+c.Tab.Allowance] += c.cost - c.Tab.Cost
	}
	return used
}

// Remembered returns number i of the Memo of the call that a Repeated one repeats.
func (c *Call) Remembered(i int) int64 { return c.drawn.at(i) }

// Draws appends what a charged call drew, or what the call that it repeats did.
func (c *Call) Draws(draws []usage.Draw) []usage.Draw {
	if c.Tab != nil {
		return appendTabDraw(draws, c.TabCounter, c.Cost, c.Tab.Gen)
	}
	result := c.Result
	if c.Status == Repeated {
		result.drawn = c.drawn.slice(len(c.Memo), c.drawn.len())
	}
	return result.appendDraws(draws, &c.Origin)
}

func appendTabDraw(draws []usage.Draw, counter usage.Counter, cost, gen int64) []usage.Draw {
	if cost == 0 {
		return draws
	}
	return append(draws, usage.Draw{Counter: counter, Units: cost, Gen: gen})
}
