package ui

import (
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/usage/series"
	"github.com/headroom/headroom/views"
)

// The sizes of the lists within an account's page.
const (
	grantsDrawn    = 50
	grantsPageSize = 10
)

func (h *handler) account(c echo.Context) (accounts.Account, error) {
	return h.Accounts.Get(c.Request().Context(), actor(c), c.Param("slug"))
}

func (h *handler) zone(account accounts.Account) *time.Location {
	return account.Calendar.Zone(h.Store.Now())
}

func (h *handler) overview(c echo.Context, account accounts.Account) (o views.Overview, err error) {
	ctx, actor := c.Request().Context(), actor(c)
	assessed, err := h.Insight.Assess(ctx, actor, account)
	if err != nil {
		return o, err
	}
	outlook := assessed[0]
	o.Standing, o.Concerns, o.Forecast, o.Zone = outlook.Standing, outlook.Concerns, outlook.Forecast, h.zone(account)
	if o.Terms, err = h.Accounts.Plan(ctx, actor, account.Slug); err != nil {
		return o, err
	}
	if o.ForecastAmount, err = outlook.ForecastAmount(); err != nil {
		return o, err
	}
	if o.Days, err = h.Series.Days(ctx, actor, &account, series.Range{At: o.Standing.PeriodStart}); err != nil {
		return o, err
	}
	if o.Drawn, err = h.Grants.List(ctx, actor, account.ID, 0, grantsDrawn); err != nil {
		return o, err
	}
	o.Grants, err = h.Grants.Current(ctx, actor, account.ID)
	return o, err
}

func appendID(ids []int64, id *int64) []int64 {
	if id == nil {
		return ids
	}
	return append(ids, *id)
}

func (h *handler) accountShow(c echo.Context, account accounts.Account) (err error) {
	var page views.AccountPage
	if page.Overview, err = h.overview(c, account); err != nil {
		return err
	}
	if page.Manager, err = h.managerName(c, account); err != nil {
		return err
	}
	if page.AccountGrants, err = h.accountGrants(c, account); err != nil {
		return err
	}
	if page.Scheduled, err = h.scheduledChanges(c, account); err != nil {
		return err
	}
	if page.HasKeys, err = h.hasKeys(c, account); err != nil {
		return err
	}
	page.Meters = h.meters(c, account, page.Standing.Plan)
	return h.show(c, views.Account(page))
}

func (h *handler) managerName(c echo.Context, account accounts.Account) (string, error) {
	names, err := h.Auth.Names(c.Request().Context(), actor(c), appendID(nil, account.ManagerID))
	return names[orZero(account.ManagerID)], err
}
