package demo

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/queue"
)

// addAlerts gives the demo partner and the company a webhook each, and a made-up
// log. The demo never sends, so nothing reads these secrets back.
func (b *builder) addAlerts(ctx context.Context) error {
	defer b.at(b.now)
	var account int64
	if err := b.tx.QueryRow(ctx, "SELECT min(account_id) FROM memberships WHERE user_id = $1", b.actors[access.Partner].UserID).Scan(&account); err != nil {
		return err
	}
	jobs, key := queue.New(b.store), rand.Text()
	service := alerts.New(b.store, jobs, mail.New(jobs, nil, key, ""), alerts.Config{SecretKey: key, Demo: true})
	b.at(b.now.Add(-50 * day))
	hooks := map[int64]alerts.WebhookInput{
		account:        {URL: "https://hooks.example.com/api-usage", Description: "On-call channel"},
		alerts.Company: {URL: "https://crm.example.com/hooks/headroom", Description: "CRM"},
	}
	for _, owner := range slices.Sorted(maps.Keys(hooks)) {
		if _, _, err := service.CreateWebhook(ctx, b.actors[access.Admin], owner, hooks[owner]); err != nil {
			return err
		}
	}
	for _, past := range []struct {
		ago   time.Duration
		event alerts.Event
	}{
		{33*day + 5*time.Hour, alerts.Event{Type: alerts.QuotaForecast, Data: alerts.Quota{}}},
		{27*day + 2*time.Hour, alerts.Event{Type: alerts.QuotaThreshold, Data: alerts.Quota{Threshold: 80}}},
		{9*day + 7*time.Hour, alerts.Event{Type: alerts.Throttled, Data: alerts.Throttling{}}},
		{2*day + 3*time.Hour, alerts.Event{Type: alerts.KeyExpiring, Data: alerts.Key{Name: stagingKey}}},
	} {
		b.at(b.now.Add(-past.ago))
		past.event.AccountID, past.event.Key = account, "demo"
		if err := service.Raise(ctx, past.event); err != nil {
			return err
		}
	}
	_, err := b.tx.Exec(ctx, `
		UPDATE alert_deliveries SET state = 'delivered', attempts = 1, outcome = 'accepted', status = 200, attempted_at = created_at;
		UPDATE alert_deliveries SET state = 'failed', attempts = 10, outcome = 'refused', status = 503
		WHERE account_id IS NOT NULL AND event_id IN (SELECT id FROM alert_events WHERE type = 'throttling.sustained')`)
	return err
}
