package enforce

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash"
	"strings"
	"sync"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/usage"
)

// hold is all that settling needs to know of a check. It travels in the hold's
// id, so a hold that is never settled costs nothing, and any node can settle it.
type hold struct {
	usage.Origin
	usage.Tariff
	// at and end are Unix milliseconds.
	at, end, cost, nonce int64
	// capped is 1 if the key's cap counted the call, and alone 1 if Redis was down.
	capped, alone int64
	draws         []usage.Draw
}

func (h *hold) numbers() [12]*int64 {
	return [...]*int64{
		&h.Account, &h.Key, &h.Endpoint, &h.Period, &h.Price, &h.Since,
		&h.at, &h.end, &h.cost, &h.nonce, &h.capped, &h.alone,
	}
}

// mark returns what makes the ledger count one settlement for one charge.
func (h *hold) mark(cost int64) usage.Mark {
	id := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(make([]byte, 0, 16), uint64(h.Account)), uint64(h.nonce))
	return usage.Mark{ID: [16]byte(id), At: h.at, Expires: h.at + onceMillis, Value: cost}
}

func (c *check) beginHold(seconds int) {
	c.hold = hold{
		Origin: c.call.Origin, Tariff: c.call.Tariff, draws: c.hold.draws[:0],
		at: c.now, end: c.now + int64(seconds)*1000, cost: c.call.Cost, nonce: counters.RandomID(),
	}
	if c.call.Capped() {
		c.hold.capped = 1
	}
}

const (
	holdPrefix = "hold_"
	tagSize    = 16
	// mostHoldID is above the length of a hold that drew on every grant.
	mostHoldID = 8192
)

var holdEncoding = base64.RawURLEncoding.Strict()

// holdSigner writes holds as ids and reads them back. An id is varints and a
// tag, which also names the hold's settlement in Redis.
type holdSigner struct {
	key  []byte
	macs sync.Pool
}

func (s *holdSigner) tag(packed []byte) [tagSize]byte {
	mac, ok := s.macs.Get().(hash.Hash)
	if !ok {
		mac = hmac.New(sha256.New, s.key)
	}
	defer s.macs.Put(mac)
	mac.Reset()
	mac.Write(packed)
	return [tagSize]byte(mac.Sum(nil))
}

func (s *holdSigner) sign(h *hold) string {
	packed := make([]byte, 0, 128)
	for _, n := range h.numbers() {
		packed = binary.AppendVarint(packed, *n)
	}
	for _, draw := range h.draws {
		// Rate limits keep the estimate, and with them their bursts.
		if draw.Kind != usage.GrantTokens && draw.Kind != usage.KeyCap {
			packed = binary.AppendVarint(binary.AppendVarint(append(packed, byte(draw.Kind)), draw.Ref), draw.Units)
		}
	}
	tag := s.tag(packed)
	return holdPrefix + holdEncoding.EncodeToString(append(packed, tag[:]...))
}

// open reads an id that a node of this installation signed.
func (s *holdSigner) open(id string, h *hold) (tag [tagSize]byte, ok bool) {
	encoded, ok := strings.CutPrefix(id, holdPrefix)
	if !ok || len(id) > mostHoldID {
		return tag, false
	}
	signed, err := holdEncoding.DecodeString(encoded)
	if err != nil || len(signed) < tagSize {
		return tag, false
	}
	packed := signed[:len(signed)-tagSize]
	if tag = s.tag(packed); !hmac.Equal(tag[:], signed[len(packed):]) {
		return tag, false
	}

	next := func() int64 {
		value, size := binary.Varint(packed)
		packed = packed[size:]
		return value
	}
	*h = hold{draws: h.draws[:0]}
	for _, n := range h.numbers() {
		*n = next()
	}
	h.Minute = h.at / 60_000
	for len(packed) > 0 {
		draw := usage.Draw{Counter: usage.Counter{Account: h.Account, Kind: usage.Kind(packed[0])}}
		packed = packed[1:]
		if draw.Ref, draw.Units = next(), next(); draw.Kind != usage.GrantUnits {
			draw.Period = h.Period
		}
		h.draws = append(h.draws, draw)
	}
	return tag, true
}
