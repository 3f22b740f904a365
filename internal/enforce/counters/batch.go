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

func (b Batch) split() (now int64, notes string, results numbers, ok bool) {
	const start = batchHeadSize * numberSize
	if len(b) < start {
		return 0, "", "", false
	}
	length := numbers(b).at(2)
	if length < 0 || length > int64(len(b)-start) {
		return 0, "", "", false
	}
	end := len(b) - int(length)
	return numbers(b).at(0), string(b[end:]), numbers(b[start:end]), true
}

// Entries calls each for the ledger entry of every charged call. It reuses the entry.
func (b Batch) Entries(each func(*usage.Entry)) error {
	now, packedNotes, results, ok := b.split()
	if !ok {
		return errBrokenBatch
	}
	var entry usage.Entry
	notes := []byte(packedNotes)
	for results.len() > 0 {
		var result Result
		var adjusted int64
		if result, results, ok = nextResult(results, now); !ok {
			return errBrokenBatch
		}
		if notes, adjusted, ok = readNote(notes, &entry); !ok {
			return errBrokenBatch
		}
		if result.Status != Charged {
			continue
		}
		entry.Draws, entry.Unbilled = appendDraws(entry.Draws[:0], result.drawn, &entry.Origin), max(0, adjusted)
		for i := 0; adjusted > 0 && i < len(entry.Draws); i++ {
			if entry.Draws[i].Kind != usage.KeyCap {
				entry.Unbilled -= entry.Draws[i].Units
			}
		}
		each(&entry)
	}
	return nil
}

// A note is a byte of flags and varints: the call's origin and tariff; its
// cost, if it is an adjustment; and its mark, if it has one.
const (
	noteAdjusts = 1 << iota
	noteMarked
)

func appendNote(notes []byte, c *Call) []byte {
	adjusts, marked := c.Op == Adjust, c.Mark.Expires != 0
	notes = append(notes, byte(flag(adjusts)*noteAdjusts+flag(marked)*noteMarked))
	for _, n := range noteNumbers(&c.Origin, &c.Tariff) {
		notes = binary.AppendVarint(notes, *n)
	}
	if adjusts {
		notes = binary.AppendVarint(notes, c.Cost)
	}
	if marked {
		for _, n := range [...]int64{c.Mark.At, c.Mark.Expires, c.Mark.Value} {
			notes = binary.AppendVarint(notes, n)
		}
		notes = append(notes, c.Mark.ID[:]...)
	}
	return notes
}

func noteNumbers(o *usage.Origin, t *usage.Tariff) [7]*int64 {
	return [...]*int64{&o.Account, &o.Key, &o.Endpoint, &o.Period, &o.Minute, &t.Price, &t.Since}
}

func readNote(notes []byte, entry *usage.Entry) (rest []byte, adjusted int64, ok bool) {
	if len(notes) == 0 {
		return nil, 0, false
	}
	flags, rest, ok := notes[0], notes[1:], true
	next := func() int64 {
		value, size := binary.Varint(rest)
		rest, ok = rest[max(0, size):], ok && size > 0
		return value
	}
	for _, n := range noteNumbers(&entry.Origin, &entry.Tariff) {
		*n = next()
	}
	entry.Calls, entry.Mark = 1, usage.Mark{}
	if flags&noteAdjusts != 0 {
		entry.Calls, adjusted = 0, next()
	}
	if flags&noteMarked != 0 {
		entry.Mark.At, entry.Mark.Expires, entry.Mark.Value = next(), next(), next()
		ok = ok && len(rest) >= len(entry.Mark.ID)
		rest = rest[copy(entry.Mark.ID[:], rest):]
	}
	return rest, adjusted, ok
}
