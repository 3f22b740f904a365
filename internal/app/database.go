package app

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/migrations"
)

// openDatabase returns a pool on a migrated database. For the demo, it refuses
// one with other data before it changes anything.
func openDatabase(ctx context.Context, url string, forDemo bool) (*pgxpool.Pool, error) {
	pool, err := postgres.Open(ctx, url)
	if err != nil {
		return nil, wrong("database-url", "%w", err)
	}
	if forDemo {
		if err := demo.Admit(ctx, pool); err != nil {
			pool.Close()
			return nil, err
		}
	}
	if err := migrations.Up(ctx, pool, queue.Migrate); err != nil {
		pool.Close()
		return nil, wrong("database-url", "%w: name a database of Headroom's own, and a user who may create tables in it", err)
	}
	if err := migrations.Check(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}
