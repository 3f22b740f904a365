package policy

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce/outage"
)

const (
	pollEvery     = time.Second
	updateTimeout = time.Minute
	// pingEvery is how long the listening connection may be silent before it is tested.
	pingEvery = 10 * time.Second
)

// Follow keeps the cache up to date until ctx ends.
func (c *Cache) Follow(ctx context.Context) {
	hints := make(chan struct{}, 1)
	var listener sync.WaitGroup
	defer listener.Wait()
	listener.Go(func() {
		for ctx.Err() == nil {
			c.log.Debug("not listening for policy changes", "error", c.listen(ctx, hints))
			select {
			case <-ctx.Done():
			case <-time.After(pollEvery / 5):
			}
		}
	})

	trouble := outage.New(c.log, "reading policy from Postgres")
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-hints:
		case <-poll.C:
		}
		syncCtx, cancel := context.WithTimeout(ctx, updateTimeout)
		trouble.Report(c.Sync(syncCtx))
		cancel()
	}
}

// listen passes on notifications until its connection fails.
func (c *Cache) listen(ctx context.Context, hints chan<- struct{}) error {
	openCtx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(openCtx, c.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(openCtx) }()
	if _, err := conn.Exec(openCtx, "LISTEN "+change.Channel); err != nil {
		return err
	}
	for {
		// The first hint covers what changed while nobody listened.
		select {
		case hints <- struct{}{}:
		default:
		}
		if err := awaitNotification(ctx, conn); err != nil {
			return err
		}
	}
}

func awaitNotification(ctx context.Context, conn *pgx.Conn) error {
	waitCtx, cancel := context.WithTimeout(ctx, pingEvery)
	defer cancel()
	_, err := conn.WaitForNotification(waitCtx)
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	pingCtx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	return conn.Ping(pingCtx)
}
