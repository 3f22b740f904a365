package ui

import (
	"context"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/views"
)

// alertFinder says whose alerts an address is about.
type alertFinder = func(echo.Context) (views.AlertPlace, error)

func (h *handler) routeAlerts(g guards) {
	const portal, console = "/portal/:slug/alerts", "/accounts/:slug/alerts"
	g.members.get(portal, of(h.portalAccount, h.portalAlertsTab))
	h.routeAccountAlerts(portal, h.alertsInPortal, g.members, g.members, g.owners)
	h.routeWebhooks(portal, h.alertsInPortal, h.alertsInPortal, g.owners)

	g.staff.get(console, of(h.accountTab, h.alertsTab))
	h.routeAccountAlerts(console, h.alertsInConsole, g.staff, g.managers, g.managers)
	h.routeWebhooks("", h.alertsOf(h.Alerts.WebhookOwner), h.alertsOf(h.Alerts.DeliveryOwner), g.managers)

	g.admins.get(views.CompanyWebhooksPath, of(companyAlerts, h.companyWebhooks))
	g.admins.get(views.CompanyWebhooksPath+"/log", of(companyAlerts, h.deliveryRows))
	g.admins.form(views.CompanyWebhooksPath+"/new", of(companyAlerts, h.webhookNewForm), of(companyAlerts, h.webhookCreate))
}

func (h *handler) routeAccountAlerts(base string, find alertFinder, readers, recipients, editors routes) {
	readers.get(base+"/log", of(find, h.deliveryRows))
	recipients.form(base+"/email", of(find, h.subscriptionForm), of(find, h.subscribe))
	recipients.post(base+"/email/test", of(find, h.mailTest))
	editors.form(base+"/thresholds", of(find, h.thresholdsForm), of(find, h.thresholdsSave))
	editors.form(base+"/new", of(find, h.webhookNewForm), of(find, h.webhookCreate))
}

func (h *handler) routeWebhooks(base string, ofWebhook, ofDelivery alertFinder, editors routes) {
	find := h.webhookIn(ofWebhook)
	editors.form(base+"/webhooks/:id/edit", of(find, h.webhookEditForm), of(find, h.webhookEdit))
	editors.form(base+"/webhooks/:id/rotate", of(find, h.webhookRotateForm), of(find, h.webhookRotate))
	editors.post(base+"/webhooks/:id/test", of(find, h.webhookTest))
	editors.form(base+"/webhooks/:id/unsubscribe", of(find, h.webhookRemoveForm), of(find, h.webhookRemove))
	editors.post(base+"/deliveries/:id/redeliver", of(ofDelivery, h.redeliver))
}

func (h *handler) alertsInPortal(c echo.Context) (views.AlertPlace, error) {
	account, err := ownAccount(c)
	if err != nil {
		return views.AlertPlace{}, err
	}
	place := h.accountAlerts(c, account)
	place.Path = views.PortalPath(account.Slug) + "/alerts"
	place.Items = place.Path
	return place, nil
}

func (h *handler) alertsInConsole(c echo.Context) (views.AlertPlace, error) {
	account, err := h.account(c)
	if err != nil {
		return views.AlertPlace{}, err
	}
	return h.accountAlerts(c, account), nil
}

func (h *handler) accountAlerts(c echo.Context, account accounts.Account) views.AlertPlace {
	return views.AlertPlace{
		Owner: account.ID, Path: views.AccountPath(account.Slug) + "/alerts", Zone: h.zone(account),
		Editable: actor(c).RequireOn(access.Represent, account.ID) == nil,
	}
}

func companyAlerts(echo.Context) (views.AlertPlace, error) {
	return views.AlertPlace{Owner: alerts.Company, Path: views.CompanyWebhooksPath, Zone: time.UTC, Editable: true}, nil
}

// alertsOf finds the place of the record whose id is in the address.
func (h *handler) alertsOf(ownerOf func(context.Context, access.Actor, int64) (int64, error)) alertFinder {
	return func(c echo.Context) (views.AlertPlace, error) {
		owner, err := ownerOf(c.Request().Context(), actor(c), pathID(c))
		if err != nil {
			return views.AlertPlace{}, err
		}
		if owner == alerts.Company {
			return companyAlerts(c)
		}
		account, err := h.Accounts.GetByID(c.Request().Context(), actor(c), owner)
		if err != nil {
			return views.AlertPlace{}, err
		}
		return h.accountAlerts(c, account), nil
	}
}
