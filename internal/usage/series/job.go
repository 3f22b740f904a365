package series

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/usage/series/store"
)

const (
	pollEvery = time.Second
	dropEvery = time.Hour
	// longestWait is how long detail waits under load. A rollup rewrites two
	// rows for each active account, however little each did, so it pays to wait.
	longestWait = time.Minute
	// quietBytesPerSecond, a few hundred calls, is the most detail that is
	// rolled up as it comes.
	quietBytesPerSecond = 8 << 10
	// jobTimeout ends a step whose connection has gone silent.
	jobTimeout = 5 * time.Minute
)

// Run rolls up detail and drops what is past retention, until ctx ends. It logs
// a failure and tries again. Every node may run it.
func (s *Service) Run(ctx context.Context, logger *slog.Logger) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	var (
		waiting   wait
		droppedAt time.Time
		failing   bool
	)
	for {
		var tick time.Time
		select {
		case <-ctx.Done():
			return
		case tick = <-ticker.C:
		}
		step, cancel := context.WithTimeout(ctx, jobTimeout)
		err := s.rollUpIfDue(step, &waiting, tick)
		if err == nil && tick.Sub(droppedAt) >= dropEvery {
			droppedAt, err = tick, s.DropExpired(step)
		}
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			logger.ErrorContext(ctx, "Usage charts may fall behind until this passes; totals and billing are not affected.", "error", err)
		}
		failing = err != nil
	}
}

func (s *Service) rollUpIfDue(ctx context.Context, waiting *wait, tick time.Time) error {
	backlog, err := s.queries(ctx).DetailBacklog(ctx, batchRows)
	if err != nil {
		return fmt.Errorf("look for usage to roll up: %w", err)
	}
	if !waiting.over(backlog, tick) {
		return nil
	}
	return s.RollUp(ctx)
}

// wait times the oldest detail row on this node's own clock. A rollup on any
// node starts it again, so more nodes make no more rollups.
type wait struct {
	firstID int64
	since   time.Time
}

func (w *wait) over(backlog store.DetailBacklogRow, now time.Time) bool {
	if backlog.FirstID != w.firstID {
		*w = wait{firstID: backlog.FirstID, since: now}
	}
	waited := now.Sub(w.since) + pollEvery
	return backlog.FirstID != 0 && (waited >= longestWait || backlog.Bytes <= quietBytesPerSecond*int64(waited/time.Second))
}

// DropExpired drops the partitions whose every row is past retention: 45 days
// for quarters of an hour, and 25 months for days.
func (s *Service) DropExpired(ctx context.Context) error {
	err := s.locked(ctx, func(tx pgx.Tx) error {
		for _, g := range []grain{quarterly, daily} {
			err := store.New(tx).PartitionDrop(ctx, store.PartitionDropParams{Grain: g.id, BeforeBucket: g.oldestKept(s.store.Now())})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("drop expired usage series: %w", err)
	}
	return nil
}
