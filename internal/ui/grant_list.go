package ui

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/views"
)

// accountGrants returns an account's requests and grants as staff see them.
func (h *handler) accountGrants(c echo.Context, account accounts.Account) (views.AccountGrants, error) {
	all, err := h.currentGrants(c, account)
	if err != nil {
		return all, err
	}
	list, err := h.Grants.List(c.Request().Context(), actor(c), account.ID, parseID(c.QueryParam("grants")), len(all.Current)+grantsPageSize+1)
	if err != nil {
		return all, err
	}
	list = slices.DeleteFunc(list, func(g grants.Status) bool { return g.State == grants.Live || g.State == grants.Scheduled })
	all.Past, all.PastPaging = idPage(c, "grants", list, grantsPageSize, func(g grants.Status) int64 { return g.ID })
	err = h.nameGrants(c, &all)
	return all, err
}

// currentGrants returns what is waiting, live or coming, without names.
func (h *handler) currentGrants(c echo.Context, account accounts.Account) (all views.AccountGrants, err error) {
	ctx := c.Request().Context()
	all.Account, all.Zone = account, h.zone(account)
	if all.Waiting, err = h.Grants.Requests(ctx, actor(c), grants.RequestFilter{AccountID: account.ID, Waiting: new(true), Limit: grants.MaxWaiting}); err != nil {
		return all, err
	}
	if all.Current, err = h.Grants.Current(ctx, actor(c), account.ID); err != nil {
		return all, err
	}
	all.Currency, err = grants.Currency(ctx, h.Store.DB(ctx), account.ID)
	return all, err
}

func (h *handler) nameGrants(c echo.Context, all *views.AccountGrants) (err error) {
	ctx, list := c.Request().Context(), slices.Concat(all.Current, all.Past)
	if all.Keys, err = h.keyNames(ctx, list...); err != nil {
		return err
	}
	people := peopleOf(all.Waiting...)
	for _, g := range list {
		people = appendID(people, g.AuthorID)
	}
	all.People, err = h.Auth.Names(ctx, actor(c), people)
	return err
}

func peopleOf(requests ...grants.Request) (ids []int64) {
	for _, r := range requests {
		ids = appendID(appendID(ids, r.AuthorID), r.AnsweredBy)
	}
	return ids
}
