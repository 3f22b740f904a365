package ui

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/views"
)

// accountMatches is how many accounts are offered when a filter could mean several.
const accountMatches = 10

func (h *handler) monthEnd(c echo.Context) (err error) {
	ctx := c.Request().Context()
	var page views.MonthEndPage
	if page.MonthEnd, err = h.Statements.MonthEnd(ctx, actor(c), c.QueryParam("month")); err != nil {
		return err
	}
	if page.Exports, err = h.Exports.Progress(ctx, actor(c), page.Month); err != nil {
		return err
	}
	unfrozen, next, err := h.Statements.Unfrozen(ctx, actor(c), page.Month, c.QueryParam("after"), pageSize)
	if err != nil {
		return err
	}
	page.Unfrozen, page.Paging = unfrozen, cursorPaging(c, "after", next)
	return h.show(c, views.MonthEnd(page))
}

// chooseAccount reads a filter by account: a slug, or part of a name.
func (h *handler) chooseAccount(c echo.Context) (views.AccountChoice, error) {
	ctx, choice := c.Request().Context(), views.AccountChoice{Typed: strings.TrimSpace(c.QueryParam("account"))}
	if choice.Typed == "" {
		return choice, nil
	}
	account, err := h.Accounts.Get(ctx, actor(c), strings.ToLower(choice.Typed))
	if choice.Slug = account.Slug; !fault.Is(err, fault.NotFound) {
		return choice, err
	}
	matches, _, err := h.Accounts.List(ctx, actor(c), accounts.Filter{Search: choice.Typed, Archived: true, Limit: accountMatches})
	for _, match := range matches {
		choice.Matches = append(choice.Matches, views.AccountMatch{Account: match, Href: with(c, "account", match.Slug)})
	}
	if len(matches) == 1 {
		choice.Slug = matches[0].Slug
	}
	return choice, err
}

func (h *handler) statementList(c echo.Context) (err error) {
	var list views.StatementList
	if list.Account, err = h.chooseAccount(c); err != nil {
		return err
	}
	list.Filter = statements.Filter{
		Account: list.Account.Slug, Month: c.QueryParam("month"), Currency: c.QueryParam("currency"), Only: c.QueryParam("only"),
	}
	page, next, err := h.Statements.List(c.Request().Context(), actor(c), list.Filter, c.QueryParam("after"), pageSize)
	if err != nil {
		return err
	}
	if !list.Account.Open() {
		list.Statements, list.Paging = page, cursorPaging(c, "after", next)
	}
	return h.show(c, views.Statements(list))
}

func (h *handler) accountBills(c echo.Context, slug string) (bills views.AccountBills, err error) {
	ctx := c.Request().Context()
	page, next, err := h.Statements.List(ctx, actor(c), statements.Filter{Account: slug}, c.QueryParam("after"), pageSize)
	if err != nil {
		return bills, err
	}
	bills.Statements, bills.Paging = page, cursorPaging(c, "after", next)
	bills.Waiting, _, err = h.Statements.Adjustments(ctx, actor(c), statements.AdjustmentFilter{Account: slug, Waiting: true}, "", pageSize)
	return bills, err
}

func (h *handler) statementsTab(c echo.Context, t accountTab) error {
	bills, err := h.accountBills(c, t.Slug)
	if err != nil {
		return err
	}
	return h.show(c, views.AccountStatements(t.head, bills))
}

func (h *handler) portalStatements(c echo.Context, p portalAccount) error {
	bills, err := h.accountBills(c, p.Slug)
	if err != nil {
		return err
	}
	return h.show(c, views.PortalStatements(p.frame, bills))
}
