package journal

import (
	"context"
	"errors"
	"time"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/outage"
	"github.com/headroom/headroom/internal/usage"
)

const (
	upkeepEvery = time.Second
	pruneEvery  = time.Minute
	// adoptAfter is longer than a running node leaves its journal.
	adoptAfter = 5 * time.Second
	// adoptBatches is how much of a journal goes into one transaction.
	adoptBatches = 2000
	// storeTimeout bounds each read of Postgres and each step in Redis.
	storeTimeout = 2 * time.Second
)

var errShardDown = errors.New("a shard of Redis is down")

// inRedis runs one step off the lanes, unless the shard is known to be down.
func (j *Journal) inRedis(ctx context.Context, shard *counters.Shard, step func(context.Context, *counters.Shard) error) error {
	if shard.Failing() {
		return errShardDown
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return step(ctx, shard)
}

func every(ctx context.Context, interval time.Duration, trouble *outage.Tracker, task func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			taskCtx, cancel := finishing(ctx)
			trouble.Report(task(taskCtx))
			cancel()
		}
	}
}

func (j *Journal) keepUp(ctx context.Context) {
	every(ctx, upkeepEvery, outage.New(j.log, "checking Redis against the ledger"), func(ctx context.Context) error {
		err := errors.Join(j.Verify(ctx), j.Reload(ctx))
		for _, shard := range j.shards {
			err = errors.Join(err, j.inRedis(ctx, shard, func(ctx context.Context, shard *counters.Shard) error {
				return shard.Sweep(ctx)
			}))
		}
		return err
	})
}

func (j *Journal) keepPruning(ctx context.Context) {
	every(ctx, pruneEvery, outage.New(j.log, "pruning the ledger's marks"), j.ledger.PruneMarks)
}

// Verify checks that Redis has not gone back behind the ledger, and applies the
// journals that their nodes have left.
func (j *Journal) Verify(ctx context.Context) error {
	readCtx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	progress, err := j.ledger.Progress(readCtx, len(j.shards))
	if j.reading.Report(err); err != nil {
		return err
	}
	for i, shard := range j.shards {
		err = errors.Join(err, j.adopt(ctx, shard, progress[i], adoptAfter))
	}
	return err
}

// Counted returns the mark in the ledger that mark would repeat. It finds none
// while Postgres is down; the ledger then drops the repeat when it is posted.
func (j *Journal) Counted(ctx context.Context, mark usage.Mark) (usage.Mark, bool) {
	if j.reading.Down() {
		return usage.Mark{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	first, found, err := j.ledger.Counted(ctx, mark)
	return first, found && err == nil
}

// Drain brings the ledger up to date with all that any node has charged to a
// shard. If Redis is down, other nodes have flushed on their own.
func (j *Journal) Drain(ctx context.Context, shard *counters.Shard) error {
	if err := j.Flush(ctx); err != nil {
		return err
	}
	if err := j.adopt(ctx, shard, usage.Progress{}, 0); !errors.Is(err, errShardDown) {
		return err
	}
	return nil
}

func (j *Journal) adopt(ctx context.Context, shard *counters.Shard, progress usage.Progress, age time.Duration) error {
	var backlogs []counters.Backlog
	err := j.inRedis(ctx, shard, func(ctx context.Context, shard *counters.Shard) (err error) {
		backlogs, err = shard.Verify(ctx, progress)
		return err
	})
	for _, backlog := range backlogs {
		for first := backlog.First; err == nil && backlog.Age >= age && first <= backlog.Last; first += adoptBatches {
			err = j.adoptPart(ctx, shard, backlog.Lane, first, min(backlog.Last, first+adoptBatches-1))
		}
	}
	return err
}

func (j *Journal) adoptPart(ctx context.Context, shard *counters.Shard, lane usage.Lane, first, last int64) error {
	delivery := usage.Delivery{Lane: lane}
	err := j.inRedis(ctx, shard, func(ctx context.Context, shard *counters.Shard) (err error) {
		delivery.Batches, err = shard.Read(ctx, lane.ID, first, last)
		return err
	})
	if err != nil {
		return err
	}
	if err := j.ledger.Apply(ctx, delivery); err != nil {
		return err
	}
	return j.inRedis(ctx, shard, func(ctx context.Context, shard *counters.Shard) error {
		return shard.Trim(ctx, lane.ID, last)
	})
}
