package ui

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/views"
)

// portalStart leads a partner with one account straight to it, and staff back to theirs.
func (h *handler) portalStart(c echo.Context) error {
	if actor(c).Role != access.Partner {
		return c.Redirect(http.StatusSeeOther, "/accounts")
	}
	list, err := h.standings(c)
	if err != nil {
		return err
	}
	if len(list.Standings) == 1 && len(actor(c).Accounts) == 1 {
		return c.Redirect(http.StatusSeeOther, views.PortalPath(list.Standings[0].Account.Slug))
	}
	return h.show(c, views.PortalAccounts(list))
}

// portalOverview shows the overview as a whole page, or as its live part.
func (h *handler) portalOverview(view func(views.Portal, views.PortalOverviewPage) templ.Component) func(echo.Context, portalAccount) error {
	return func(c echo.Context, p portalAccount) (err error) {
		var page views.PortalOverviewPage
		if page.Overview, err = h.overview(c, p.Account); err != nil {
			return err
		}
		if page.KeyNames, err = h.keyNames(c.Request().Context(), page.Grants...); err != nil {
			return err
		}
		if page.HasKeys, err = h.hasKeys(c, p.Account); err != nil {
			return err
		}
		page.Meters = h.meters(c, p.Account, &page.Terms)
		if err := h.meterKey(c, p.ID, &page.Meters); err != nil {
			return err
		}
		return h.show(c, view(p.frame, page))
	}
}
