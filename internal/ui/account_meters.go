package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/views"
)

// meters never fails, since the rest of the page is of use while Redis is down.
func (h *handler) meters(c echo.Context, account accounts.Account, plan *plans.Plan) views.Meters {
	live, err := h.Enforcer.AccountUsage(c.Request().Context(), actor(c), account.ID)
	if err != nil {
		return views.Meters{Problem: fault.From(err).Message}
	}
	return views.Meters{Usage: live, Plan: plan}
}

func (h *handler) metersShow(c echo.Context, account accounts.Account) error {
	plan, err := h.Accounts.Plan(c.Request().Context(), actor(c), account.Slug)
	if err != nil {
		return err
	}
	return h.show(c, views.LiveMeters(h.meters(c, account, &plan)))
}
