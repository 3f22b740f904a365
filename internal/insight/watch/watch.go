// Package watch finds the causes of alerts, and raises them.
//
// One node at a time sweeps for what has changed since the last sweep: the
// counters of the active accounts, the policy log, and indexed dates. An account's
// allowance and forecast are worked out again only when its usage reaches the
// next whole percent, its policy changes, or a day ends. What was found and what
// was raised commit together, so nodes may come and go.
package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/insight/watch/store"
	"github.com/headroom/headroom/internal/pace"
)

const (
	interval = 5 * time.Second
	// sweepGap is just under the interval, so that a lone node never skips its turn.
	sweepGap = interval - interval/10
	// stepTimeout ends a step whose connection has gone silent.
	stepTimeout = 2 * time.Minute
	// overlap covers the time between a row's stamp and its commit.
	overlap = time.Minute
	// longestPeriod is longer than one that bridges a change of calendar.
	longestPeriod = 50 * 24 * time.Hour
	// staleAfter is the most that a node announces of what happened while none ran.
	staleAfter = 24 * time.Hour
)

// Service answers for the package.
type Service struct {
	store   *change.Store
	insight *insight.Service
	alerts  *alerts.Service
}

// New returns a Service.
func New(store *change.Store, outlooks *insight.Service, raiser *alerts.Service) *Service {
	return &Service{store: store, insight: outlooks, alerts: raiser}
}

// Run takes a Step every few seconds until ctx ends. Every node may run it.
func (s *Service) Run(ctx context.Context, logger *slog.Logger) {
	pace.Repeat(ctx, logger, interval, stepTimeout, "Alerts wait until this passes.", func(ctx context.Context) error {
		return s.Step(ctx, sweepGap)
	})
}

// Step raises what is due. Of several nodes that call it at once, one does the
// work and the others return. It leaves what takes longer than a few seconds to the next.
// It makes no sweep within gap of any node's last, so more nodes make no more sweeps.
func (s *Service) Step(ctx context.Context, gap time.Duration) error {
	began := time.Now()
	if err := s.alone(ctx, func(ctx context.Context, tx *change.Tx) error { return s.sweep(ctx, tx, gap) }); err != nil {
		return fmt.Errorf("find the causes of alerts: %w", err)
	}
	for more := true; more; {
		more = false
		err := s.alone(ctx, func(ctx context.Context, tx *change.Tx) error {
			most := pace.Batch(ctx, lookBatch)
			looked, err := s.look(ctx, tx, most)
			more = looked == most && time.Since(began) < interval
			return err
		})
		if err != nil {
			return fmt.Errorf("look at allowances: %w", err)
		}
	}
	return nil
}

func (s *Service) alone(ctx context.Context, fn func(context.Context, *change.Tx) error) error {
	step := func(ctx context.Context, tx *change.Tx) error {
		if locked, err := store.New(tx).WatchLock(ctx); err != nil || !locked {
			return err
		}
		// The tables go from empty to large under one connection's plans, and the
		// estimates of these short queries would set off the compiler.
		if _, err := tx.Exec(ctx, "SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL jit = off"); err != nil {
			return err
		}
		return fn(ctx, tx)
	}
	return pace.Step(ctx, func() error { return s.store.Do(ctx, access.System(), step) })
}

// sweeper is one sweep.
type sweeper struct {
	*store.Queries
	now time.Time
	// began is when the watch did. Rows from since on may be new to it.
	began, since time.Time
	// first is set on the sweep that takes note of all earlier usage.
	first bool
}

func (s *Service) sweep(ctx context.Context, tx *change.Tx, gap time.Duration) error {
	w := sweeper{Queries: store.New(tx), now: tx.Now}
	version, err := change.Version(ctx, tx)
	if err != nil {
		return err
	}
	last, err := w.WatchGet(ctx)
	if w.first = errors.Is(err, pgx.ErrNoRows); w.first {
		last = store.WatchGetRow{BeganAt: w.now.Add(-overlap), SweptAt: w.now, PolicyVersion: version}
	} else if err != nil {
		return err
	}
	if age := w.now.Sub(last.SweptAt); age > 0 && age < gap {
		return nil
	}
	// A clock that has stepped back must hide nothing.
	w.began, w.since = last.BeganAt, w.now.Add(-overlap-max(0, w.now.Sub(last.SweptAt)))
	if err := w.wake(ctx, last.PolicyVersion); err != nil {
		return err
	}
	for _, find := range []func(context.Context) ([]alerts.Event, error){w.throttling, w.requests, w.grants, w.keys} {
		events, err := find(ctx)
		if err != nil {
			return err
		}
		if err := s.alerts.Raise(ctx, events...); err != nil {
			return err
		}
	}
	return w.WatchSave(ctx, store.WatchSaveParams{BeganAt: w.began, SweptAt: w.now, PolicyVersion: version})
}

func (w *sweeper) oldestPeriod() int64 { return w.now.Add(-longestPeriod).Unix() }

func (w *sweeper) countersSince() time.Time {
	if w.first {
		return time.Unix(0, 0)
	}
	return w.since
}

// wake makes the accounts due whose allowance needs another look.
func (w *sweeper) wake(ctx context.Context, version int64) error {
	err := w.MarkWakeByUsage(ctx, store.MarkWakeByUsageParams{Now: w.now, Quiet: w.first, OldestPeriod: w.oldestPeriod(), Since: w.countersSince()})
	if err != nil {
		return err
	}
	if err := w.MarkWakeByAccount(ctx, store.MarkWakeByAccountParams{Now: w.now, Version: version}); err != nil {
		return err
	}
	plans, err := w.PlanListChanged(ctx, version)
	if err != nil || len(plans) == 0 {
		return err
	}
	return w.MarkWakeByPlan(ctx, store.MarkWakeByPlanParams{Now: w.now, Plans: plans, OldestPeriod: w.oldestPeriod()})
}
