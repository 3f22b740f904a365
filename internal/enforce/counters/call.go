package counters

import (
	"time"

	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

// Op is what a call asks for.
type Op uint8

// The operations, numbered as in decide.lua.
const (
	// Check charges Cost to every limit and to the allowances, or to none.
	Check Op = iota
	// Peek charges nothing.
	Peek
	// Adjust charges Cost to the allowances as far as it fits, and in full to
	// the cap. If Cost is negative, each allowance gets its Size back.
	Adjust
)

// Call is one request to the script. It may be reused once Do has returned.
type Call struct {
	Op   Op
	Cost int64
	// From and Until bound, in Unix milliseconds, when the rest is right.
	From, Until int64
	// Plan is nil for no rate limits.
	Plan       *policy.Plan
	Bursts     []policy.Burst
	Allowances []usage.Allowance
	// Cap has the zero Kind if the key's units are not counted.
	Cap usage.Allowance

	// Origin, Tariff and Mark go into the ledger with what the call draws.
	usage.Origin
	usage.Tariff
	Mark usage.Mark
	// Once, if it is set, keeps a second call with the same ID from being charged.
	// That one is Repeated, and gets this one's Memo and draws.
	Once usage.Mark
	Memo []int64

	// Tab, if it is set, takes the call in place of a weighing, as long as its sums
	// end at most so far above those that Tab has. A refund lowers the sum of costs,
	// so a CostRoom below 0 matters.
	Tab                  *policy.Tab
	WeightRoom, CostRoom int64
	// TabCounter is the allowance that Tab draws on.
	TabCounter usage.Counter

	// Again is set if the call has just come back from its tab, so that its time to wait runs on.
	Again bool

	Result
	// readings are those of a weighed call, or of its Tab.
	readings, decoded []int64
	done              chan struct{}
	queued            time.Time
	// drives is the lane that the caller was given, and others the calls that it is to wake.
	drives *lane
	others []*Call
}

// LedgerCounters appends the counters that must be in Redis to decide the call.
func (c *Call) LedgerCounters(counters []usage.Counter) []usage.Counter {
	for _, allowance := range c.Allowances {
		counters = append(counters, allowance.Counter)
	}
	if c.Capped() {
		counters = append(counters, c.Cap.Counter)
	}
	for _, burst := range c.Bursts {
		if burst.Refill == 0 {
			counters = append(counters, usage.Counter{Account: c.Account, Kind: usage.GrantTokens, Ref: burst.Grant})
		}
	}
	return counters
}

// Capped reports whether the call counts against its key's cap.
func (c *Call) Capped() bool { return c.Cap.Kind == usage.KeyCap }

// FitsTabs reports whether a tab can tell all that the call reads and changes.
func (c *Call) FitsTabs() bool {
	return c.Op == Check && c.Plan != nil && c.Plan.Shape != 0 && !c.Capped() && c.Cost <= MostOnTab
}

// SettlesOnTab reports whether the call is a settlement that may change nothing but TabCounter.
func (c *Call) SettlesOnTab() bool {
	if c.Op != Adjust || c.Capped() || max(c.Cost, -c.Cost) > MostOnTab {
		return false
	}
	return c.Cost >= 0 || (len(c.Allowances) == 1 && c.Allowances[0] == usage.Allowance{Counter: c.TabCounter, Size: -c.Cost})
}

// Limits returns the rate limits that the call is weighed against.
func (c *Call) Limits() []policy.Limit {
	if c.Plan == nil {
		return nil
	}
	return c.Plan.Limits
}

// wake lets the callers of calls that have their results go on. It leaves most
// of that to the first of them, so that the lane can send again at once.
func wake(calls []*Call) {
	var first *Call
	for _, c := range calls {
		switch {
		case c.drives != nil:
			// Its caller may be busy with a lane.
			c.done <- struct{}{}
		case first == nil:
			first = c
		default:
			first.others = append(first.others, c)
		}
	}
	if first != nil {
		first.done <- struct{}{}
	}
}

// await returns once the call has its result.
func (c *Call) await() {
	<-c.done
	for _, other := range c.others {
		other.done <- struct{}{}
	}
	clear(c.others)
	c.others = c.others[:0]
	c.decode()
}
