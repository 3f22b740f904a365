package main

import (
	"context"
	"fmt"
	"os"

	"github.com/headroom/headroom/internal/app"
)

type saveBackup struct {
	File string `arg:"" help:"The file to write. It must not exist."`
	app.Storage
	app.Redis
}

func (b *saveBackup) Run(ctx context.Context) error {
	saved, err := app.Backup(ctx, b.Storage, b.Redis, b.File)
	if err == nil && saved.Warning != "" {
		fmt.Fprintln(os.Stderr, "headroom: warning:", oneLine(saved.Warning))
	}
	return say(saved.Advice, err)
}

type restoreBackup struct {
	File string `arg:"" help:"A file that backup wrote."`
	app.Storage
}

func (r *restoreBackup) Run(ctx context.Context) error {
	return say(app.Restore(ctx, r.Storage, r.File))
}

type resetSecretKey struct {
	app.Storage
	app.Secret
}

func (r *resetSecretKey) Run(ctx context.Context) error {
	return say(app.ResetSecretKey(ctx, r.Storage, r.Secret))
}
