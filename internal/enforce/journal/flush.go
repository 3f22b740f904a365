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

	flushTimeout = 30 * time.Second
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
		flushCtx, cancel := finishing(ctx)
		j.writing.Report(j.Flush(flushCtx))
		cancel()
		flushed, before = time.Now(), 0
	}
}

// finishing returns the context of a transaction in the ledger, which goes on
// briefly after ctx ends. One that is cut off may keep its locks for a while,
// and so hold up the last flush.
func finishing(ctx context.Context) (context.Context, context.CancelFunc) {
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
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
	for again := true; again; {
		// A chunk that failed must go again exactly as it was, so what came since takes another round.
		again = j.sealed != nil
		deliveries, lost := j.gather()
		if err := j.deliver(ctx, deliveries); err != nil {
			return fmt.Errorf("flush usage: %w", err)
		}
		for lane, seq := range lost {
			if err := j.seal(ctx, lane, seq); err != nil {
				return fmt.Errorf("seal a lane: %w", err)
			}
			again = true
		}
	}
	return nil
}

// gather returns what lanes hold, and the last batch of each that is lost. It
// takes the tally first, so a negation never lands before what it cancels.
func (j *Journal) gather() (deliveries []usage.Delivery, lost map[usage.Lane]int64) {
	if j.sealed == nil {
		if j.sealed = j.tally.take(); j.sealed != nil {
			j.tallySeq++
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	lost = map[usage.Lane]int64{}
	for lane, p := range j.lanes {
		if len(p.batches) > 0 {
			deliveries = append(deliveries, usage.Delivery{Lane: lane, Batches: p.batches})
		}
		if p.lostAt > 0 {
			lost[lane] = p.lostAt
		}
	}
	return deliveries, lost
}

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
	if err := j.ledger.Apply(ctx, all...); err != nil {
		return err
	}
	j.sealed = nil
	for _, delivery := range deliveries {
		j.forget(delivery)
		// A journal that is not trimmed now is trimmed when it is adopted.
		_ = j.inRedis(ctx, j.shards[delivery.Lane.Shard], func(ctx context.Context, shard *counters.Shard) error {
			return shard.Trim(ctx, delivery.Lane.ID, delivery.Batches[len(delivery.Batches)-1].Seq)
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
	p.batches = slices.Clone(p.batches[len(delivery.Batches):])
}

func (j *Journal) seal(ctx context.Context, lane usage.Lane, seq int64) error {
	applied, err := j.ledger.Seal(ctx, lane, seq)
	if err != nil {
		return err
	}
	if applied != "" {
		j.Void(counters.Batch(applied))
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.lanes, lane)
	j.lostLanes.Add(-1)
	return nil
}
