package reconcile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/reconcile/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

const (
	// MaxDuration is how long a run may make no progress before another node takes it over.
	MaxDuration = 30 * time.Minute
	// A run starts by itself once the last is runEvery old, on a node that has been up for quietStart.
	runEvery = 24 * time.Hour
	// retryAfter takes its place after a run that failed.
	retryAfter  = time.Hour
	quietStart  = time.Hour
	keptFor     = 90 * 24 * time.Hour
	saveTimeout = 5 * time.Second
)

// Run is one reconciliation.
type Run struct {
	ID          int64      `json:"id,string"`
	RequestedAt time.Time  `json:"requested_at"`
	FinishedAt  *time.Time `json:"finished_at" doc:"Null while it waits or runs."`
	Agrees      *bool      `json:"agrees" doc:"Whether every check finished and found no difference. Null until finished_at."`
	Result      *Result    `json:"result,omitempty"`
}

func runOf(row store.Reconciliation) (Run, error) {
	run := Run{ID: row.ID, RequestedAt: row.RequestedAt.UTC()}
	if row.FinishedAt == nil {
		return run, nil
	}
	run.FinishedAt, run.Result = new(row.FinishedAt.UTC()), &Result{}
	err := json.Unmarshal(row.Result, run.Result)
	run.Agrees = new(run.Result.Finished() && run.Result.Different() == 0)
	return run, err
}

// Request asks for a run in the background. While one waits or runs, it returns that one.
func (s *Service) Request(ctx context.Context, actor access.Actor) (run Run, err error) {
	if err := actor.Require(access.Bill); err != nil {
		return Run{}, err
	}
	err = s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		row, err := store.New(tx).RunRequest(ctx, tx.Now)
		if err != nil {
			return fmt.Errorf("request a reconciliation: %w", err)
		}
		run = Run{ID: row.ID, RequestedAt: row.RequestedAt.UTC()}
		return change.Audit(ctx, tx, change.Entry[Run]{Action: "reconciliation.request", Subject: strconv.FormatInt(run.ID, 10)})
	})
	return run, err
}

// Get returns a run.
func (s *Service) Get(ctx context.Context, actor access.Actor, id int64) (Run, error) {
	if err := actor.Require(access.Read); err != nil {
		return Run{}, err
	}
	row, err := s.queries(ctx).RunGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Run{}, fault.New(fault.NotFound, "There is no such reconciliation.")
	} else if err != nil {
		return Run{}, fmt.Errorf("read a reconciliation: %w", err)
	}
	return runOf(row)
}

// Latest holds the newest runs.
type Latest struct {
	Running  *Run `json:"running,omitempty" doc:"The run that waits or runs, if there is one."`
	Finished *Run `json:"finished,omitempty" doc:"The last to finish, if any has."`
}

// Latest returns the newest runs.
func (s *Service) Latest(ctx context.Context, actor access.Actor) (latest Latest, err error) {
	if err := actor.Require(access.Read); err != nil {
		return Latest{}, err
	}
	rows, err := s.queries(ctx).RunListLatest(ctx)
	if err != nil {
		return Latest{}, fmt.Errorf("list reconciliations: %w", err)
	}
	for _, row := range rows {
		run, err := runOf(row)
		if run.FinishedAt != nil {
			latest.Finished = &run
			return latest, err
		}
		latest.Running = &run
	}
	return latest, nil
}

// Now reconciles while its caller waits, and keeps the result as the latest.
func (s *Service) Now(ctx context.Context, actor access.Actor) (Result, error) {
	if err := actor.Require(access.Bill); err != nil {
		return Result{}, err
	}
	started, result := s.store.Now(), s.reconcile(ctx)
	return result, s.save(ctx, &result, func(ctx context.Context, encoded []byte) error {
		return s.queries(ctx).RunInsert(ctx, store.RunInsertParams{StartedAt: started, Now: s.store.Now(), Result: encoded})
	})
}

// RunRequested carries out the run that was asked for, or the daily one, if
// there is one. Any number of nodes may call it at once.
func (s *Service) RunRequested(ctx context.Context) error {
	now := s.store.Now()
	if time.Now().After(s.scheduleFrom) {
		recent := store.RunRequestUnlessRecentParams{Now: now, Since: now.Add(-runEvery), RetrySince: now.Add(-retryAfter)}
		if err := s.queries(ctx).RunRequestUnlessRecent(ctx, recent); err != nil {
			return fmt.Errorf("schedule a reconciliation: %w", err)
		}
	}
	id, err := s.queries(ctx).RunClaim(ctx, store.RunClaimParams{Now: now, AbandonedBefore: now.Add(-MaxDuration)})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return fmt.Errorf("find a reconciliation to run: %w", err)
	}
	result := s.reconcile(ctx)
	err = s.save(ctx, &result, func(ctx context.Context, encoded []byte) error {
		return s.queries(ctx).RunFinish(ctx, store.RunFinishParams{ID: id, Now: s.store.Now(), Result: encoded})
	})
	if err == nil && !result.Finished() {
		return errUnfinished
	}
	return err
}

var errUnfinished = errors.New("a reconciliation did not finish; its page says why")

// renewClaim keeps other nodes from taking over a run that is only slow.
func (s *Service) renewClaim(ctx context.Context) error {
	now := s.store.Now()
	return s.queries(ctx).RunRenew(ctx, store.RunRenewParams{Now: now, Before: now.Add(-time.Minute)})
}

// save also keeps the result of a run that was cut short, which says so.
func (s *Service) save(ctx context.Context, result *Result, write func(context.Context, []byte) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	encoded, err := json.Marshal(result)
	if err == nil {
		err = write(ctx, encoded)
	}
	if err != nil {
		return fmt.Errorf("save a reconciliation: %w", err)
	}
	return s.queries(ctx).RunDeleteOld(ctx, s.store.Now().Add(-keptFor))
}
