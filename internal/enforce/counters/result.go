package counters

import (
	"encoding/binary"
	"math"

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
	// Unfit means that the call would pass a bound of its Tab. Nothing was
	// charged, and it has readings.
	Unfit
	// Missed means that the call's Tab has ended. Nothing was charged.
	Missed
	// Untimely means that Result.Now is outside the time of this call or of
	// another in its batch. Nothing was charged.
	Untimely
	// Down means that Redis did not answer. Nothing stays charged, unless the
	// call has a Mark, which then keeps a second entry out of the ledger.
	Down
	// Overloaded means that too many calls were waiting. Nothing was charged.
	Overloaded
)

// Result is the script's answer to a call. That of a weighed call is a head, then
// the draws (slot, units, generation) behind the memo if the call is Repeated, then
// the readings after the call, and last its tab if it has one. That of a call on a
// tab is the tab, which tab.lua lays out, behind a byte if the call is Unfit.
type Result struct {
	Status Status
	// Now is Redis's time, in Unix milliseconds.
	Now int64
	// Sent is set on a call that is Down although Redis may have run it.
	Sent bool
	// Order rises with each call that this node sends to the shard.
	Order int64

	lacking uint8
	epoch   int64
	// Of a weighed call.
	drawn, read, opened numbers
	// Of a call on a tab.
	weight, cost int64
	buckets      string
}

// MostOnTab is the most that a tab sums.
const MostOnTab = math.MaxInt32

// The first byte of a result.
const (
	withTab = 64
	onTab   = 128
	unfit   = 254
	missed  = 255
)

const (
	resultHeadSize = 5
	openedNumbers  = 6
	tabSize        = 36
	tabSumsAt      = 28
	tabBucketSize  = 41
)

// cut takes the first result off a batch's, and returns the rest.
func (r *Result) cut(packed string) (rest string, ok bool) {
	*r = Result{}
	switch {
	case packed == "":
		return "", false
	case packed[0] == missed:
		r.Status = Missed
		return packed[1:], true
	case packed[0] == unfit:
		r.Status = Unfit
		return r.cutTab(packed[1:])
	case packed[0] >= onTab:
		return r.cutTab(packed)
	default:
		return r.cutWeighed(packed)
	}
}

func (r *Result) cutTab(packed string) (rest string, ok bool) {
	if len(packed) < tabSize {
		return "", false
	}
	end := tabSize + int(packed[0]%onTab)*tabBucketSize
	if end > len(packed) {
		return "", false
	}
	sums := []byte(packed[tabSumsAt:tabSize])
	r.weight, r.cost = int64(binary.LittleEndian.Uint32(sums)), int64(int32(binary.LittleEndian.Uint32(sums[4:])))
	r.buckets = packed[tabSize:end]
	return packed[end:], true
}

func (r *Result) cutWeighed(packed string) (rest string, ok bool) {
	if len(packed) < resultHeadSize {
		return "", false
	}
	head, all := []byte(packed[:resultHeadSize]), numbers(packed[resultHeadSize:])
	drawn, length := int(binary.LittleEndian.Uint16(head[1:])), int(binary.LittleEndian.Uint16(head[3:]))
	read := length - int(head[0]/withTab)*openedNumbers
	if drawn > read || length > all.len() {
		return "", false
	}
	r.Status, r.lacking = Status(head[0]&3), head[0]%withTab>>2
	r.drawn, r.read, r.opened = all.slice(0, drawn), all.slice(drawn, read), all.slice(read, length)
	return string(all[length*numberSize:]), true
}

func (r *Result) appendDraws(draws []usage.Draw, origin *usage.Origin) []usage.Draw {
	for i := 0; i+2 < r.drawn.len(); i += 3 {
		draws = append(draws, usage.Draw{Counter: slotCounter(r.drawn.at(i), origin), Units: r.drawn.at(i + 1), Gen: r.drawn.at(i + 2)})
	}
	return draws
}
