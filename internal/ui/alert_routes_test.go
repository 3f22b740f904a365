package ui

import (
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts"
)

var alertArea = area{
	whoMay: map[string][]access.Role{
		"/portal/:slug/alerts":                          members,
		"/portal/:slug/alerts/log":                      members,
		"/portal/:slug/alerts/email":                    members,
		"/portal/:slug/alerts/email/test":               members,
		"/portal/:slug/alerts/thresholds":               owners,
		"/portal/:slug/alerts/new":                      owners,
		"/portal/:slug/alerts/webhooks/:id/edit":        owners,
		"/portal/:slug/alerts/webhooks/:id/rotate":      owners,
		"/portal/:slug/alerts/webhooks/:id/test":        owners,
		"/portal/:slug/alerts/webhooks/:id/unsubscribe": owners,
		"/portal/:slug/alerts/deliveries/:id/redeliver": owners,

		"/accounts/:slug/alerts":            staff,
		"/accounts/:slug/alerts/log":        staff,
		"/accounts/:slug/alerts/email":      managers,
		"/accounts/:slug/alerts/email/test": managers,
		"/accounts/:slug/alerts/thresholds": managers,
		"/accounts/:slug/alerts/new":        managers,
		"/webhooks/:id/edit":                managers,
		"/webhooks/:id/rotate":              managers,
		"/webhooks/:id/test":                managers,
		"/webhooks/:id/unsubscribe":         managers,
		"/deliveries/:id/redeliver":         managers,

		"/webhooks":     admins,
		"/webhooks/log": admins,
		"/webhooks/new": admins,
	},
	fill: func(s *site) {
		for _, owner := range []int64{s.account("acme").ID, alerts.Company} {
			hook := s.addWebhook(owner, "https://hooks.example.com/<b>")
			must(s.Alerts.TestWebhook(s.t.Context(), system, owner, hook.ID))
		}
	},
}

func (s *site) addWebhook(owner int64, url string) alerts.Webhook {
	hook, _, err := s.Alerts.CreateWebhook(s.t.Context(), system, owner, alerts.WebhookInput{URL: url, Description: markup})
	return must(hook, err)
}
