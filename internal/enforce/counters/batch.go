package counters

import (
	"encoding/binary"
	"errors"

	"github.com/headroom/headroom/internal/usage"
)

// Batch is the script's reply, which is also what the journal holds: the time,
// the count of charged calls and the length of the notes; then each call's
// result; then each call's note, which says whose it is.
type Batch string

const batchHeadSize = 3

var errBrokenBatch = errors.New("a batch from Redis is malformed")

// Charged returns how many entries the batch has.
func (b Batch) Charged() int { return int(numbers(b).at(1)) }

func (b Batch) split() (now int64, notes, results string, ok bool) {
	const start = batchHeadSize * numberSize
	if len(b) < start {
		return 0, "", "", false
	}
	length := numbers(b).at(2)
	if length < 0 || length > int64(len(b)-start) {
		return 0, "", "", false
	}
	end := len(b) - int(length)
	return numbers(b).at(0), string(b[end:]), string(b[start:end]), true
}

// Entries calls each for the ledger entry of every charged call. It reuses the entry.
func (b Batch) Entries(each func(*usage.Entry)) error {
	_, packedNotes, results, ok := b.split()
	if !ok {
		return errBrokenBatch
	}
	var entry usage.Entry
	notes := []byte(packedNotes)
	for results != "" {
		var result Result
		var cost int64
		if results, ok = result.cut(results); !ok {
			return errBrokenBatch
		}
		if notes, cost, ok = readNote(notes, &entry); !ok {
			return errBrokenBatch
		}
		if result.Status != Charged {
			continue
		}
		entry.Draws, entry.Unbilled = result.appendDraws(entry.Draws, &entry.Origin), 0
		// Only an adjustment upwards can cost more than it drew.
		if entry.Calls == 0 && cost > 0 {
			entry.Unbilled = cost
			for _, draw := range entry.Draws {
				entry.Unbilled -= draw.Units * flag(draw.Kind != usage.KeyCap)
			}
		}
		each(&entry)
	}
	return nil
}

// A note is a byte of flags and varints: the call's origin, tariff and cost,
// the slot and generation of its draw if it is on a tab, and its mark if it has one.
const (
	noteAdjusts = 1 << iota
	noteMarked
	noteOnTab
)

func appendNote(notes []byte, c *Call) []byte {
	marked := c.Mark.Expires != 0
	notes = append(notes, byte(flag(c.Op == Adjust)*noteAdjusts+flag(marked)*noteMarked+flag(c.Tab != nil)*noteOnTab))
	for _, n := range noteNumbers(&c.Origin, &c.Tariff, &c.Cost) {
		notes = binary.AppendVarint(notes, *n)
	}
	if c.Tab != nil {
		notes = binary.AppendVarint(binary.AppendVarint(notes, counterSlot(c.TabCounter)), c.Tab.Gen)
	}
	if marked {
		for _, n := range markNumbers(&c.Mark) {
			notes = binary.AppendVarint(notes, *n)
		}
		notes = append(notes, c.Mark.ID[:]...)
	}
	return notes
}

func noteNumbers(o *usage.Origin, t *usage.Tariff, cost *int64) []*int64 {
	return []*int64{&o.Account, &o.Key, &o.Endpoint, &o.Period, &o.Minute, &t.Price, &t.Since, cost}
}

func markNumbers(m *usage.Mark) []*int64 { return []*int64{&m.At, &m.Expires, &m.Value} }

func readNote(notes []byte, entry *usage.Entry) (rest []byte, cost int64, ok bool) {
	if len(notes) == 0 {
		return nil, 0, false
	}
	flags := notes[0]
	entry.Calls, entry.Mark, entry.Draws = flag(flags&noteAdjusts == 0), usage.Mark{}, entry.Draws[:0]
	rest, ok = readVarints(notes[1:], noteNumbers(&entry.Origin, &entry.Tariff, &cost))
	if ok && flags&noteOnTab != 0 {
		var slot, gen int64
		rest, ok = readVarints(rest, []*int64{&slot, &gen})
		entry.Draws = appendTabDraw(entry.Draws, slotCounter(slot, &entry.Origin), cost, gen)
	}
	if ok && flags&noteMarked != 0 {
		rest, ok = readVarints(rest, markNumbers(&entry.Mark))
		ok = ok && len(rest) >= len(entry.Mark.ID)
		rest = rest[copy(entry.Mark.ID[:], rest):]
	}
	return rest, cost, ok
}

func readVarints(packed []byte, into []*int64) (rest []byte, ok bool) {
	for _, n := range into {
		value, size := binary.Varint(packed)
		if size <= 0 {
			return nil, false
		}
		*n, packed = value, packed[size:]
	}
	return packed, true
}
