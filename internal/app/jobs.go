package app

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/api"
	"github.com/headroom/headroom/internal/billing/reconcile"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/imports"
	"github.com/headroom/headroom/internal/pace"
	"github.com/headroom/headroom/internal/services"
)

// scheduleJobs lists the background work. Every node runs all of it: each job
// is safe to repeat, and no decision or total waits for one.
func (a *App) scheduleJobs(s *services.Set) {
	if a.config.Clock == nil {
		s.Statements.CheckClockAgainst(time.Now)
	}
	a.jobs = append(a.jobs,
		func(ctx context.Context) { s.Series.Run(ctx, a.logger) },
		func(ctx context.Context) { s.Insight.Run(ctx, a.logger) },
		func(ctx context.Context) { s.Statements.Run(ctx, a.logger, s.Enforcer.CatchUp) },
		func(ctx context.Context) { s.Queue.Run(ctx, a.logger) },
		func(ctx context.Context) { s.Watch.Run(ctx, a.logger) },
		a.everyWithin(2*time.Second, 10*time.Minute, "work out large reports", s.Reports.MakeWanted),
		a.everyWithin(2*time.Second, reconcile.MaxDuration, "reconcile", s.Reconcile.RunRequested),
		a.every(time.Hour, "delete old alerts", s.Alerts.Cleanup),
		a.every(5*time.Minute, "mark spent grants", func(ctx context.Context) error { return grants.MarkSpent(ctx, s.Store) }),
		a.every(time.Hour, "delete expired sessions", s.Auth.Cleanup),
		a.every(time.Hour, "delete expired idempotency keys", func(ctx context.Context) error { return api.Cleanup(ctx, s.Store) }),
		a.every(time.Hour, "delete expired previews of imports", func(ctx context.Context) error { return imports.Cleanup(ctx, s.Store) }),
	)
}

// every returns a job that runs step at once and then at each interval. A step
// that fails, or outlasts the interval, is logged and tried at the next.
func (a *App) every(interval time.Duration, name string, step func(context.Context) error) func(context.Context) {
	return a.everyWithin(interval, interval, name, step)
}

// everyWithin is every with a time limit of its own.
func (a *App) everyWithin(interval, limit time.Duration, name string, step func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		pace.Repeat(ctx, a.logger.With("job", name), interval, limit, "a job failed and will run again", step)
	}
}
