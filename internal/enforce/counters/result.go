package counters

import "github.com/headroom/headroom/internal/usage"

// Status is what became of a call.
type Status uint8

// The statuses. The first four are numbered as in decide.lua.
const (
	Charged Status = iota
	// Untouched is a refusal, or a Peek.
	Untouched
	// Unloaded means that one of the call's ledger counters is not in Redis.
	Unloaded
	Repeated
	// Untimely means that Result.Now is outside the time of this call or of
	// another in its batch. Nothing was charged.
	Untimely
	// Down means that Redis did not answer. Nothing stays charged, unless the
	// call has a Mark, which then keeps a second entry out of the ledger.
	Down
	// Overloaded means that too many calls were waiting. Nothing was charged.
	Overloaded
)

// Result is the script's answer to a call. Packed, it is a head, then the
// draws (slot, units, generation) behind the memo if the call is Repeated, then
// the readings after the call: of each limit, burst, allowance, and the cap.
type Result struct {
	Status Status
	// Now is Redis's time, in Unix milliseconds.
	Now int64
	// Sent is set on a call that is Down although Redis may have run it.
	Sent bool
	// Order rises with each result that this node gets from the shard.
	Order int64

	lacking         int64
	drawn, readings numbers
}

// Reading is the state of a limit or burst.
type Reading struct {
	// Used is the current window's count, a bucket's debt, or all that a log holds.
	Used int64
	// Extra is the previous window's count, a bucket's part-refilled unit in
	// 1/window, or the seconds until the call would fit a log, at most its window.
	Extra int64
	// Millis is how far the current window has run, or how long until a log is empty.
	Millis int64
}

// nextResult splits the first result off a batch's.
func nextResult(packed numbers, now int64) (result Result, rest numbers, ok bool) {
	if packed.len() == 0 {
		return Result{}, "", false
	}
	head := packed.at(0)
	drawn, length := int(head>>6&(1<<14-1)), int(head>>20)
	if head < 0 || drawn > length || length >= packed.len() {
		return Result{}, "", false
	}
	return Result{
		Status: Status(head & 3), Now: now, lacking: head >> 2 & 15,
		drawn: packed.slice(1, 1+drawn), readings: packed.slice(1+drawn, 1+length),
	}, packed.slice(1+length, packed.len()), true
}

// Lacked reports whether limit i had less left than the call's weight.
func (c *Call) Lacked(i int) bool { return c.lacking>>i&1 == 1 }

// LimitReading returns the state of limit i.
func (c *Call) LimitReading(i int) Reading {
	return Reading{c.readings.at(3 * i), c.readings.at(3*i + 1), c.readings.at(3*i + 2)}
}

// BurstReading returns the state of burst i.
func (c *Call) BurstReading(i int) Reading {
	first := 3*len(c.Limits()) + 2*i
	return Reading{Used: c.readings.at(first), Extra: c.readings.at(first + 1)}
}

// Used returns what is used of allowance i. The cap follows the last allowance.
func (c *Call) Used(i int) int64 { return c.readings.at(3*len(c.Limits()) + 2*len(c.Bursts) + i) }

// Remembered returns number i of the Memo of the call that a Repeated one repeats.
func (c *Call) Remembered(i int) int64 { return c.drawn.at(i) }

// Draws appends what the call drew, or what the call that it repeats did.
func (c *Call) Draws(draws []usage.Draw) []usage.Draw {
	drawn := c.drawn
	if c.Status == Repeated {
		drawn = drawn.slice(len(c.Memo), drawn.len())
	}
	return appendDraws(draws, drawn, &c.Origin)
}

func appendDraws(draws []usage.Draw, drawn numbers, origin *usage.Origin) []usage.Draw {
	for i := 0; i+2 < drawn.len(); i += 3 {
		draws = append(draws, usage.Draw{Counter: slotCounter(drawn.at(i), origin), Units: drawn.at(i + 1), Gen: drawn.at(i + 2)})
	}
	return draws
}
