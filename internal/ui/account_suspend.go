package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/views"
)

func (h *handler) suspendForm(c echo.Context, account accounts.Account) error {
	return h.show(c, views.Suspend(blank(), account))
}

func (h *handler) resumeForm(c echo.Context, account accounts.Account) error {
	return h.show(c, views.Resume(blank(), account))
}

func (h *handler) suspend(c echo.Context, account accounts.Account) error {
	return h.setSuspended(c, account, true, "Suspended "+account.Name+".")
}

func (h *handler) resume(c echo.Context, account accounts.Account) error {
	return h.setSuspended(c, account, false, "Resumed "+account.Name+".")
}

func (h *handler) setSuspended(c echo.Context, account accounts.Account, suspended bool, notice string) error {
	if _, err := h.Accounts.Put(c.Request().Context(), actor(c), account.Slug, accounts.Input{Suspended: &suspended}); err != nil {
		return err
	}
	return done(c, views.AccountPath(account.Slug), notice)
}
