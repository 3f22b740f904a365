package series

import (
	"encoding/binary"
	"errors"

	"github.com/headroom/headroom/client"
)

// dimension is a way to break figures down. The numbers are stored.
type dimension byte

const (
	byKey dimension = iota
	byEndpoint
	byRefusal
)

// label names one share of a row's figures: a key or an endpoint by id, or a
// refusal by its reason and limit.
type label struct {
	dimension dimension
	id        int64
	reason    client.Reason
	limit     string
}

// appendShare packs one share of a breakdown: its label, a byte with a bit for
// each figure that is not zero, and those figures. A label may come any number
// of times, so breakdowns are added by joining them.
func appendShare(packed []byte, l label, figures *Figures) []byte {
	packed = append(packed, byte(l.dimension))
	if l.dimension == byRefusal {
		packed = append(append(packed, byte(len(l.reason))), l.reason...)
		packed = append(append(packed, byte(len(l.limit))), l.limit...)
	} else {
		packed = binary.AppendVarint(packed, l.id)
	}
	present := len(packed)
	packed = append(packed, 0)
	for bit, n := range figures.stored() {
		if *n != 0 {
			packed[present] |= 1 << bit
			packed = binary.AppendVarint(packed, *n)
		}
	}
	return packed
}

// tally sums shares by label. The zero tally is empty.
type tally struct {
	shares []share
	index  map[label]int
}

type share struct {
	label
	Figures
}

func (t *tally) reset() {
	t.shares = t.shares[:0]
	clear(t.index)
}

var errBrokenShare = errors.New("series: a breakdown ends inside a share")

// add adds every share of a packed breakdown.
func (t *tally) add(packed []byte) error {
	if t.index == nil {
		t.index = map[label]int{}
	}
	for r := (reader{rest: packed}); len(r.rest) > 0; {
		next := r.share()
		if r.broken {
			return errBrokenShare
		}
		i, ok := t.index[next.label]
		if !ok {
			i = len(t.shares)
			t.index[next.label] = i
			t.shares = append(t.shares, share{label: next.label})
		}
		t.shares[i].Add(next.Figures)
	}
	return nil
}

// pack returns the breakdown with each label once, less those that cancel out.
func (t *tally) pack() []byte {
	const usualShareBytes = 10
	packed := make([]byte, 0, usualShareBytes*len(t.shares))
	for i := range t.shares {
		if s := &t.shares[i]; s.Figures != (Figures{}) {
			packed = appendShare(packed, s.label, &s.Figures)
		}
	}
	return packed
}

// reader unpacks shares. Past the end it reads zeros and is broken.
type reader struct {
	rest   []byte
	broken bool
}

func (r *reader) share() (s share) {
	if s.dimension = dimension(r.byte()); s.dimension == byRefusal {
		s.reason, s.limit = client.Reason(r.text()), r.text()
	} else {
		s.id = r.number()
	}
	present := r.byte()
	for bit, n := range s.stored() {
		if present&(1<<bit) != 0 {
			*n = r.number()
		}
	}
	return s
}

func (r *reader) byte() (b byte) {
	if len(r.rest) == 0 {
		r.broken = true
		return 0
	}
	b, r.rest = r.rest[0], r.rest[1:]
	return b
}

func (r *reader) text() (s string) {
	size := int(r.byte())
	if size > len(r.rest) {
		r.broken = true
		return ""
	}
	s, r.rest = string(r.rest[:size]), r.rest[size:]
	return s
}

func (r *reader) number() int64 {
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		r.broken = true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}
