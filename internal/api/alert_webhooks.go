package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/alerts"
)

func (s *server) routeWebhooks() {
	route(s, operation{
		id: "webhooks.list", method: http.MethodGet, path: "/accounts/{slug}/webhooks", needs: access.Read,
		summary: "List an account's webhooks",
	}, inAccount(s, func(ctx context.Context, actor access.Actor, a *accounts.Account, _ *BySlug) (list[alerts.Webhook], error) {
		return s.listWebhooks(ctx, actor, a.ID)
	}))
	route(s, operation{
		id: "webhooks.create", method: http.MethodPost, path: "/accounts/{slug}/webhooks", needs: access.Represent,
		summary: "Add a webhook for an account's events", status: http.StatusCreated,
	}, inAccount(s, func(ctx context.Context, actor access.Actor, a *accounts.Account, in *withSlug[alerts.WebhookInput]) (webhookWithSecret, error) {
		return withSigningSecret(s.Alerts.CreateWebhook(ctx, actor, a.ID, in.Body))
	}))
	route(s, operation{
		id: "webhooks.list-company", method: http.MethodGet, path: "/webhooks", needs: access.Administer,
		summary: "List the company's webhooks, which get the events of every account",
	}, func(ctx context.Context, actor access.Actor, _ *struct{}) (list[alerts.Webhook], error) {
		return s.listWebhooks(ctx, actor, alerts.Company)
	})
	route(s, operation{
		id: "webhooks.create-company", method: http.MethodPost, path: "/webhooks", needs: access.Administer,
		summary: "Add a webhook for the events of every account", status: http.StatusCreated,
	}, func(ctx context.Context, actor access.Actor, in *struct{ Body alerts.WebhookInput }) (webhookWithSecret, error) {
		return withSigningSecret(s.Alerts.CreateWebhook(ctx, actor, alerts.Company, in.Body))
	})
	route(s, operation{
		id: "webhooks.update", method: http.MethodPatch, path: "/webhooks/{id}", needs: access.Represent,
		summary: "Change a webhook's URL, description or events, or switch it on or off",
	}, onWebhook(s, func(ctx context.Context, actor access.Actor, owner int64, in *withID[alerts.WebhookUpdate]) (alerts.Webhook, error) {
		return s.Alerts.UpdateWebhook(ctx, actor, owner, in.id, in.Body)
	}))
	route(s, operation{
		id: "webhooks.rotate", method: http.MethodPost, path: "/webhooks/{id}/rotate", needs: access.Represent,
		summary: "Give a webhook a new secret; the old one signs too for a day",
	}, onWebhook(s, func(ctx context.Context, actor access.Actor, owner int64, in *withID[*empty]) (webhookWithSecret, error) {
		return withSigningSecret(s.Alerts.RotateSecret(ctx, actor, owner, in.id))
	}))
	route(s, operation{
		id: "webhooks.test", method: http.MethodPost, path: "/webhooks/{id}/test", needs: access.Represent,
		summary: "Send a test event to a webhook", status: http.StatusAccepted,
	}, onWebhook(s, func(ctx context.Context, actor access.Actor, owner int64, in *withID[*empty]) (alerts.Delivery, error) {
		return s.Alerts.TestWebhook(ctx, actor, owner, in.id)
	}))
	route(s, operation{
		id: "webhooks.remove", method: http.MethodPost, path: "/webhooks/{id}/remove", needs: access.Represent,
		summary: "Remove a webhook",
	}, onWebhook(s, func(ctx context.Context, actor access.Actor, owner int64, in *withID[*empty]) (alerts.Webhook, error) {
		return s.Alerts.RemoveWebhook(ctx, actor, owner, in.id)
	}))
}

type webhookWithSecret struct {
	alerts.Webhook
	Secret *string `json:"secret" doc:"Signs the messages. It is shown only this once."`
}

func withSigningSecret(w alerts.Webhook, secret string, err error) (webhookWithSecret, error) {
	return webhookWithSecret{w, &secret}, err
}

func (s *server) listWebhooks(ctx context.Context, actor access.Actor, owner int64) (list[alerts.Webhook], error) {
	all, err := s.Alerts.Webhooks(ctx, actor, owner)
	return newList(all, ""), err
}

// onWebhook gives a handler the owner of the webhook that the path names.
func onWebhook[I, B any](
	s *server, handle func(context.Context, access.Actor, int64, *withID[I]) (B, error),
) func(context.Context, access.Actor, *withID[I]) (B, error) {
	return func(ctx context.Context, actor access.Actor, in *withID[I]) (none B, err error) {
		owner, err := s.Alerts.WebhookOwner(ctx, actor, in.id)
		if err != nil {
			return none, err
		}
		return handle(ctx, actor, owner, in)
	}
}
