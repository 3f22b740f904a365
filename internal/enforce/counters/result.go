package counters

import (
	"encoding/binary"
	"strings"

	"github.com/headroom/headroom/internal/usage"
)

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
// For a call on a tab they are those of the call that opened it, inside the tab.
type Result struct {
	Status Status
	// Now is Redis's time, in Unix milliseconds.
	Now int64
	// Sent is set on a call that is Down although Redis may have run it.
	Sent bool
	// Order rises with each result that this node gets from the shard.
	Order int64

	lacking         uint8
	drawn, readings numbers
	tab             tab
}

// tab is what has come since the call that opened it, this call included. It is
// zero for a call that was weighed. tab.lua has the layout.
type tab struct{ weight, cost, age int64 }

const (
	onTab = "\xff"
	// A tab ends with its sums.
	tabEndSize     = 37
	tabSumsSize    = 10
	resultHeadSize = 5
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

// read takes the first result off a batch's, and returns the rest.
func (r *Result) read(packed string, now int64) (rest string, ok bool) {
	*r = Result{Now: now}
	order := binary.LittleEndian
	packed, tabbed := strings.CutPrefix(packed, onTab)
	if len(packed) < resultHeadSize {
		return "", false
	}
	head, all := []byte(packed[:resultHeadSize]), numbers(packed[resultHeadSize:])
	drawn, length := int(order.Uint16(head[1:])), int(order.Uint16(head[3:]))
	if drawn > length || length > all.len() {
		return "", false
	}
	r.Status, r.lacking, r.drawn, r.readings = Status(head[0]&3), head[0]>>2, all.slice(0, drawn), all.slice(drawn, length)
	if rest = string(all[length*numberSize:]); !tabbed || len(rest) < tabEndSize {
		return rest, !tabbed
	}
	sums := []byte(rest[tabEndSize-tabSumsSize : tabEndSize])
	r.tab = tab{int64(order.Uint32(sums)), int64(order.Uint32(sums[4:])), int64(order.Uint16(sums[8:]))}
	return rest[tabEndSize:], true
}

// Lacked reports whether limit i had less left than the call's weight.
func (c *Call) Lacked(i int) bool { return c.lacking>>i&1 == 1 }

// LimitReading returns the state of limit i.
func (c *Call) LimitReading(i int) Reading {
	return Reading{c.readings.at(3*i) + c.tab.weight, c.readings.at(3*i + 1), c.readings.at(3*i+2) + c.tab.age}
}

// BurstReading returns the state of burst i.
func (c *Call) BurstReading(i int) Reading {
	first := 3*len(c.Limits()) + 2*i
	return Reading{c.readings.at(first), c.readings.at(first + 1), c.tab.age}
}

// Used returns what is used of allowance i. The cap follows the last allowance.
func (c *Call) Used(i int) int64 {
	used := c.readings.at(3*len(c.Limits()) + 2*len(c.Bursts) + i)
	if c.tab.cost > 0 && counterSlot(c.Allowances[i].Counter) == c.drawn.at(0) {
		used += c.tab.cost
	}
	return used
}

// Remembered returns number i of the Memo of the call that a Repeated one repeats.
func (c *Call) Remembered(i int) int64 { return c.drawn.at(i) }

// Draws appends what the call drew, or what the call that it repeats did.
func (c *Call) Draws(draws []usage.Draw) []usage.Draw {
	result := c.Result
	if c.Status == Repeated {
		result.drawn = c.drawn.slice(len(c.Memo), c.drawn.len())
	}
	return result.appendDraws(draws, &c.Origin, c.Cost)
}

// appendDraws gives a call on a tab the opening call's one draw, at its own cost.
func (r *Result) appendDraws(draws []usage.Draw, origin *usage.Origin, cost int64) []usage.Draw {
	for i := 0; i+2 < r.drawn.len(); i += 3 {
		units := cost
		if r.tab.weight == 0 {
			units = r.drawn.at(i + 1)
		}
		if units != 0 {
			draws = append(draws, usage.Draw{Counter: slotCounter(r.drawn.at(i), origin), Units: units, Gen: r.drawn.at(i + 2)})
		}
	}
	return draws
}
