package ui

import (
	"net"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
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

func (h *handler) portalLimits(c echo.Context, p portalAccount) (err error) {
	page := &views.PortalLimitsPage{Query: search(c), CheckURL: h.CheckURL, KeySources: h.KeySources}
	host := (&url.URL{Host: c.Request().Host}).Hostname()
	page.Local = host == "localhost" || net.ParseIP(host).IsLoopback()
	if page.Costs, err = h.Portal.Costs(c.Request().Context(), actor(c), &p.Account); err != nil {
		return err
	}
	found := page.Matching(page.Query)
	page.Matches = len(found)
	page.Found, page.Paging = numberedPage(c, found)
	for _, address := range []*string{&page.Paging.Previous, &page.Paging.Next} {
		if *address != "" {
			*address += "#costs"
		}
	}
	return h.show(c, views.PortalLimits(p.frame, page))
}

func (h *handler) portalKeys(c echo.Context, p portalAccount) error {
	standing, err := h.Billing.Standing(c.Request().Context(), actor(c), &p.Account)
	if err != nil {
		return err
	}
	list, err := h.keyList(c, standing)
	if err != nil {
		return err
	}
	if list.Obstacle, err = h.Keys.Obstacle(c.Request().Context(), actor(c), p.ID); err != nil {
		return err
	}
	return h.show(c, views.PortalKeys(p.frame, list))
}

// ownAccount is the account of a page behind inPortal, for one without the frame.
func ownAccount(c echo.Context) (accounts.Account, error) {
	account, guarded := c.Get(portalAccountKey).(accounts.Account)
	if !guarded {
		return account, errNotFound
	}
	return account, nil
}

// ownKey finds only a key of the portal's account, though its reader may have others.
func (h *handler) ownKey(c echo.Context) (ownedKey, error) {
	k, err := h.key(c)
	if fault.Is(err, fault.NotFound) || err == nil && k.account.Slug != c.Param("slug") {
		return ownedKey{}, errNotFound
	}
	return k, err
}
