package ui

import (
	"context"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
	"github.com/headroom/headroom/views"
)

// The sizes of the lists within an account's page.
const (
	keysPageSize   = 20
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
	o.Zone = h.zone(account)
	if o.Standing, err = h.Billing.Standing(ctx, actor, &account); err != nil {
		return o, err
	}
	if o.Terms, err = h.Accounts.Plan(ctx, actor, account.Slug); err != nil {
		return o, err
	}
	if o.Days, err = h.Series.Days(ctx, actor, &account, series.Range{At: o.Standing.PeriodStart}); err != nil {
		return o, err
	}
	if o.Keys, err = h.Keys.List(ctx, actor, account.ID, parseID(c.QueryParam("keys")), keysPageSize+1); err != nil {
		return o, err
	}
	o.Keys, o.KeysPaging = idPage(c, "keys", o.Keys, keysPageSize, func(key keys.Key) int64 { return key.ID })
	o.Grants, err = h.Grants.Current(ctx, actor, account.ID)
	return o, err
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

func (h *handler) dashboardShow(c echo.Context, account accounts.Account) error {
	o, err := h.overview(c, account)
	if err != nil {
		return err
	}
	if o.KeyNames, err = h.keyNames(c.Request().Context(), o.Grants...); err != nil {
		return err
	}
	return h.show(c, views.Dashboard(o))
}

func (h *handler) accountShow(c echo.Context, account accounts.Account) (err error) {
	var page views.AccountPage
	if page.Overview, err = h.overview(c, account); err != nil {
		return err
	}
	if err := h.addGrantHistory(c, account, &page); err != nil {
		return err
	}
	if page.Scheduled, err = h.scheduledChanges(c, account); err != nil {
		return err
	}
	if actor(c).Can(access.ManageAccounts) && !account.Archived {
		form, err := h.grantForm(c, account, blankOnce())
		if err != nil {
			return err
		}
		page.GrantForm = &form
	}
	return h.show(c, views.Account(page))
}

// addGrantHistory adds the grants that are over, and the names that all grants need.
func (h *handler) addGrantHistory(c echo.Context, account accounts.Account, page *views.AccountPage) error {
	ctx := c.Request().Context()
	list, err := h.Grants.List(ctx, actor(c), account.ID, parseID(c.QueryParam("grants")), len(page.Grants)+grantsPageSize+1)
	if err != nil {
		return err
	}
	list = slices.DeleteFunc(list, func(g grants.Status) bool { return g.State == grants.Live || g.State == grants.Scheduled })
	page.PastGrants, page.PastGrantsPaging = idPage(c, "grants", list, grantsPageSize, func(g grants.Status) int64 { return g.ID })

	all := slices.Concat(page.Grants, page.PastGrants)
	if page.KeyNames, err = h.keyNames(ctx, all...); err != nil {
		return err
	}
	people := appendID(nil, account.ManagerID)
	for _, g := range all {
		people = appendID(people, g.AuthorID)
	}
	page.People, err = h.Auth.Names(ctx, actor(c), people)
	return err
}

// scheduledChanges returns the plan changes that are still to come, soonest first.
func (h *handler) scheduledChanges(c echo.Context, account accounts.Account) ([]accounts.PlanChange, error) {
	changes, _, err := h.Accounts.PlanChanges(c.Request().Context(), actor(c), account.Slug, "", plans.MaxPageSize)
	now := h.Store.Now()
	changes = slices.DeleteFunc(changes, func(change accounts.PlanChange) bool { return !change.ScheduledAt(now) })
	slices.SortStableFunc(changes, func(a, b accounts.PlanChange) int { return a.EffectiveAt.Compare(b.EffectiveAt) })
	return changes, err
}
