package ui

import (
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/views"
)

func (h *handler) closeForm(c echo.Context, account accounts.Account) error {
	return h.show(c, views.AccountClose(blank(), account))
}

func (h *handler) accountClose(c echo.Context, account accounts.Account) error {
	f, now := posted(c), h.Store.Now()
	var end time.Time
	switch when, at := chosenTime(f, "ends_at", h.zone(account)); {
	case at != nil:
		end = *at
	case when == accounts.EffectiveNow:
		end = now
	case when == accounts.EffectiveNextPeriod:
		end = account.Calendar.At(now).End
	case !f.Failed():
		f.Reject("when", "is required")
	}
	if err := h.putAccount(c, f, account.Slug, accounts.Input{EndsAt: &end}); err != nil {
		return h.again(c, f, err, views.AccountClose(f.Form, account))
	}
	return done(c, views.AccountPath(account.Slug), account.Name+" is closed from "+views.When(end, h.zone(account))+".")
}

func (h *handler) accountReopen(c echo.Context, account accounts.Account) error {
	if err := h.putAccount(c, posted(c), account.Slug, accounts.Input{ClearEndsAt: true}); err != nil {
		return err
	}
	return done(c, views.AccountPath(account.Slug), account.Name+" is open, with no end.")
}

func (h *handler) archiveForm(c echo.Context, account accounts.Account) error {
	return h.show(c, views.AccountArchive(blank(), account))
}

func (h *handler) accountArchive(c echo.Context, account accounts.Account) error {
	if !account.ClosedAt(h.Store.Now()) {
		return done(c, views.AccountPath(account.Slug)+"/close", "Only a closed account can be archived.")
	}
	if _, err := h.Accounts.Archive(c.Request().Context(), actor(c), account.Slug); err != nil {
		return err
	}
	return done(c, "/accounts", "Archived "+account.Name+".")
}
