package ui

import (
	"context"
	"errors"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/views"
)

const shownOnce = "The form was sent twice, and made one secret. It can't be shown again: if you missed it, rotate the key."

func (h *handler) keyInput(f form, account accounts.Account) keys.Input {
	return keys.Input{Name: f.text("name"), Cap: f.optionalWhole("cap"), ExpiresAt: f.time("expires_at", h.zone(account))}
}

func (h *handler) keyNewForm(c echo.Context, account accounts.Account) error {
	return h.show(c, views.KeyNew(blankOnce(), account))
}

// keyIssue answers with the secret itself, which so is in no address or cookie.
func (h *handler) keyIssue(c echo.Context, account accounts.Account) error {
	f := posted(c)
	in := h.keyInput(f, account)
	var issued keys.Issued
	err := h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		issued, err = h.Keys.Create(ctx, actor, account.ID, in)
		return err
	})
	switch {
	case errors.Is(err, errRepeated):
		return done(c, views.KeysPathFor(actor(c), account.Slug), shownOnce)
	case err != nil:
		return h.again(c, f, err, views.KeyNew(f.Form, account))
	default:
		return h.show(c, views.KeySecret(account, issued, time.Time{}))
	}
}

func (h *handler) keyAdoptForm(c echo.Context, account accounts.Account) error {
	return h.show(c, views.KeyAdopt(blank(), account))
}

func (h *handler) keyAdopt(c echo.Context, account accounts.Account) error {
	f := posted(c)
	in := h.keyInput(f, account)
	if in.Secret, in.SHA256 = f.optionalText("secret"), f.optionalText("sha256"); in.Secret == nil && in.SHA256 == nil {
		f.Reject("secret", "or its SHA-256 is required")
	}
	err := f.submit(c, func(ctx context.Context, actor access.Actor) error {
		_, err := h.Keys.Create(ctx, actor, account.ID, in)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.KeyAdopt(f.Form, account))
	}
	return done(c, views.KeysPathFor(actor(c), account.Slug), "Adopted the key “"+in.Name+"”. It works from now on.")
}
