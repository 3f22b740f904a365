package journal

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/usage"
)

const (
	// A flush costs a row per active account, however many calls each made. So
	// it follows within flushSoon when there is little, or nothing more is
	// coming, and under load waits for flushAtLatest or for much to gather.
	flushSoon     = 100 * time.Millisecond
	flushAtLatest = 3 * time.Second
	little        = 100
	muchBytes     = mostBytes / 2
	muchTallied   = mostDetailed / 2

	// A flush gets flushMargin times what the last one took, within these bounds.
	// So a connection that died silently costs seconds, and a backlog still lands.
	flushMargin       = 4
	leastFlushTimeout = 4 * time.Second
	mostFlushTimeout  = 2 * time.Minute

	closeTimeout = 10 * time.Second
	stopGrace    = 2 * time.Second
)

func (j *Journal) keepFlushing(ctx context.Context) {
	ticker := time.NewTicker(flushSoon)
	defer ticker.Stop()
	flushed, before := time.Now(), int64(0)
	for {
		select {
		case <-ctx.Done():
			return
		case <-j.urgent:
		case <-ticker.C:
			waiting := j.Waiting()
			due := waiting < little || waiting == before || time.Since(flushed) >= flushAtLatest ||
				j.bytes.Load() >= muchBytes || j.tally.size.Load() >= muchTallied
			if before = waiting; !due {
				continue
			}
		}
		flushCtx, cancel := finishing(ctx, mostFlushTimeout)
		j.writing.Report(j.Flush(flushCtx))
		cancel()
		flushed, before = time.Now(), 0
	}
}

// finishing returns the context of a transaction in the ledger, which goes on
// briefly after ctx ends. One that is cut off may keep its locks for a while,
// and so hold up the last flush.
func finishing(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })
	return limited, func() {
		unwatch()
		cancel()
	}
}

// Flush writes to the ledger all that this node had been told when it was called.
func (j *Journal) Flush(ctx context.Context) error {
	select {
	case j.flushing <- struct{}{}:
		defer func() { <-j.flushing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// Whoever calls, a dead connection must not keep the lock.
	began, limit := time.Now(), min(max(leastFlushTimeout, flushMargin*j.lastTook), mostFlushTimeout)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// A node that was frozen meanwhile has learnt nothing of how long a flush takes.
	defer func() { j.lastTook = min(time.Since(began), limit) }()
	for again := true; again; {
		// A chunk that failed must go again exactly as it was, so what came since takes another round.
		again = j.sealed != nil
		if err := j.deliver(ctx, j.gather()); err != nil {
			return fmt.Errorf("flush usage: %w", err)
		}
	}
	j.flushedAt.Store(&began)
	return nil
}

// gather returns what lanes hold. It takes the tally first, so that an answer
// given without Redis never lands before its batch is disowned.
func (j *Journal) gather() (deliveries []usage.Delivery) {
	if j.sealed == nil {
		// Waiting must not miss the entries while they move.
		j.sealedSize.Store(j.tally.size.Load())
		if j.sealed = j.tally.take(); j.sealed != nil {
			j.tallySeq++
		}
		j.sealedSize.Store(int64(len(j.sealed)))
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for lane, p := range j.lanes {
		if len(p.batches) > 0 || len(p.disowned) > 0 || p.lost {
			deliveries = append(deliveries, usage.Delivery{Lane: lane, Batches: p.batches, Disowned: p.disowned, Unpack: unpack})
		}
	}
	return deliveries
}

func unpack(packed string) usage.Batch { return counters.Batch(packed).Numbered(0) }

func (j *Journal) deliver(ctx context.Context, deliveries []usage.Delivery) error {
	all := slices.Clone(deliveries)
	if sealed := j.sealed; sealed != nil {
		chunk := usage.Batch{Seq: j.tallySeq, Entries: func(each func(*usage.Entry)) error {
			for _, entry := range sealed {
				each(entry)
			}
			return nil
		}}
		all = append(all, usage.Delivery{Lane: j.tallyLane, Batches: []usage.Batch{chunk}})
	}
	if len(all) == 0 {
		return nil
	}
	// This comes first, as the flush would move a restored lane past what it lacks.
	if err := j.checkReceipts(ctx, j.flushed); err != nil {
		return err
	}
	if err := j.apply(ctx, all...); err != nil {
		return err
	}
	if j.sealed != nil {
		j.sealed, j.flushed = nil, usage.Receipt{Lane: j.tallyLane.ID, Seq: j.tallySeq}
		j.sealedSize.Store(0)
	}
	for _, delivery := range deliveries {
		j.forget(delivery)
	}
	for _, delivery := range deliveries {
		if len(delivery.Batches) == 0 {
			continue
		}
		j.flushed = usage.Receipt{Lane: delivery.Lane.ID, Seq: delivery.Batches[len(delivery.Batches)-1].Seq}
		// A journal that is not trimmed now is trimmed when it is adopted.
		_ = j.inRedis(ctx, j.shards[delivery.Lane.Shard], func(ctx context.Context, shard *counters.Shard) error {
			return shard.Trim(ctx, j.flushed.Lane, j.flushed.Seq)
		})
	}
	return nil
}

func (j *Journal) forget(delivery usage.Delivery) {
	for _, batch := range delivery.Batches {
		j.bytes.Add(-int64(len(batch.Packed)))
		j.calls.Add(-int64(counters.Batch(batch.Packed).Charged()))
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.lanes[delivery.Lane]
	p.batches, p.disowned = slices.Clone(p.batches[len(delivery.Batches):]), slices.Clone(p.disowned[len(delivery.Disowned):])
	if p.lost && len(p.batches) == 0 && len(p.disowned) == 0 {
		delete(j.lanes, delivery.Lane)
		j.lostLanes.Add(-1)
	}
}
