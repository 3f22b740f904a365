// Package queue runs jobs that must outlive a node, on River.
//
// A job is added in the transaction that calls for it, is run at least once by
// some node, and is tried again on a fixed schedule while it fails. Its
// arguments are stored as JSON, so they must hold no readable secret.
//
// Each job names a lane: whatever it will wait for, such as one receiver of
// webhooks. A node runs only a few jobs of a lane at once and puts the others
// back, so a slow lane never takes the workers from the rest.
package queue

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/headroom/headroom/internal/change"
)

// Args is what a job is to do.
type Args interface {
	// Kind is stored with the job, and finds its handler.
	Kind() string
	Lane() Lane
}

// Job is one attempt at some work.
type Job[T Args] struct {
	Args T
	// Attempt counts from 1.
	Attempt int
}

// retryWaits spreads ten attempts over nearly three days.
var retryWaits = [...]time.Duration{
	5 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 24 * time.Hour, 24 * time.Hour,
}

// lowestPriority is River's.
const lowestPriority = 4

// MaxAttempts is how often a job is tried.
const MaxAttempts = len(retryWaits) + 1

// RetryWait returns how long after a failed attempt the next one comes.
func RetryWait(attempt int) time.Duration { return retryWaits[min(attempt, len(retryWaits))-1] }

// GiveUp marks a handler's error as one that no other attempt would mend.
func GiveUp(err error) error { return river.JobCancel(err) }

// Queue is a node's access to the jobs.
type Queue struct {
	store    *change.Store
	inserter *river.Client[pgx.Tx]
	workers  *river.Workers
	lanes    lanes
}

// New returns a queue that takes jobs at once, and works on them during Run.
func New(store *change.Store) *Queue {
	inserter, err := river.NewClient(riverpgxv5.New(nil), &river.Config{MaxAttempts: MaxAttempts})
	if err != nil {
		panic(err) // Only the constant configuration can be wrong.
	}
	return &Queue{store: store, inserter: inserter, workers: river.NewWorkers(), lanes: lanes{byName: map[string]*lane{}}}
}

// Handle names the function that does the jobs of one kind. Call it before Run.
// An attempt has a minute, and its error is logged and stored.
func Handle[T Args](q *Queue, work func(context.Context, Job[T]) error) {
	river.AddWorker(q.workers, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		leave, comeBack := q.lanes.enter(ctx, job.Args.Lane())
		if leave == nil {
			return river.JobSnooze(comeBack)
		}
		defer leave()
		return work(ctx, Job[T]{Args: job.Args, Attempt: job.Attempt})
	}))
}

// Add queues any number of jobs in one statement. With the context of a change,
// they exist only if it commits.
func (q *Queue) Add(ctx context.Context, jobs ...Args) error {
	if len(jobs) == 0 {
		return nil
	}
	rows := make([]river.InsertManyParams, len(jobs))
	for i, args := range jobs {
		if rows[i].Args = args; args.Lane().Bulk {
			rows[i].InsertOpts = &river.InsertOpts{Priority: lowestPriority}
		}
	}
	err := change.Transact(ctx, q.store.DB(ctx), func(tx pgx.Tx) error {
		_, err := q.inserter.InsertManyFastTx(ctx, tx, rows)
		return err
	})
	if err != nil {
		return fmt.Errorf("queue jobs: %w", err)
	}
	return nil
}
