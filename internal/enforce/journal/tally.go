package journal

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/internal/usage"
)

const (
	// Past mostDetailed entries, the tally keeps totals by account and day only.
	mostDetailed  = 200_000
	minutesPerDay = 24 * 60
)

// tally sums the entries that only this node knows of: refusals, calls allowed
// without Redis, and batches that found the journal full.
type tally struct {
	stripes [32]stripe
	size    atomic.Int64
	closed  atomic.Bool
}

type stripe struct {
	sync.Mutex
	sums map[sumKey]*usage.Entry
	// marked entries stay apart, for the ledger to drop the repeats among them.
	marked []*usage.Entry
}

// sumKey is all that two entries must share to be summed.
type sumKey struct {
	usage.Origin
	usage.Tariff
	allowances *usage.Allowance
}

func (t *tally) add(entry *usage.Entry) bool {
	s := t.stripeOf(entry)
	s.Lock()
	defer s.Unlock()
	// Without its mark, a repeat of the entry would count again.
	if t.closed.Load() || (entry.Mark.Expires != 0 && t.size.Load() >= mostDetailed) {
		return false
	}
	t.sumIn(s, entry)
	return true
}

// sum is add for what Redis has counted already, which cannot be turned down.
func (t *tally) sum(entry *usage.Entry) {
	s := t.stripeOf(entry)
	s.Lock()
	defer s.Unlock()
	t.sumIn(s, entry)
}

func (t *tally) stripeOf(entry *usage.Entry) *stripe {
	return &t.stripes[uint64(entry.Account)%uint64(len(t.stripes))]
}

func (t *tally) sumIn(s *stripe, entry *usage.Entry) {
	detailed := t.size.Load() < mostDetailed
	if detailed && entry.Mark.Expires != 0 {
		s.marked = append(s.marked, entry.Clone())
		t.size.Add(1)
		return
	}
	key := sumKey{Origin: entry.Origin, Tariff: entry.Tariff}
	if entry.Unclassed != 0 {
		key.allowances = &entry.Allowances[0]
	}
	if !detailed {
		key.Key, key.Endpoint, key.Limit = 0, 0, ""
		key.Minute = max(key.Minute-key.Minute%minutesPerDay, key.Period/60)
	}
	if sum := s.sums[key]; sum != nil {
		sum.Add(entry)
		return
	}
	if s.sums == nil {
		s.sums = map[sumKey]*usage.Entry{}
	}
	sum := entry.Clone()
	sum.Origin, sum.Mark, s.sums[key] = key.Origin, usage.Mark{}, sum
	t.size.Add(1)
}

// take empties the tally.
func (t *tally) take() []*usage.Entry {
	var entries []*usage.Entry
	for i := range t.stripes {
		s := &t.stripes[i]
		s.Lock()
		sums, marked := s.sums, s.marked
		s.sums, s.marked = nil, nil
		s.Unlock()
		t.size.Add(-int64(len(sums) + len(marked)))
		entries = slices.AppendSeq(append(entries, marked...), maps.Values(sums))
	}
	return entries
}
