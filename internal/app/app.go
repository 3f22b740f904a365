// Package app puts one Headroom node together from its settings, runs it, and
// stops it without losing usage. The files named command_ put together, from the
// same settings, only as much of a node as one of the operator's commands needs.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/pace"
)

// What each step of stopping may take. With two pools, the proxy's last second
// and the private stores' five, they stay under the 20 s that a node promises.
const (
	drainTimeout     = 6 * time.Second
	flushTimeout     = 5 * time.Second
	poolCloseTimeout = time.Second
	// The flush also gets what the drain leaves, to outlast the locks of a frozen node.
	flushedWithin = drainTimeout + time.Second + flushTimeout
)

// busyLag tells a node under load, which flushes every few seconds, from a quiet
// one, which flushes within 100 ms.
const busyLag = 300 * time.Millisecond

// Config is what a node is made from.
type Config struct {
	Settings
	// Out gets what the operator has to read once: the set-up link, or the ways
	// into the demo. Those are secrets, so Log never gets them.
	Out io.Writer
	Log io.Writer
	// Clock replaces Redis's time. It is for tests.
	Clock func() time.Time
}

// App is one node.
type App struct {
	// URL is where this machine reaches the pages and the management API.
	URL      string
	CheckURL string
	// ProxyURL is empty without a proxy.
	ProxyURL string
	Enforcer *enforce.Enforcer

	config  Config
	logger  *slog.Logger
	servers map[net.Listener]server
	jobs    []func(context.Context)
	// greeting goes to Config.Out once the node serves.
	greeting string
	closers  []func()
	closed   sync.Once
	flushErr error
	// stopping is when Run began to stop.
	stopping time.Time
}

// Open returns a node that has its ports, its stores and its policy, and needs
// only to be Run. Its errors say what to do. Ending ctx abandons the start, and
// has no effect later.
func Open(ctx context.Context, config Config) (*App, error) {
	if err := config.normalize(); err != nil {
		return nil, err
	}
	a := &App{
		config:  config,
		logger:  slog.New(slog.NewTextHandler(config.Log, &slog.HandlerOptions{Level: config.logLevel()})),
		servers: map[net.Listener]server{},
	}
	if err := a.open(ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Run serves until ctx ends or a listener fails. Then it stops accepting, lets
// the requests under way finish, and closes the node.
func (a *App) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	failures := make(chan error, len(a.servers))
	var running sync.WaitGroup
	for listener, server := range a.servers {
		running.Go(func() {
			if err := server.Serve(listener); ctx.Err() == nil {
				failures <- fmt.Errorf("stopped listening on %s: %w", listener.Addr(), cmp.Or(err, net.ErrClosed))
			}
		})
	}
	paced := pace.While(ctx, func() bool { return a.Enforcer.Health().LedgerLag > busyLag })
	for _, job := range a.jobs {
		running.Go(func() { job(paced) })
	}
	a.announce()

	var failure error
	select {
	case <-ctx.Done():
	case failure = <-failures:
		stop()
	}
	a.logger.Info("stopping")
	a.stopping = time.Now()
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	for listener, server := range a.servers {
		running.Go(func() {
			if err := server.Shutdown(drain); err != nil {
				a.logger.Warn("stopped before every request was answered", "address", listener.Addr(), "error", err)
			}
		})
	}
	running.Wait()
	return errors.Join(failure, a.Close())
}

func (a *App) announce() {
	addresses := []slog.Attr{slog.String("pages", a.URL), slog.String("enforcement", a.CheckURL)}
	if a.ProxyURL != "" {
		addresses = append(addresses, slog.String("proxy", a.ProxyURL))
	}
	a.logger.LogAttrs(context.Background(), slog.LevelInfo, "ready", addresses...)
	if _, err := io.WriteString(a.config.Out, a.greeting); err != nil {
		a.logger.Warn("cannot print how to sign in", "error", err)
	}
}

// Close writes the usage that is still in memory, and frees the ports and the
// stores. Run calls it; call it yourself only on a node that is not running.
func (a *App) Close() error {
	a.closed.Do(func() {
		for _, closer := range slices.Backward(a.closers) {
			closer()
		}
	})
	return a.flushErr
}

// onClose has Close call fn, before all that was registered earlier.
func (a *App) onClose(fn func()) { a.closers = append(a.closers, fn) }
