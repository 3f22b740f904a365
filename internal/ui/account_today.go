package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/views"
)

// today opens on the reader's own accounts, if they have any.
func (h *handler) today(c echo.Context) (err error) {
	ctx := c.Request().Context()
	page := views.TodayPage{Query: insight.Query{Kind: insight.Kind(c.QueryParam("kind")), Page: int(parseID(c.QueryParam("page")))}}
	if page.Manages, err = h.Insight.Manages(ctx, actor(c)); err != nil {
		return err
	}
	if whose := c.QueryParam("accounts"); whose == "mine" || whose != "all" && page.Manages {
		page.Query.ManagerID = actor(c).UserID
	}
	if page.Today, err = h.Insight.Today(ctx, actor(c), page.Query); err != nil {
		return err
	}
	return h.show(c, views.Today(page))
}
