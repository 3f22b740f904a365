package app

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/headroom/headroom/internal/backup"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/migrations"
)

// catchUpTimeout keeps a Redis in trouble from holding up a backup for good.
const catchUpTimeout = 5 * time.Minute

// Saved is what the operator has to know of a new backup.
type Saved struct {
	Advice string
	// Warning is empty unless the backup may lack usage.
	Warning string
}

// Backup writes the usage that waits in Redis to the ledger, and then the
// database to a new file. A Redis that fails is no reason to go without a backup.
func Backup(ctx context.Context, storage Storage, redis Redis, path string) (saved Saved, err error) {
	if err := redis.normalize(); err != nil {
		return saved, err
	}
	saved.Advice = "Saved " + path + ". It does not hold the secret key, without which no node starts on it: " +
		"keep a copy of HEADROOM_SECRET_KEY or, if that is unset, of " + storage.secretKeyPath() + "."
	err = withDatabaseURL(ctx, storage, refuse, func(url string) error {
		if err := catchUp(ctx, url, storage, redis); err != nil {
			saved.Warning = "the backup lacks any usage that still waits in Redis: " + err.Error()
		}
		return backup.Save(ctx, url, path)
	})
	return saved, err
}

// catchUp never migrates, so that a newer program can back up before it does.
func catchUp(ctx context.Context, databaseURL string, storage Storage, redis Redis) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	pool, err := postgres.Open(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := migrations.Check(ctx, pool); err != nil {
		return err
	}
	return withEnforcer(ctx, pool, storage, redis, func(enforcer *enforce.Enforcer) error { return enforcer.CatchUp(ctx) })
}

// Restore fills an empty database or data folder from a backup. It returns what
// the operator has to know of the secret key.
func Restore(ctx context.Context, storage Storage, path string) (advice string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the backup: %w", err)
	}
	defer file.Close()
	if err := withDatabaseURL(ctx, storage, createIt, func(url string) error { return backup.Restore(ctx, url, file) }); err != nil {
		return "", err
	}
	return "Restored " + path + ". Nodes need the secret key that it was made under: " +
		"set HEADROOM_SECRET_KEY, or copy the key's file to " + storage.secretKeyPath() + ".", nil
}
