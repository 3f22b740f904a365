// Package backup saves and restores Headroom's database with pg_dump and pg_restore.
//
// A backup is one file in pg_dump's custom format, from one snapshot of a
// database that may be in use. It holds neither the secret key nor anything of
// Redis, whose counters come back from the ledger.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/wholefile"
)

// skipIDs passes over the ids that were given out after the backup. Usage that
// still waits in Redis may name them, and must not land on new records.
const skipIDs = `SELECT setval(s, nextval(s) + 1000000000)
FROM unnest(ARRAY['accounts', 'keys', 'grants', 'endpoints', 'plan_prices']) t, pg_get_serial_sequence(t, 'id') s`

// Save writes the database at url to a new file that only its owner can read.
// The file appears whole or not at all.
func Save(ctx context.Context, url, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already: name a new file", path)
	}
	pool, err := postgres.Open(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	if ours, _, err := inspect(ctx, pool); err != nil {
		return err
	} else if !ours {
		return errors.New("the database has no Headroom tables: give this command the node's database URL or data folder")
	}
	return wholefile.Replace(path, func(w io.Writer) error { return run(ctx, pool, url, nil, w, "pg_dump", "--format=custom") })
}

// Restore fills the empty database at url from a backup, wholly or not at all.
func Restore(ctx context.Context, url string, file io.Reader) error {
	pool, err := postgres.Open(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	if _, tables, err := inspect(ctx, pool); err != nil {
		return err
	} else if tables > 0 {
		return errors.New("the database is not empty, so nothing was changed: restore into a new database or a new data folder")
	}
	// The user who restores owns everything, so the first one's roles need not exist.
	if err := run(ctx, pool, url, file, nil, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--no-comments"); err != nil {
		return err
	}
	if _, err := pool.Exec(ctx, skipIDs); err != nil {
		return fmt.Errorf("the backup is restored, but its ids were not moved on, so restore it again: %w", err)
	}
	// A dump has no statistics, and without them the first pages would be slow.
	if _, err := pool.Exec(ctx, "ANALYZE"); err != nil {
		return fmt.Errorf("the backup is restored, but could not be analysed: %w", err)
	}
	return nil
}

// inspect takes any schema version, so that a newer program can back up before it migrates.
func inspect(ctx context.Context, pool *pgxpool.Pool) (ours bool, tables int64, err error) {
	const query = `SELECT to_regclass('headroom_migrations') IS NOT NULL, count(*) FROM pg_catalog.pg_tables WHERE schemaname = current_schema()`
	if err := pool.QueryRow(ctx, query).Scan(&ours, &tables); err != nil {
		return false, 0, fmt.Errorf("list the database's tables: %w", err)
	}
	return ours, tables, nil
}
