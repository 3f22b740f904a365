package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/headroom/headroom/internal/app/store"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/gateway/local"
	"github.com/headroom/headroom/internal/localdb"
	"github.com/headroom/headroom/internal/services"
)

// open takes the quick steps first, so that a refusal starts no store.
func (a *App) open(ctx context.Context) error {
	private, err := a.claimDataDir(ctx)
	if err != nil {
		return err
	}
	ports, err := a.takePorts(ctx)
	if err != nil {
		return err
	}
	if err := a.startPrivateStores(ctx, private); err != nil {
		return err
	}
	pool, err := a.openPool(ctx)
	if err != nil {
		return err
	}
	company, err := a.prepareDemo(ctx, pool)
	if err != nil {
		return err
	}
	if err := a.openEnforcer(ctx, pool); err != nil {
		return err
	}
	outbound, err := a.config.outbound()
	if err != nil {
		return err
	}
	outbound.PublicURL = cmp.Or(outbound.PublicURL, a.URL)
	features := services.New(&change.Store{Pool: pool, Clock: a.Enforcer.Now, Published: a.Enforcer.Sync}, a.Enforcer, outbound)
	if err := a.buildServers(ports, features); err != nil {
		return err
	}
	a.scheduleJobs(features)
	if company != nil {
		a.jobs = append(a.jobs, func(ctx context.Context) { company.Run(ctx, local.Checker{Enforcer: a.Enforcer}, a.logger) })
	}
	return a.writeGreeting(ctx, company, features.Auth)
}

// claimDataDir returns nil if no store is private. Such nodes may share a folder.
func (a *App) claimDataDir(ctx context.Context) (*localdb.Stores, error) {
	if a.config.DatabaseURL != "" && a.config.RedisURL != "" {
		return nil, nil
	}
	dir, err := a.config.makeDataDir()
	if err != nil {
		return nil, err
	}
	private, err := localdb.Claim(ctx, dir, a.logger)
	if err != nil {
		return nil, err
	}
	a.onClose(private.Close)
	return private, nil
}

// startPrivateStores fills in the URLs that the operator left out.
func (a *App) startPrivateStores(ctx context.Context, private *localdb.Stores) (err error) {
	if a.config.DatabaseURL == "" {
		if a.config.DatabaseURL, err = private.Postgres(ctx); err != nil {
			return err
		}
	}
	if a.config.RedisURL == "" {
		a.config.RedisURL, err = private.Redis(ctx)
	}
	return err
}

func (a *App) openPool(ctx context.Context) (*pgxpool.Pool, error) {
	pool, err := openDatabase(ctx, a.config.DatabaseURL, a.config.Demo)
	if err != nil {
		return nil, err
	}
	a.onClose(func() { _ = within(poolCloseTimeout, func() error { pool.Close(); return nil }) })
	a.config.SecretKey, err = joinSecretKey(ctx, pool, a.config.Storage, a.config.SecretKey)
	return pool, err
}

// prepareDemo returns nil unless the node is a demo. It keeps made-up and real
// data apart both ways.
func (a *App) prepareDemo(ctx context.Context, pool *pgxpool.Pool) (*demo.Demo, error) {
	if a.config.Demo {
		s := &change.Store{Pool: pool, Clock: a.config.Clock}
		if s.Clock == nil {
			s.Clock = time.Now
		}
		return demo.Prepare(ctx, s)
	}
	isDemo, err := store.New(pool).InstallIsDemo(ctx)
	if isDemo {
		return nil, errors.New("this database holds the demo's made-up data: add --demo, or use another data folder or database for real data")
	}
	return nil, err
}

func (a *App) openEnforcer(ctx context.Context, pool *pgxpool.Pool) (err error) {
	a.Enforcer, err = enforce.Open(ctx, enforce.Config{
		Pool: pool, RedisURL: a.config.RedisURL, RedisMode: a.config.RedisMode, RedisTimeout: a.config.RedisTimeout,
		Observe: a.config.Mode == "observe", FailClosed: a.config.OnRedisFailure == "closed",
		Logger: a.logger, Clock: a.config.Clock,
	})
	if err != nil {
		return err
	}
	a.onClose(func() {
		// With Redis down, the flush first waits out a batch.
		limit := max(flushTimeout, time.Until(a.stopping.Add(flushedWithin))) + a.config.RedisTimeout
		flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
		defer cancel()
		if err := a.Enforcer.Close(flush); err != nil {
			a.flushErr = fmt.Errorf("the last usage may not have reached Postgres; the next node to run adds what Redis has of it: %w", err)
		}
	})
	return nil
}

// within stops waiting for fn after timeout. Closing a pool takes no context,
// and lasts 15 s when its server is silent.
func within(timeout time.Duration, fn func() error) error {
	done := make(chan error, 1)
	go func() { done <- fn() }()
	select {
	case err := <-done:
		return err
	case <-time.After(timeout):
		return context.DeadlineExceeded
	}
}

func (a *App) writeGreeting(ctx context.Context, company *demo.Demo, people *auth.Service) error {
	public := cmp.Or(a.config.PublicURL, a.URL)
	if company != nil {
		var text strings.Builder
		err := company.Print(&text, public, a.CheckURL)
		a.greeting = text.String()
		return err
	}
	link, err := people.SetupLink(ctx)
	if link != nil {
		a.greeting = "There are no users yet. Open this one-time link to create the first admin:\n  " + public + link.Path + "\n"
	}
	return err
}
