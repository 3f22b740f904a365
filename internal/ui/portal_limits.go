package ui

import (
	"net"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/views"
)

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
