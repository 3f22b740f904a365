// Package journal carries usage from Redis and memory to the ledger, and the
// ledger's totals back to Redis.
//
// A node flushes its own batches from memory, applies the journal of any lane
// that has been left for five seconds, and loads the counters that Redis lacks
// or holds with an old base. Every step may be repeated, or raced by another
// node, without harm.
package journal

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/outage"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

// mostBytes bounds the batches that wait for Postgres, in memory and in Redis
// alike. Further ones are summed in the tally.
const mostBytes = 64 << 20

// Journal holds a node's usage until it is in the ledger.
type Journal struct {
	ledger *usage.Ledger
	shards counters.Shards
	policy *policy.Cache
	log    *slog.Logger

	mu    sync.Mutex
	lanes map[usage.Lane]*pending
	// bytes and calls measure what lanes hold.
	bytes, calls atomic.Int64
	tally        tally
	sealedSize   atomic.Int64

	// flushing is a lock that can be waited for with a deadline. It guards the
	// lane of the tally, the chunk of it that has been given a number, and the
	// receipt and duration of the last flush.
	flushing  chan struct{}
	tallyLane usage.Lane
	tallySeq  int64
	sealed    []*usage.Entry
	flushed   usage.Receipt
	lastTook  time.Duration
	// distrusted says, by shard, that Redis has counted what the ledger has since lost.
	distrusted []atomic.Bool

	// flushedAt is when the last flush that succeeded began.
	flushedAt atomic.Pointer[time.Time]
	urgent    chan struct{}
	// lostLanes counts the lanes that are Lost and not yet flushed.
	lostLanes atomic.Int64
	loads     chan *load
	// reading and writing follow whether the ledger can be reached.
	reading, writing *outage.Tracker
	// keeping follows whether Redis is set to keep what it is given.
	keeping *outage.Tracker
}

type pending struct {
	batches []usage.Batch
	// disowned is what the ledger has yet to hear of, and lastDisowned the latest ever.
	disowned     []int64
	lastDisowned int64
	lost         bool
}

// New returns an empty journal.
func New(ledger *usage.Ledger, shards counters.Shards, cache *policy.Cache, log *slog.Logger) *Journal {
	j := &Journal{
		shards: shards, policy: cache, log: log, lanes: map[usage.Lane]*pending{},
		flushing: make(chan struct{}, 1), tallyLane: usage.Lane{ID: counters.RandomID()},
		distrusted: make([]atomic.Bool, len(shards)), urgent: make(chan struct{}, 1), loads: make(chan *load),
		reading: outage.New(log, "reading the ledger"), writing: outage.New(log, "writing usage to the ledger"),
		keeping: outage.New(log, "the check that Redis evicts nothing"),
	}
	j.flushedAt.Store(new(time.Now()))
	j.ledger = ledger.Knowing(j.allowancesOf)
	return j
}

// Run flushes, loads and adopts until ctx ends.
func (j *Journal) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { j.keepFlushing(ctx) })
	tasks.Go(func() { j.keepLoading(ctx) })
	tasks.Go(func() { j.keepUp(ctx) })
	tasks.Go(func() { j.keepPruning(ctx) })
	tasks.Go(func() { j.watchEviction(ctx) })
	tasks.Wait()
}

// Close takes no more entries, and tries for a while to flush. If that fails,
// what Redis has journalled is left for another node. The lanes must have stopped.
func (j *Journal) Close(ctx context.Context) error {
	j.tally.closed.Store(true)
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	for {
		err := j.Flush(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(flushSoon):
		}
	}
}

// Waiting returns how many entries are not in the ledger yet.
func (j *Journal) Waiting() int64 { return j.calls.Load() + j.tally.size.Load() + j.sealedSize.Load() }

// Lag returns at most how long the oldest entry that is not in the ledger has waited.
func (j *Journal) Lag() time.Duration {
	if j.Waiting() == 0 {
		return 0
	}
	return time.Since(*j.flushedAt.Load())
}

// Add takes an entry that Redis has no record of. It reports false once the
// journal is closed, and for a marked entry while there is no room to keep its
// mark. It keeps nothing of the entry but its allowances.
func (j *Journal) Add(entry *usage.Entry) bool { return j.tally.add(entry) }

// Full implements counters.Journal.
func (j *Journal) Full() bool { return j.bytes.Load() >= mostBytes }

// Ran implements counters.Journal.
func (j *Journal) Ran(lane usage.Lane, seq int64, batch counters.Batch, journalled bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.pendingOf(lane)
	if !journalled {
		j.sum(batch.Entries)
		if seq == p.lastDisowned {
			j.sum(batch.Numbered(seq).Negations)
		}
		return
	}
	p.batches = append(p.batches, batch.Numbered(seq))
	j.bytes.Add(int64(len(batch)))
	j.calls.Add(int64(batch.Charged()))
}

// Disown implements counters.Journal. The ledger hears of it no later than of
// the answers that took the batch's place, so the two never both count.
func (j *Journal) Disown(lane usage.Lane, seq int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.pendingOf(lane).disown(seq)
}

func (p *pending) disown(seq int64) {
	if seq > p.lastDisowned {
		p.disowned, p.lastDisowned = append(p.disowned, seq), seq
	}
}

// Lost implements counters.Journal.
func (j *Journal) Lost(lane usage.Lane, seq int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.pendingOf(lane)
	p.disown(seq)
	p.lost = true
	j.lostLanes.Add(1)
	j.Failed()
}

// Failed implements counters.Journal.
func (j *Journal) Failed() {
	select {
	case j.urgent <- struct{}{}:
	default:
	}
}

func (j *Journal) pendingOf(lane usage.Lane) *pending {
	if j.lanes[lane] == nil {
		j.lanes[lane] = &pending{}
	}
	return j.lanes[lane]
}

func (j *Journal) sum(entries func(each func(*usage.Entry)) error) {
	if err := entries(j.tally.sum); err != nil {
		j.log.Error("usage cannot be read", "error", err)
	}
}
