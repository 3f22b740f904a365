package ui

import (
	"context"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
	"github.com/headroom/headroom/views"
)

// The sizes of the lists within an account's page.
const (
	keysPageSize   = 50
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
	outlook, err := h.Insight.Outlook(ctx, actor, &account)
	if err != nil {
		return o, err
	}
	o.Standing, o.Forecast, o.Zone = outlook.Standing, outlook.Forecast, h.zone(account)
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

func (h *handler) keyList(c echo.Context, standing billing.Standing) (views.KeyList, error) {
	ctx, list := c.Request().Context(), views.KeyList{Standing: standing, Query: search(c)}
	found, err := h.Keys.Search(ctx, actor(c), standing.Account.ID, list.Query, parseID(c.QueryParam("keys")), keysPageSize+1)
	if err != nil {
		return list, err
	}
	list.Keys, list.Paging = idPage(c, "keys", found, keysPageSize, func(key keys.Key) int64 { return key.ID })
	list.LastUse, err = h.Series.LastUse(ctx, actor(c), list.Keys)
	return list, err
}

func (h *handler) hasKeys(c echo.Context, account accounts.Account) (bool, error) {
	first, err := h.Keys.List(c.Request().Context(), actor(c), account.ID, 0, 1)
	return len(first) > 0, err
}

// keyNames names the keys that grants are for. Whoever may read a grant may
// read its key.
func (h *handler) keyNames(ctx context.Context, list ...grants.Status) (map[int64]string, error) {
	var ids []int64
	for _, g := range list {
		ids = appendID(ids, g.KeyID)
	}
	return keys.Names(ctx, h.Store.DB(ctx), ids)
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

// scheduledChanges returns the plan changes that are still to come, soonest first.
func (h *handler) scheduledChanges(c echo.Context, account accounts.Account) ([]accounts.PlanChange, error) {
	changes, _, err := h.Accounts.PlanChanges(c.Request().Context(), actor(c), account.Slug, "", paging.MaxSize)
	now := h.Store.Now()
	changes = slices.DeleteFunc(changes, func(change accounts.PlanChange) bool { return !change.ScheduledAt(now) })
	slices.SortStableFunc(changes, func(a, b accounts.PlanChange) int { return a.EffectiveAt.Compare(b.EffectiveAt) })
	return changes, err
}
