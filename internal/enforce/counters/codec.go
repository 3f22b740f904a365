package counters

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

// Scripts read and write numbers as little-endian doubles.
const numberSize = 8

func appendNumbers(packed []byte, values ...int64) []byte {
	for _, value := range values {
		packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(float64(value)))
	}
	return packed
}

func appendShorts(packed []byte, values ...int) []byte {
	for _, value := range values {
		packed = binary.LittleEndian.AppendUint16(packed, uint16(value))
	}
	return packed
}

// numbers is a script's packed numbers.
type numbers string

func (n numbers) len() int { return len(n) / numberSize }

func (n numbers) at(i int) int64 {
	return int64(math.Float64frombits(binary.LittleEndian.Uint64([]byte(n[i*numberSize : (i+1)*numberSize]))))
}

func (n numbers) slice(from, to int) numbers { return n[from*numberSize : to*numberSize] }

// ExactBits is how many bits of an id or a digest survive as a script's number.
const ExactBits = 52

// RandomID returns an id that no other node will draw.
func RandomID() int64 {
	return rand.Int64N(1 << ExactBits) //nolint:gosec // It must be unique, not secret.
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// name is a field of a shard's hash: a letter and an id.
type name struct {
	letter byte
	id     int64
}

const nameSize = 9

func accountName(id int64) name { return name{'a', id} }
func tabName(id int64) name     { return name{'t', id} }
func keyName(id int64) name     { return name{'k', id} }
func laneName(id int64) name    { return name{'l', id} }

func (n name) appendTo(packed []byte) []byte {
	return binary.LittleEndian.AppendUint64(append(packed, n.letter), uint64(n.id))
}

// nameList gives each name its place, from 1, in a script's list of names.
type nameList struct {
	packed []byte
	places map[int64]int
}

func (l *nameList) reset() {
	l.packed = l.packed[:0]
	clear(l.places)
}

func (l *nameList) place(n name) int {
	// An id has at most ExactBits, and a map is quickest with a plain number.
	key := n.id<<8 | int64(n.letter)
	place, ok := l.places[key]
	if !ok {
		if l.places == nil {
			l.places = map[int64]int{}
		}
		l.packed = n.appendTo(l.packed)
		place = len(l.packed) / nameSize
		l.places[key] = place
	}
	return place
}

// A slot's id is eight times what identifies it, plus its kind: 0 for a rate
// limit, a usage.Kind, or refillingBurst.
const (
	slotKinds      = 8
	refillingBurst = 6
)

// limitSlot leaves out a limit's name and numbers, so editing them refills nothing.
func limitSlot(l *policy.Limit) int64 {
	return ((l.Window/1000*4+int64(l.Algorithm))*2 + flag(l.Shadow)) * slotKinds
}

func burstSlot(b *policy.Burst) int64 {
	if b.Refill > 0 {
		return b.Grant*slotKinds + refillingBurst
	}
	return b.Grant*slotKinds + int64(usage.GrantTokens)
}

func counterSlot(c usage.Counter) int64 {
	if c.Kind == usage.GrantUnits || c.Kind == usage.GrantTokens {
		return c.Ref*slotKinds + int64(c.Kind)
	}
	return c.Period*slotKinds + int64(c.Kind)
}

func counterState(c usage.Counter) name {
	if c.Kind == usage.KeyCap {
		return keyName(c.Ref)
	}
	return accountName(c.Account)
}

// slotCounter returns the counter that a call drew on through a slot.
func slotCounter(slot int64, origin *usage.Origin) usage.Counter {
	counter, id := usage.Counter{Account: origin.Account, Kind: usage.Kind(slot % slotKinds)}, slot/slotKinds
	switch counter.Kind {
	case refillingBurst, usage.GrantTokens:
		counter.Kind, counter.Ref = usage.GrantTokens, id
	case usage.GrantUnits:
		counter.Ref = id
	case usage.KeyCap:
		counter.Period, counter.Ref = id, origin.Key
	default:
		counter.Period = id
	}
	return counter
}

// WindowOffset returns how many milliseconds the windows of an account or key
// are ahead, before it is reduced to one window. It is stable, and spreads
// neighbouring ids far apart.
func WindowOffset(id int64) int64 {
	const golden = 0x9e3779b97f4a7c15
	return int64(uint64(id) * golden >> 24)
}
