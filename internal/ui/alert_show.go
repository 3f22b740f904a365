package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/views"
)

const deliveryPageSize = 20

func (h *handler) portalAlertsTab(c echo.Context, p portalAccount) error {
	return of(h.alertsInPortal, func(c echo.Context, place views.AlertPlace) error {
		page, err := h.alertPage(c, place)
		if err != nil {
			return err
		}
		return h.show(c, views.PortalAlerts(p.frame, page))
	})(c)
}

func (h *handler) alertsTab(c echo.Context, t accountTab) error {
	page, err := h.alertPage(c, h.accountAlerts(c, t.Account))
	if err != nil {
		return err
	}
	return h.show(c, views.AccountAlerts(t.head, page))
}

func (h *handler) companyWebhooks(c echo.Context, place views.AlertPlace) error {
	page, err := h.alertPage(c, place)
	if err != nil {
		return err
	}
	return h.show(c, views.CompanyWebhooks(page))
}

func (h *handler) alertPage(c echo.Context, place views.AlertPlace) (views.AlertPage, error) {
	page, err := h.deliveryLog(c, place)
	if err != nil || place.Owner == alerts.Company {
		return page, err
	}
	if page.Thresholds, err = h.Alerts.Thresholds(c.Request().Context(), actor(c), place.Owner); err != nil {
		return page, err
	}
	page.Recipients, err = h.Alerts.Recipients(c.Request().Context(), actor(c), place.Owner)
	return page, err
}

// deliveryLog reads the webhooks too, since only what went to one that still exists can go again.
func (h *handler) deliveryLog(c echo.Context, place views.AlertPlace) (page views.AlertPage, err error) {
	ctx := c.Request().Context()
	page = views.AlertPage{AlertPlace: place, MailOn: h.Mail.On()}
	if page.Webhooks, err = h.Alerts.Webhooks(ctx, actor(c), place.Owner); err != nil {
		return page, err
	}
	if viewingAs(c) {
		for i := range page.Webhooks {
			page.Webhooks[i].Conceal()
		}
	}
	list, err := h.Alerts.Deliveries(ctx, actor(c), place.Owner, parseID(c.QueryParam("deliveries")), deliveryPageSize+1)
	page.Deliveries, page.Paging = idPage(c, "deliveries", list, deliveryPageSize, func(d alerts.Delivery) int64 { return d.ID })
	return page, err
}

// deliveryRows is the part of the page that refreshes itself.
func (h *handler) deliveryRows(c echo.Context, place views.AlertPlace) error {
	page, err := h.deliveryLog(c, place)
	if err != nil {
		return err
	}
	return h.show(c, views.DeliveryTable(page))
}

func (h *handler) redeliver(c echo.Context, place views.AlertPlace) error {
	d, err := h.Alerts.Redeliver(c.Request().Context(), actor(c), place.Owner, pathID(c))
	return onItsWay(c, place, d, err)
}

func (h *handler) mailTest(c echo.Context, place views.AlertPlace) error {
	d, err := h.Alerts.TestMail(c.Request().Context(), actor(c), place.Owner)
	return onItsWay(c, place, d, err)
}

func onItsWay(c echo.Context, place views.AlertPlace, d alerts.Delivery, err error) error {
	if err != nil {
		return err
	}
	return done(c, place.Path, "It is on its way to "+d.To+". See how it went under Deliveries.")
}
