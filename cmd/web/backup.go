package main

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/app"
)

type saveBackup struct {
	File string `arg:"" env:"-" help:"The file to write. It must not exist."`
	app.Storage
}

func (b *saveBackup) Run(ctx context.Context) error { return say(app.Backup(ctx, b.Storage, b.File)) }

type restoreBackup struct {
	File string `arg:"" env:"-" help:"A file that backup wrote."`
	app.Storage
}

func (r *restoreBackup) Run(ctx context.Context) error {
	return say(app.Restore(ctx, r.Storage, r.File))
}

// say prints a command's result, unless it failed.
func say(result string, err error) error {
	if err == nil {
		_, err = fmt.Println(result)
	}
	return err
}
