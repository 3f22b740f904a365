package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/views"
)

// standings reads the page that the address asks for, of the accounts that the
// actor may see.
func (h *handler) standings(c echo.Context) (views.AccountList, error) {
	ctx := c.Request().Context()
	page, next, err := h.Accounts.List(ctx, actor(c), accounts.Filter{Search: search(c), After: c.QueryParam("after"), Limit: pageSize})
	if err != nil {
		return views.AccountList{}, err
	}
	standings, err := h.Insight.Assess(ctx, actor(c), page...)
	return views.AccountList{Standings: standings, Query: search(c), Paging: cursorPaging(c, "after", next)}, err
}

func (h *handler) accountList(c echo.Context) error {
	list, err := h.standings(c)
	if err != nil {
		return err
	}
	return h.show(c, views.Accounts(list))
}
