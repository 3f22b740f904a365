package main

import (
	"context"
	"os"

	"github.com/headroom/headroom/internal/app"
)

type serve struct{ app.Settings }

func (s *serve) Run(ctx context.Context) error {
	app.TuneGC()
	node, err := app.Open(ctx, app.Config{Settings: s.Settings, Out: os.Stdout, Log: os.Stderr})
	if err != nil && ctx.Err() != nil {
		return nil //nolint:nilerr // Being told to stop while starting is no failure.
	}
	if err != nil {
		return err
	}
	return node.Run(ctx)
}

type checkHealth struct{ app.Enforcement }

func (c *checkHealth) Run(ctx context.Context) error {
	return say("ready", app.CheckHealth(ctx, c.Enforcement))
}
