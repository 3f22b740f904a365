package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/views"
)

// ownedGrant is a grant with its account.
type ownedGrant struct {
	grants.Status
	account accounts.Account
}

func (h *handler) grant(c echo.Context) (g ownedGrant, err error) {
	ctx := c.Request().Context()
	if g.Status, err = h.Grants.Get(ctx, actor(c), pathID(c)); err != nil {
		return g, err
	}
	g.account, err = h.Accounts.GetByID(ctx, actor(c), g.AccountID)
	return g, err
}

func (h *handler) grantRevokeForm(c echo.Context, g ownedGrant) error {
	names, err := h.keyNames(c.Request().Context(), g.Status)
	if err != nil {
		return err
	}
	return h.show(c, views.GrantRevoke(blank(), g.account, g.Status, names))
}

func (h *handler) grantRevoke(c echo.Context, g ownedGrant) error {
	if _, err := h.Grants.Revoke(c.Request().Context(), actor(c), g.ID); err != nil {
		return err
	}
	return done(c, views.AccountPath(g.account.Slug), "Revoked the grant.")
}
