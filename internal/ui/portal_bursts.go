package ui

import (
	"context"
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/views"
)

func (h *handler) burstsPage(c echo.Context, p portalAccount) (page views.PortalBurstsPage, err error) {
	ctx := c.Request().Context()
	if page.Offered, err = h.Grants.Offered(ctx, actor(c), p.ID); err != nil {
		return page, err
	}
	if page.Currency, err = grants.Currency(ctx, h.Store.DB(ctx), p.ID); err != nil {
		return page, err
	}
	asked, err := h.Grants.Asked(ctx, actor(c), p.ID, parseID(c.QueryParam("requests")), grantsPageSize+1)
	page.Requests, page.Paging = idPage(c, "requests", asked, grantsPageSize, func(r grants.Request) int64 { return r.ID })
	return page, err
}

func (h *handler) burstsShow(c echo.Context, p portalAccount) error {
	page, err := h.burstsPage(c, p)
	if err != nil {
		return err
	}
	return h.show(c, views.PortalBursts(p.frame, blankOnce(), page))
}

func (h *handler) burstsAgain(c echo.Context, p portalAccount, f form, failure error) error {
	page, err := h.burstsPage(c, p)
	if err != nil {
		return err
	}
	return h.again(c, f, failure, views.PortalBursts(p.frame, f.Form, page))
}

func (h *handler) burstAsk(c echo.Context, p portalAccount) error {
	f := posted(c)
	// A browser sends nothing for radio buttons of which none is chosen.
	f.Values.Set("tier", f.text("tier"))
	in := grants.Wish{Tier: f.text("tier"), Reason: f.text("reason"), StartsAt: f.time("starts_at", p.frame.Zone), EndsAt: f.time("ends_at", p.frame.Zone)}
	err := h.submitOnce(c, f, func(ctx context.Context, actor access.Actor) error {
		_, err := h.Grants.Ask(ctx, actor, p.ID, in)
		return err
	})
	if err != nil && !errors.Is(err, errRepeated) {
		return h.burstsAgain(c, p, f, err)
	}
	return done(c, p.frame.Path("/bursts"), "Sent to your account manager. It gives nothing until it is approved, and the answer appears on this page.")
}

func (h *handler) burstWithdraw(c echo.Context, p portalAccount) error {
	if _, err := h.Grants.TakeBack(c.Request().Context(), actor(c), p.ID, pathID(c)); err != nil {
		return h.burstsAgain(c, p, form{blankOnce()}, err)
	}
	return done(c, p.frame.Path("/bursts"), "Withdrew the request.")
}
