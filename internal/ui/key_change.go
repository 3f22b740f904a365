package ui

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/typed"
	"github.com/headroom/headroom/internal/usage/series"
	"github.com/headroom/headroom/views"
)

// ownedKey is a key with its account.
type ownedKey struct {
	keys.Key
	account accounts.Account
}

func (h *handler) key(c echo.Context) (k ownedKey, err error) {
	ctx := c.Request().Context()
	if k.Key, err = h.Keys.Get(ctx, actor(c), pathID(c)); err != nil {
		return k, err
	}
	k.account, err = h.Accounts.GetByID(ctx, actor(c), k.AccountID)
	return k, err
}

func (h *handler) expiryText(k ownedKey) string {
	if k.ExpiresAt == nil {
		return ""
	}
	return k.ExpiresAt.In(h.zone(k.account)).Format(typed.TimeLayout)
}

func (h *handler) keyEditForm(c echo.Context, k ownedKey) error {
	// Staff edit their own cap, under which the partner may have set a lower one.
	limit := k.Cap
	if actor(c).Can(access.ManageKeys) {
		limit = k.StaffCap
	}
	f := views.NewEditForm(url.Values{"name": {k.Name}, "cap": {optionalNumber(limit)}, "expires_at": {h.expiryText(k)}})
	return h.show(c, views.KeyEdit(f, k.account, k.Key))
}

func (h *handler) keyEdit(c echo.Context, k ownedKey) error {
	f := posted(c)
	given := h.keyInput(f, k.account)
	in := keys.Update{Name: ifChanged(f, "name", given.Name)}
	if f.changed("cap") {
		in.Cap = keys.Set(given.Cap)
	}
	// The input has no seconds, so an expiry that was not touched is kept as it is.
	if f.changed("expires_at") && f.text("expires_at") != h.expiryText(k) {
		in.ExpiresAt = keys.Set(given.ExpiresAt)
	}
	err := f.submit(c, func(ctx context.Context, actor access.Actor) error {
		_, err := h.Keys.Update(ctx, actor, k.ID, in)
		return err
	})
	if err != nil {
		return h.again(c, f, err, views.KeyEdit(f.Form, k.account, k.Key))
	}
	return done(c, views.KeysPathFor(actor(c), k.account.Slug), "Saved the key “"+given.Name+"”.")
}

func (h *handler) keyRotateForm(c echo.Context, k ownedKey) error {
	return h.show(c, views.KeyRotate(blankOnce(), k.account, k.Key))
}

func (h *handler) keyRotate(c echo.Context, k ownedKey) error {
	f := posted(c)
	in := keys.Rotation{GraceSeconds: f.whole("grace_seconds")}
	var issued keys.Issued
	err := h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) (err error) {
		issued, err = h.Keys.Rotate(ctx, actor, k.ID, in)
		return err
	})
	switch {
	case errors.Is(err, errRepeated):
		return done(c, views.KeysPathFor(actor(c), k.account.Slug), shownOnce)
	case err != nil:
		return h.again(c, f, err, views.KeyRotate(f.Form, k.account, k.Key))
	default:
		return h.show(c, views.KeySecret(k.account, issued, h.Store.Now().Add(time.Duration(in.GraceSeconds)*time.Second)))
	}
}

func (h *handler) keyRevokeForm(c echo.Context, k ownedKey) error {
	breakdown, err := h.Series.Breakdown(c.Request().Context(), actor(c), &k.account, series.Range{})
	if err != nil {
		return err
	}
	var calls int64
	for _, part := range breakdown.Keys {
		if part.ID == k.ID {
			calls = part.Requests
		}
	}
	return h.show(c, views.KeyRevoke(blank(), k.account, k.Key, calls))
}

func (h *handler) keyRevoke(c echo.Context, k ownedKey) error {
	if _, err := h.Keys.Revoke(c.Request().Context(), actor(c), k.ID); err != nil {
		return err
	}
	return done(c, views.KeysPathFor(actor(c), k.account.Slug), "Revoked the key “"+k.Name+"”.")
}
