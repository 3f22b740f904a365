// Package embedded runs Headroom's enforcer inside a Go service, so that a
// decision needs no network hop to Headroom.
//
// A [Node] is a full node: it shares limits with every other node on the same
// Postgres and Redis, follows changes to plans and keys, and writes its usage to
// the ledger. It serves no pages and runs no billing, so keep one
// `headroom serve` on the same stores.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/gateway/local"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/migrations"
)

// Config says how to join a Headroom installation. Only the URLs are required.
type Config struct {
	// DatabaseURL and RedisURL name the stores that `headroom serve` uses.
	DatabaseURL, RedisURL string
	// RedisMode is "single" (the default), "sentinel" or "cluster".
	RedisMode string
	// RedisTimeout is how long a call waits for Redis before it is decided
	// without it. The default is 200 ms.
	RedisTimeout time.Duration
	// FailClosed refuses calls while Redis is down. By default the node then
	// enforces limits on its own, and marks its decisions as degraded.
	FailClosed bool
	// Observe lets every call through, and records those it would have refused.
	Observe bool
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Node is a [client.Checker] that decides in process. It is safe for concurrent
// use; a service needs only one.
type Node struct {
	checker  local.Checker
	reporter *status.Reporter
	// leave takes the node off the status page, and closes left when that is done.
	leave context.CancelFunc
	left  chan struct{}
}

// Open connects to the stores and returns once the node can decide. The context
// bounds only that. Open never changes the schema: it fails unless a
// `headroom serve` of the same version has migrated the database.
func Open(ctx context.Context, cfg Config) (*Node, error) {
	if cfg.DatabaseURL == "" || cfg.RedisURL == "" {
		return nil, errors.New("headroom: DatabaseURL and RedisURL are required; give those that `headroom serve` uses")
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	pool, err := postgres.Open(ctx, cfg.DatabaseURL)
	if err != nil {
		return nil, fmt.Errorf("headroom: %w", err)
	}
	enforcer, err := openEnforcer(ctx, pool, cfg)
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("headroom: %w", err)
	}
	n := &Node{checker: local.Checker{Enforcer: enforcer}, left: make(chan struct{}), reporter: status.NewReporter(pool, enforcer, status.Embedded, cfg.Logger)}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(n.left)
		n.reporter.Run(running)
		pool.Close()
	}()
	n.leave = stop
	return n, nil
}

func openEnforcer(ctx context.Context, pool *pgxpool.Pool, cfg Config) (*enforce.Enforcer, error) {
	if err := migrations.Check(ctx, pool); err != nil {
		return nil, err
	}
	return enforce.Open(ctx, enforce.Config{
		Pool:         pool,
		RedisURL:     cfg.RedisURL,
		RedisMode:    cfg.RedisMode,
		RedisTimeout: cfg.RedisTimeout,
		FailClosed:   cfg.FailClosed,
		Observe:      cfg.Observe,
		Logger:       cfg.Logger,
	})
}

// Check implements [client.Checker].
func (n *Node) Check(ctx context.Context, req client.Request) (client.Decision, error) {
	return n.checker.Check(ctx, req)
}

// Settle implements [client.Checker]. The hold may be any node's.
func (n *Node) Settle(ctx context.Context, holdID string, cost int64) error {
	return n.checker.Settle(ctx, holdID, cost)
}

// Collector returns the node's metrics, for the service's own registry.
func (n *Node) Collector() prometheus.Collector { return n.reporter.Collector() }

// Close writes the node's usage to the ledger, waiting until ctx ends at most,
// and disconnects. Call it once the last check and settlement have returned.
func (n *Node) Close(ctx context.Context) error {
	n.leave()
	err := n.checker.Enforcer.Close(ctx)
	select {
	case <-n.left:
	case <-ctx.Done():
	}
	return err
}
