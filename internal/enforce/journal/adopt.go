package journal

import (
	"context"
	"errors"
	"time"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/usage"
)

const (
	// adoptAfter is longer than a running node leaves its journal.
	adoptAfter = 5 * time.Second
	// adoptBatches is how much of a journal goes into one transaction.
	adoptBatches = 2000
)

// holds reports whether a lane is this node's own, and has a flush coming that will trim it.
func (j *Journal) holds(lane usage.Lane) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.lanes[lane]
	return p != nil && len(p.batches) > 0
}

// Drain brings the ledger up to date with all that any node has charged to a
// shard. If Redis is down, other nodes have flushed on their own.
func (j *Journal) Drain(ctx context.Context, shard *counters.Shard) error {
	if err := j.Flush(ctx); err != nil {
		return err
	}
	if err := j.adoptAll(ctx, shard); !errors.Is(err, errShardDown) {
		return err
	}
	return nil
}

func (j *Journal) adoptAll(ctx context.Context, shard *counters.Shard) error {
	report, err := j.report(ctx, shard, usage.Progress{})
	return errors.Join(err, j.adopt(ctx, report.Backlogs))
}

func (j *Journal) adopt(ctx context.Context, backlogs []counters.Backlog) error {
	if len(backlogs) == 0 {
		return nil
	}
	// The ledger classes by this node's terms, which must be no older than the calls.
	if err := j.policy.Sync(ctx); err != nil {
		return err
	}
	var failed error
	for _, backlog := range backlogs {
		failed = errors.Join(failed, j.eachPart(ctx, backlog, func(part usage.Delivery) error { return j.adoptPart(ctx, part) }))
	}
	return failed
}

func (j *Journal) adoptPart(ctx context.Context, delivery usage.Delivery) error {
	if err := j.apply(ctx, delivery); err != nil {
		return err
	}
	return j.inRedis(ctx, j.shards[delivery.Lane.Shard], func(ctx context.Context, shard *counters.Shard) error {
		return shard.Trim(ctx, delivery.Lane.ID, delivery.Batches[len(delivery.Batches)-1].Seq)
	})
}

// eachPart reads a journal from Redis, and hands on each part that has any batch.
// Batches that charged nothing leave gaps.
func (j *Journal) eachPart(ctx context.Context, backlog counters.Backlog, each func(usage.Delivery) error) error {
	for first := backlog.First; first <= backlog.Last; first += adoptBatches {
		part := usage.Delivery{Lane: backlog.Lane}
		err := j.inRedis(ctx, j.shards[part.Lane.Shard], func(ctx context.Context, shard *counters.Shard) (err error) {
			part.Batches, err = shard.Read(ctx, part.Lane.ID, first, min(backlog.Last, first+adoptBatches-1))
			return err
		})
		if err == nil && len(part.Batches) > 0 {
			err = each(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
