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
	"github.com/headroom/headroom/internal/usage"
)

// mostBytes bounds the batches that wait for Postgres, in memory and in Redis
// alike. Further ones are summed in the tally.
const mostBytes = 64 << 20

// Journal holds a node's usage until it is in the ledger.
type Journal struct {
	ledger *usage.Ledger
	shards counters.Shards
	log    *slog.Logger

	mu    sync.Mutex
	lanes map[usage.Lane]*pending
	// bytes and calls measure what lanes hold.
	bytes, calls atomic.Int64
	tally        tally

	// flushing is a lock that can be waited for with a deadline. It guards the
	// lane of the tally, and the chunk of it that has been given a number.
	flushing  chan struct{}
	tallyLane usage.Lane
	tallySeq  int64
	sealed    []*usage.Entry

	urgent chan struct{}
	// lostLanes counts the lanes that are Lost and not yet sealed.
	lostLanes atomic.Int64
	loads     chan *load
	// reading and writing follow whether the ledger can be reached.
	reading, writing *outage.Tracker
}

type pending struct {
	batches []usage.Batch
	// lostAt is the unanswered last batch of a lane that has ended, or 0.
	lostAt int64
}

// New returns an empty journal.
func New(ledger *usage.Ledger, shards counters.Shards, log *slog.Logger) *Journal {
	return &Journal{
		ledger: ledger, shards: shards, log: log, lanes: map[usage.Lane]*pending{},
		flushing: make(chan struct{}, 1), tallyLane: usage.Lane{ID: counters.RandomID()},
		urgent: make(chan struct{}, 1), loads: make(chan *load),
		reading: outage.New(log, "reading the ledger"), writing: outage.New(log, "writing usage to the ledger"),
	}
}

// Run flushes, loads and adopts until ctx ends.
func (j *Journal) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { j.keepFlushing(ctx) })
	tasks.Go(func() { j.keepLoading(ctx) })
	tasks.Go(func() { j.keepUp(ctx) })
	tasks.Go(func() { j.keepPruning(ctx) })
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
func (j *Journal) Waiting() int64 { return j.calls.Load() + j.tally.size.Load() }

// Add takes an entry that Redis has no record of, and reports false once the
// journal is closed. It keeps nothing of the entry but its allowances.
func (j *Journal) Add(entry *usage.Entry) bool { return j.tally.add(entry) }

// Full implements counters.Journal.
func (j *Journal) Full() bool { return j.bytes.Load() >= mostBytes }

// Ran implements counters.Journal.
func (j *Journal) Ran(lane usage.Lane, seq int64, batch counters.Batch, journalled bool) {
	if !journalled {
		j.each(batch, func(entry *usage.Entry) { j.Add(entry) })
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.pendingOf(lane)
	p.batches = append(p.batches, batch.Numbered(seq))
	j.bytes.Add(int64(len(batch)))
	j.calls.Add(int64(batch.Charged()))
}

// Void implements counters.Journal. A marked entry stands, since its mark keeps
// out whatever took its place.
func (j *Journal) Void(batch counters.Batch) {
	j.each(batch, func(entry *usage.Entry) {
		if entry.Mark == (usage.Mark{}) {
			entry.Negate()
			j.tally.sum(entry)
		}
	})
}

// Lost implements counters.Journal.
func (j *Journal) Lost(lane usage.Lane, seq int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.pendingOf(lane).lostAt = seq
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

func (j *Journal) each(batch counters.Batch, fn func(*usage.Entry)) {
	if err := batch.Entries(fn); err != nil {
		j.log.Error("usage cannot be read", "error", err)
	}
}
