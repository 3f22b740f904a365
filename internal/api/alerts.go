package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/alerts"
)

func (s *server) routeAlerts() {
	route(s, operation{
		id: "alerts.thresholds", method: http.MethodGet, path: "/accounts/{slug}/alert-thresholds", needs: access.Read,
		summary: "Read the percentages of the allowance that raise an alert",
	}, inAccount(s, func(ctx context.Context, actor access.Actor, a *accounts.Account, _ *BySlug) (alerts.Thresholds, error) {
		return s.Alerts.Thresholds(ctx, actor, a.ID)
	}))
	route(s, operation{
		id: "alerts.set-thresholds", method: http.MethodPatch, path: "/accounts/{slug}/alert-thresholds", needs: access.Represent,
		summary: "Replace the percentages of the allowance that raise an alert",
	}, inAccount(s, func(ctx context.Context, actor access.Actor, a *accounts.Account, in *withSlug[alerts.Thresholds]) (alerts.Thresholds, error) {
		return s.Alerts.SetThresholds(ctx, actor, a.ID, in.Body)
	}))
	route(s, operation{
		id: "alerts.recipients", method: http.MethodGet, path: "/accounts/{slug}/alert-recipients", needs: access.Read,
		summary: "List an account's members and manager, with the emails that each gets",
	}, inAccount(s, func(ctx context.Context, actor access.Actor, a *accounts.Account, _ *BySlug) (list[alerts.Recipient], error) {
		people, err := s.Alerts.Recipients(ctx, actor, a.ID)
		return newList(people, ""), err
	}))
	route(s, operation{
		id: "alerts.subscribe", method: http.MethodPatch, path: "/accounts/{slug}/alert-recipients/{id}", needs: access.Represent,
		summary: "Choose the emails that one person gets about an account",
	}, inAccount(s, func(ctx context.Context, actor access.Actor, a *accounts.Account, in *withSlugAndID[alerts.Subscription]) (alerts.Recipient, error) {
		return s.Alerts.Subscribe(ctx, actor, a.ID, in.id, in.Body)
	}))
	route(s, operation{
		id: "deliveries.list", method: http.MethodGet, path: "/accounts/{slug}/deliveries", needs: access.Read,
		summary: "List the deliveries of an account's emails and webhooks, newest first",
	}, inAccount(s, func(ctx context.Context, actor access.Actor, a *accounts.Account, in *accountPaging) (list[alerts.Delivery], error) {
		return s.listDeliveries(ctx, actor, a.ID, in.Paging)
	}))
	route(s, operation{
		id: "deliveries.list-company", method: http.MethodGet, path: "/deliveries", needs: access.Administer,
		summary: "List the deliveries to the company's webhooks, newest first",
	}, func(ctx context.Context, actor access.Actor, in *Paging) (list[alerts.Delivery], error) {
		return s.listDeliveries(ctx, actor, alerts.Company, *in)
	})
	route(s, operation{
		id: "deliveries.redeliver", method: http.MethodPost, path: "/deliveries/{id}/redeliver", needs: access.Represent,
		summary: "Send a delivery's event once more", status: http.StatusAccepted,
	}, s.redeliver)
	s.routeWebhooks()
}

func (s *server) listDeliveries(ctx context.Context, actor access.Actor, owner int64, p Paging) (list[alerts.Delivery], error) {
	return pageByID(p, func(d alerts.Delivery) int64 { return d.ID }, func(after int64, limit int) ([]alerts.Delivery, error) {
		return s.Alerts.Deliveries(ctx, actor, owner, after, limit)
	})
}

func (s *server) redeliver(ctx context.Context, actor access.Actor, in *withID[*empty]) (alerts.Delivery, error) {
	owner, err := s.Alerts.DeliveryOwner(ctx, actor, in.id)
	if err != nil {
		return alerts.Delivery{}, err
	}
	return s.Alerts.Redeliver(ctx, actor, owner, in.id)
}
