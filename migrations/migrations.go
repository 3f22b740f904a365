// Package migrations holds the database schema and brings a database up to it.
package migrations

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed *.sql
var files embed.FS

const (
	table     = "headroom_migrations"
	lockID    = 0x68656164726f6f6d // "headroom"
	lockRetry = 50 * time.Millisecond
)

// Step migrates tables that a library owns. It is passed in, so that a program
// which only checks the schema does not link that library. It must connect by
// itself, since the lock may hold the pool's only connection.
type Step func(context.Context, *pgxpool.Pool) error

// Up takes the steps, and then applies the migrations that the database lacks.
// Any number of nodes may call it at once.
//
// The lock belongs to a transaction, so it holds behind a pooler such as
// PgBouncer and ends with a killed node. Goose's session lock does not do the
// first, nor its table lock the second. A waiting node holds no connection of
// the pooler's, which the migrating node might need.
func Up(ctx context.Context, pool *pgxpool.Pool, steps ...Step) error {
	for {
		var locked bool
		err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0"); err != nil {
				return err
			}
			err := tx.QueryRow(ctx, "SELECT pg_try_advisory_xact_lock($1)", int64(lockID)).Scan(&locked)
			if err != nil || !locked {
				return err
			}
			for _, step := range steps {
				if err := step(ctx, pool); err != nil {
					return err
				}
			}
			return apply(ctx, pool.Config().ConnConfig)
		})
		if err != nil {
			return fmt.Errorf("migrate the database: %w", err)
		}
		if locked {
			return nil
		}
		time.Sleep(lockRetry)
	}
}

func apply(ctx context.Context, config *pgx.ConnConfig) error {
	db := stdlib.OpenDB(*config)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		// A service that embeds Headroom may register migrations of its own.
		goose.WithDisableGlobalRegistry(true), goose.WithTableName(table))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// Check returns an error that says what to do unless the database has exactly
// the schema of this build. It changes nothing.
func Check(ctx context.Context, pool *pgxpool.Pool) error {
	entries, err := files.ReadDir(".")
	if err != nil {
		return err
	}
	known, err := goose.NumericComponent(entries[len(entries)-1].Name())
	if err != nil {
		return err
	}
	const undefinedTable = "42P01"
	var applied int64
	err = pool.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM "+table).Scan(&applied)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return errors.New("the database has no Headroom tables: run `headroom serve` against it once")
	}
	switch {
	case err != nil:
		return fmt.Errorf("read the schema's version: %w", err)
	case applied < known:
		return fmt.Errorf("the database has schema %d, older than this build's %d: run this version's `headroom serve` against it once", applied, known)
	case applied > known:
		return fmt.Errorf("the database has schema %d, newer than this build's %d: upgrade Headroom here", applied, known)
	}
	return nil
}
