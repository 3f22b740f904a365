package app

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/headroom/headroom/internal/backup"
	"github.com/headroom/headroom/internal/localdb"
)

// Backup writes the database to a new file, whether or not a node is running.
// It returns what the operator has to know of the secret key.
func Backup(ctx context.Context, storage Storage, path string) (advice string, err error) {
	if err := withDatabaseURL(ctx, storage, func(url string) error { return backup.Save(ctx, url, path) }); err != nil {
		return "", err
	}
	return "Saved " + path + ". It does not hold the secret key, without which no node starts on it: " +
		"keep a copy of HEADROOM_SECRET_KEY or, if that is unset, of " + filepath.Join(storage.dataDir(), secretKeyFile) + ".", nil
}

// Restore fills an empty database or data folder from a backup. It returns what
// the operator has to know of the secret key.
func Restore(ctx context.Context, storage Storage, path string) (advice string, err error) {
	if err := withDatabaseURL(ctx, storage, func(url string) error { return backup.Restore(ctx, url, path) }); err != nil {
		return "", err
	}
	return "Restored " + path + ". Nodes need the secret key that it was made under: " +
		"set HEADROOM_SECRET_KEY, or copy the key's file to " + filepath.Join(storage.dataDir(), secretKeyFile) + ".", nil
}

// withDatabaseURL lends a command the operator's Postgres, or else the private one.
func withDatabaseURL(ctx context.Context, storage Storage, use func(url string) error) error {
	if url := strings.TrimSpace(storage.DatabaseURL); url != "" {
		return use(url)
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
