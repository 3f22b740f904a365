package ui

import (
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/audit"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage/series"
	"github.com/headroom/headroom/views"
)

// accountTab is an account with the heading that its tabs share.
type accountTab struct {
	accounts.Account
	head views.AccountHead
}

func (h *handler) accountTab(c echo.Context) (t accountTab, err error) {
	if t.Account, err = h.account(c); err != nil {
		return t, err
	}
	assessed, err := h.Insight.Assess(c.Request().Context(), actor(c), t.Account)
	if err != nil {
		return t, err
	}
	t.head.Standing, t.head.Concerns = assessed[0].Standing, assessed[0].Concerns
	t.head.Manager, err = h.managerName(c, t.Account)
	return t, err
}

func (h *handler) usageTab(c echo.Context, t accountTab) (err error) {
	ctx, at := c.Request().Context(), h.Store.Now()
	if text := c.QueryParam("at"); text != "" {
		if at, err = time.Parse(time.RFC3339, text); err != nil {
			return fault.On(fault.Invalid, "at", "must be an RFC 3339 time")
		}
	}
	var page views.UsagePage
	if page.Usage, err = h.Billing.Usage(ctx, actor(c), &t.Account, at); err != nil {
		return err
	}
	if page.Breakdown, err = h.Series.Breakdown(ctx, actor(c), &t.Account, series.Range{At: at}); err != nil {
		return err
	}
	return h.show(c, views.AccountUsage(t.head, page))
}

func (h *handler) keysTab(c echo.Context, t accountTab) error {
	list, err := h.keyList(c, t.head.Standing)
	if err != nil {
		return err
	}
	return h.show(c, views.AccountKeys(t.head, list))
}

func (h *handler) memberList(c echo.Context, accountID int64) ([]auth.Member, views.Paging, error) {
	members, err := h.Auth.Members(c.Request().Context(), actor(c), accountID, parseID(c.QueryParam("members")), pageSize+1)
	members, paging := idPage(c, "members", members, pageSize, func(m auth.Member) int64 { return m.ID })
	return members, paging, err
}

func (h *handler) membersTab(c echo.Context, t accountTab) error {
	members, paging, err := h.memberList(c, t.ID)
	if err != nil {
		return err
	}
	return h.show(c, views.AccountMembers(t.head, members, paging))
}

func (h *handler) whatIfTab(c echo.Context, t accountTab) error {
	whatIf, err := h.Insight.WhatIf(c.Request().Context(), actor(c), &t.Account)
	if err != nil {
		return err
	}
	return h.show(c, views.AccountWhatIf(t.head, whatIf))
}

func (h *handler) timelineTab(c echo.Context, t accountTab) error {
	entries, err := h.Audit.Timeline(c.Request().Context(), actor(c), t.ID, parseID(c.QueryParam("timeline")), pageSize+1)
	if err != nil {
		return err
	}
	entries, paging := idPage(c, "timeline", entries, pageSize, func(e audit.Entry) int64 { return e.ID })
	return h.show(c, views.AccountTimeline(t.head, entries, paging))
}
