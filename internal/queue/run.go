package queue

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
)

const (
	// Workers mostly wait for other servers, and cost a goroutine each.
	maxWorkers   = 1000
	pollInterval = time.Second
	connections  = 2
	// On a stop, jobs get finishWithin and are then put back. If Postgres is
	// silent, the queue is abandoned after stopWithin.
	finishWithin = 3 * time.Second
	stopWithin   = 5 * time.Second
)

// ownPool keeps River's connections apart from those of the pages and the ledger.
func ownPool(ctx context.Context, like *pgxpool.Pool) (*pgxpool.Pool, error) {
	config := like.Config()
	config.MinConns, config.MinIdleConns, config.MaxConns = 0, 0, connections
	return pgxpool.NewWithConfig(ctx, config)
}

// Migrate brings River's tables up to date. It is a step for migrations.Up,
// whose lock it relies on.
func Migrate(ctx context.Context, like *pgxpool.Pool) error {
	pool, err := ownPool(ctx, like)
	if err != nil {
		return err
	}
	defer pool.Close()
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// Run works on jobs until ctx ends. Every node may run it.
func (q *Queue) Run(ctx context.Context, logger *slog.Logger) {
	logger = logger.With("job", "queue")
	sparse := slog.New(&sparseHandler{Handler: logger.Handler(), last: new(atomic.Int64)})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ctx.Err() == nil {
			if err := q.work(ctx, logger, sparse); err != nil && ctx.Err() == nil {
				sparse.ErrorContext(ctx, "Mail and webhooks wait until this passes.", "error", err)
			}
			select {
			case <-ctx.Done():
			case <-time.After(pollInterval):
			}
		}
	}()
	<-ctx.Done()
	select {
	case <-stopped:
	case <-time.After(stopWithin):
	}
}

func (q *Queue) work(ctx context.Context, logger, sparse *slog.Logger) error {
	pool, err := ownPool(ctx, q.store.Pool)
	if err != nil {
		return err
	}
	defer pool.Close()
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: q.workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: maxWorkers}},
		// LISTEN does not work behind a pooler in transaction mode.
		PollOnly: true, FetchPollInterval: pollInterval,
		RetryPolicy: policy{}, ErrorHandler: policy{logger}, Logger: sparse,
		SoftStopTimeout: finishWithin, JobTimeout: time.Minute, RescueStuckJobsAfter: 2 * time.Minute,
		CompletedJobRetentionPeriod: time.Hour, DiscardedJobRetentionPeriod: 24 * time.Hour,
	})
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	<-client.Stopped()
	return nil
}

// policy tells River what to do about a failed attempt.
type policy struct{ logger *slog.Logger }

func (policy) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(RetryWait(max(job.Attempt, 1)))
}

func (p policy) HandleError(ctx context.Context, job *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	p.logger.WarnContext(ctx, "a queued job failed", "kind", job.Kind, "attempt", job.Attempt, "of", job.MaxAttempts, "error", err)
	return nil
}

func (p policy) HandlePanic(ctx context.Context, job *rivertype.JobRow, cause any, trace string) *river.ErrorHandlerResult {
	p.logger.ErrorContext(ctx, "a queued job panicked", "kind", job.Kind, "cause", cause, "trace", trace)
	return nil
}

// sparseHandler passes one error a minute. While Postgres is down, River
// reports each poll.
type sparseHandler struct {
	slog.Handler
	last *atomic.Int64
}

func (h *sparseHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelError && ctx.Err() == nil
}

func (h *sparseHandler) Handle(ctx context.Context, record slog.Record) error {
	if minute := record.Time.Unix() / 60; h.last.Swap(minute) == minute {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}
