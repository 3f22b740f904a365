package main

import (
	"context"

	"github.com/headroom/headroom/internal/app"
)

type createToken struct {
	Name string `env:"-" required:"" help:"What the token is for."`
	Role string `env:"-" required:"" help:"admin, manager, billing, viewer or service."`
	app.Storage
}

func (c *createToken) Run(ctx context.Context) error {
	return say(app.CreateToken(ctx, c.Storage, c.Name, c.Role))
}

type recoverAdmin struct {
	Email string `env:"-" required:"" help:"The email of the person to let back in."`
	app.Storage
	app.Pages
}

func (r *recoverAdmin) Run(ctx context.Context) error {
	return say(app.RecoverAdmin(ctx, r.Storage, r.URL(), r.Email))
}
