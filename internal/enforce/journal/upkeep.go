package journal

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/outage"
	"github.com/headroom/headroom/internal/usage"
)

const (
	upkeepEvery = time.Second
	pruneEvery  = time.Minute
	// storeTimeout bounds each read of Postgres and each step in Redis.
	storeTimeout = 2 * time.Second
	// upkeepTimeout bounds a whole round. What is left waits for the next.
	upkeepTimeout = 15 * time.Second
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
			taskCtx, cancel := finishing(ctx, upkeepTimeout)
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

// Verify checks that neither Redis nor the ledger has gone back behind the
// other, and applies the journals that their nodes have left.
func (j *Journal) Verify(ctx context.Context) error {
	readCtx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	progress, err := j.ledger.Progress(readCtx, len(j.shards))
	if j.reading.Report(err); err != nil {
		return err
	}
	var backlogs []counters.Backlog
	var receipts []usage.Receipt
	for i, shard := range j.shards {
		report, failure := j.report(ctx, shard, progress[i])
		backlogs, err = append(backlogs, report.Backlogs...), errors.Join(err, failure)
		if progress[i].Watermarks[report.Trimmed.Lane] < report.Trimmed.Seq {
			receipts = append(receipts, report.Trimmed)
		}
	}
	checkCtx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if failure := j.checkReceipts(checkCtx, receipts...); failure != nil {
		// Adopting would replace the receipts.
		return errors.Join(err, failure)
	}
	left := slices.DeleteFunc(backlogs, func(b counters.Backlog) bool { return b.Age < adoptAfter || j.holds(b.Lane) })
	return errors.Join(err, j.dropDistrusted(ctx), j.adopt(ctx, left))
}

func (j *Journal) report(ctx context.Context, shard *counters.Shard, progress usage.Progress) (report counters.Report, err error) {
	err = j.inRedis(ctx, shard, func(ctx context.Context, shard *counters.Shard) (err error) {
		report, err = shard.Verify(ctx, progress)
		return err
	})
	return report, err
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
