package policy

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/cespare/xxhash/v2"
)

// Tab is an account's state as a weighed call left it, on a tab that Redis keeps.
// With the tab's later sums it tells the later state. It is never changed. Times
// are Unix milliseconds.
type Tab struct {
	ID, Epoch int64
	At, Ends  int64
	// Reads is that of the terms that Readings are for.
	Reads uint64
	// Weight and Cost are the tab's sums at the time of the readings.
	Weight, Cost int64
	// Allowance is the one that the tab draws on, and Gen its counter's generation.
	Allowance int
	Gen       int64
	Readings  []int64
	// inline spares the usual readings an allocation, and each call a fetch from memory.
	inline [8]int64
}

// NewTab returns t with a copy of readings.
func NewTab(t Tab, readings []int64) *Tab {
	t.Readings = append(t.inline[:0], readings...)
	return &t
}

// shapeOf is the same on every node. It leaves out the numbers of windows, so that editing those ends no tab.
func shapeOf(limits []Limit) uint32 {
	var packed []byte
	for _, l := range limits {
		if l.Keyed || l.Algorithm == Log {
			return 0
		}
		packed = binary.AppendVarint(append(packed, byte(l.Algorithm)), l.Window)
		if l.Shadow {
			packed = append(packed, 's')
		}
		if l.Algorithm == Bucket {
			packed = binary.AppendVarint(binary.AppendVarint(packed, l.Units), l.Capacity)
		}
	}
	return uint32(xxhash.Sum64(packed)) | 1
}

var readsSeed = maphash.MakeSeed()

func (t *Terms) reads() uint64 {
	sum := uint64(t.Plan.Shape)
	for _, allowance := range t.Allowances {
		sum = chain(sum, allowance.Counter)
	}
	for _, burst := range t.Bursts {
		sum = chain(sum, burst)
	}
	return sum
}

func chain[T comparable](sum uint64, next T) uint64 {
	return maphash.Comparable(readsSeed, struct {
		sum  uint64
		next T
	}{sum, next})
}
