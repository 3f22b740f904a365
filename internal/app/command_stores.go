package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/headroom/headroom/internal/app/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/localdb"
)

// whenAbsent is what a command does about a data folder that has no database.
type whenAbsent bool

const (
	createIt whenAbsent = true
	refuse   whenAbsent = false
)

var errNoDemo = errors.New("there is no demo here yet: run `headroom serve --demo` first")

// withDatabaseURL lends a command the operator's Postgres, or else the private
// one, whether or not a node is running.
func withDatabaseURL(ctx context.Context, storage Storage, absent whenAbsent, use func(url string) error) error {
	if url := strings.TrimSpace(storage.DatabaseURL); url != "" {
		return use(url)
	}
	if absent == refuse && errors.Is(localdb.CheckPostgres(storage.dataDir()), os.ErrNotExist) {
		if storage.Demo {
			return errNoDemo
		}
		return wrong("data-dir", "%s has no database: name the node's data folder, or set HEADROOM_DATABASE_URL", storage.dataDir())
	}
	dir, err := storage.makeDataDir()
	if err != nil {
		return err
	}
	url, release, err := localdb.BorrowPostgres(ctx, dir)
	if err != nil {
		return err
	}
	defer release()
	return use(url)
}

// withStore is withDatabaseURL for a command that needs this build's schema.
func withStore(ctx context.Context, storage Storage, absent whenAbsent, use func(*change.Store) error) error {
	if storage.Demo {
		absent = refuse
	}
	return withDatabaseURL(ctx, storage, absent, func(url string) error {
		pool, err := openDatabase(ctx, url, storage.Demo)
		if err != nil {
			return err
		}
		defer pool.Close()
		if filled, err := store.New(pool).InstallIsDemo(ctx); storage.Demo && !filled {
			return cmp.Or(err, errNoDemo)
		}
		return use(&change.Store{Pool: pool, Clock: time.Now})
	})
}

// withEnforcer makes a command a node of its own, on the operator's Redis or else the private one.
func withEnforcer(ctx context.Context, pool *pgxpool.Pool, storage Storage, redis Redis, use func(*enforce.Enforcer) error) error {
	if redis.RedisURL == "" {
		url, release, err := localdb.BorrowRedis(ctx, storage.dataDir())
		if errors.Is(err, os.ErrNotExist) {
			return wrong("redis-url", "must name the Redis that the nodes use, since none has run with a private one in %s", storage.dataDir())
		} else if err != nil {
			return err
		}
		defer release()
		redis.RedisURL = url
	}
	enforcer, err := enforce.Open(ctx, enforce.Config{
		Pool: pool, RedisURL: redis.RedisURL, RedisMode: redis.RedisMode, RedisTimeout: longestRedisTimeout, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return err
	}
	err = use(enforcer)
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	return errors.Join(err, enforcer.Close(closing))
}
