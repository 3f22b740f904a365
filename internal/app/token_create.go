package app

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/localdb"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/migrations"
)

// CreateToken returns the secret of a new API token, whether or not a node is running.
func CreateToken(ctx context.Context, storage Storage, name, role string) (string, error) {
	url := strings.TrimSpace(storage.DatabaseURL)
	if url == "" {
		dir, err := storage.makeDataDir()
		if err != nil {
			return "", err
		}
		var release func()
		if url, release, err = localdb.BorrowPostgres(ctx, dir); err != nil {
			return "", err
		}
		defer release()
	}
	pool, err := openDatabase(ctx, url)
	if err != nil {
		return "", err
	}
	defer pool.Close()
	_, secret, err := auth.New(&change.Store{Pool: pool, Clock: time.Now}).CreateToken(ctx, access.System(),
		auth.NewToken{Name: name, Role: access.Role(strings.ToLower(strings.TrimSpace(role)))})
	return secret, err
}

// openDatabase returns a pool on a migrated database.
func openDatabase(ctx context.Context, url string) (*pgxpool.Pool, error) {
	pool, err := postgres.Open(ctx, url)
	if err != nil {
		return nil, wrong("database-url", "%w", err)
	}
	if err := migrations.Up(ctx, pool); err != nil {
		pool.Close()
		return nil, wrong("database-url", "%w: name a database of Headroom's own, and a user who may create tables in it", err)
	}
	if err := migrations.Check(ctx, pool); err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
}
