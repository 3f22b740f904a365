package alerts_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/mail/mailtest"
	"github.com/headroom/headroom/internal/queue"
)

func TestAnEventReachesEachWhoWantsItOnce(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t, false), t.Context()
	owner, reader := f.member("owner@example.com", access.Owner), f.member("reader@example.com", access.Reader)
	f.member(mailtest.Unknown, access.Owner)
	f.exec("UPDATE users SET signed_in_at = NULL WHERE id = $1", f.member("invited@example.com", access.Owner).UserID)
	f.manager()
	id, oldSecret := f.webhook(f.acme, f.first.URL+"/acme")
	_, secret, err := f.RotateSecret(ctx, owner, f.acme, id)
	require.NoError(t, err)
	_, companySecret := f.webhook(alerts.Company, f.second.URL)
	f.webhook(f.acme, f.first.URL+"/unwanted", alerts.GrantStarted)
	f.webhook(f.other, f.first.URL+"/other")

	require.Error(t, f.store.Do(ctx, admin, func(ctx context.Context, _ *change.Tx) error {
		require.NoError(t, f.Raise(ctx, f.expiring(f.acme, 9)))
		return errors.New("rolled back")
	}))
	f.raise(f.expiring(f.acme, 7), f.expiring(f.acme, 7))
	f.raise(f.expiring(f.acme, 7))
	require.NoError(t, f.mail.Queue(ctx, mail.Message{To: "new@example.com", Subject: "Join\r\nBcc: x@example.com", Button: "Join", Path: "/password?token=hidden"}))
	stored := f.text("SELECT (SELECT json_agg(j) FROM river_job j)::text || (SELECT json_agg(a) FROM audit_log a) || (SELECT string_agg(encode(secret, 'escape'), '') FROM webhooks)")
	for _, private := range []string{"hidden", "new@example.com", "whsec_", "/unwanted"} {
		assert.NotContains(t, stored, private)
	}
	f.work()
	f.attempted(f.acme, 1)

	calls := f.first.Calls()
	require.Len(t, calls, 1)
	assert.Equal(t, "/acme", calls[0].Path)
	assert.JSONEq(t, `{"type":"key.expiring","timestamp":"2027-03-10T12:00:00Z","account":{"id":"1","slug":"acme","name":"Acme <&>"},
		"data":{"key_id":"7","name":"<b>prod</b>","expires_at":"2027-03-12T12:00:00Z"}}`, string(calls[0].Body))
	assert.NoError(t, calls[0].Verify(secret))
	assert.NoError(t, calls[0].Verify(oldSecret))
	assert.Error(t, calls[0].Verify(companySecret))
	assert.NoError(t, f.second.Await(t, "key.expiring", 1)[0].Verify(companySecret))

	letter := f.smtp.Await(t, "owner@example.com", "Acme <&>: the key “<b>prod</b>” expires soon")
	assert.Contains(t, letter.Text, "Friday 12 March at 13:00 (Europe/Berlin)")
	assert.Contains(t, letter.Text, "https://portal.example.com/portal/acme/keys")
	assert.Contains(t, letter.HTML, "&lt;b&gt;prod")
	assert.NotContains(t, letter.HTML, "<b>")
	assert.Contains(t, f.smtp.Await(t, "manager@example.com", "expires soon").HTML, `href="https://portal.example.com/accounts/acme"`)
	assert.Contains(t, f.smtp.Await(t, "new@example.com", "Join Bcc:").Text, "https://portal.example.com/password?token=hidden")
	assert.Len(t, f.smtp.Messages(), 3)

	var seen []string
	for _, d := range f.log(reader, f.acme) {
		seen = append(seen, fmt.Sprint(d.To, " ", d.State, " ", d.Outcome, d.Detail))
	}
	assert.ElementsMatch(t, []string{f.first.URL + " delivered accepted", "owner@example.com delivered accepted", mailtest.Unknown + " failed bounced"}, seen)
	assert.NotContains(t, f.text("SELECT json_agg(d)::text FROM alert_deliveries d"), "@example.com")

	f.clock.Advance(25 * time.Hour)
	must(f.TestWebhook(ctx, owner, f.acme, id))
	assert.Error(t, f.first.Await(t, "test", 1)[0].Verify(oldSecret))

	f.clock.Advance((alerts.KeptDays - 1) * 24 * time.Hour)
	require.NoError(t, f.Cleanup(ctx))
	assert.Len(t, f.log(admin, f.acme), 1)
	assert.Empty(t, f.log(admin, alerts.Company))
}

func TestAFailedDeliveryIsRetriedAcrossARestartAndThenGivenUp(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	owner := f.member("owner@example.com", access.Owner)
	must(f.Subscribe(t.Context(), owner, f.acme, owner.UserID, alerts.Subscription{}))
	f.webhook(f.acme, f.first.URL+"/hook")
	f.first.Status.Store(http.StatusTemporaryRedirect)
	f.raise(f.expiring(f.acme, 1))
	stop := f.work()
	d := f.attempted(f.acme, 1)
	stop()
	assert.Equal(t, []any{alerts.Pending, alerts.Refused, "HTTP 307"}, []any{d.State, d.Outcome, d.Detail})
	assert.Equal(t, f.clock.Now().Add(queue.RetryWait(int(d.Attempts))), *d.NextAttemptAt)
	shown := f.log(owner, f.acme)[0]
	assert.Zero(t, shown.Status, "the receiver is not public")
	assert.Empty(t, shown.Detail)

	f.hurry(queue.MaxAttempts)
	f.work()
	assert.Equal(t, alerts.Failed, f.attempted(f.acme, 99).State)

	f.first.Status.Store(http.StatusGone)
	must(f.Redeliver(t.Context(), owner, f.acme, d.ID))
	assert.Equal(t, alerts.Gone, f.attempted(f.acme, 1).Outcome)
	assert.False(t, must(f.Webhooks(t.Context(), owner, f.acme))[0].Enabled)
	f.raise(f.expiring(f.acme, 2))
	assert.Len(t, f.log(owner, f.acme), 2)
	for _, call := range f.first.Await(t, "key.expiring", 3) {
		assert.Equal(t, []string{"/hook", d.EventID}, []string{call.Path, call.ID()})
	}
}

func TestSilentReceiversHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	f := newFixture(t, false)
	f.first.Status.Store(0)
	for range alerts.MostWebhooks {
		f.webhook(f.acme, f.first.URL)
	}
	f.webhook(f.other, f.second.URL)
	// More deliveries than a node has workers.
	events := make([]alerts.Event, 210)
	for i := range events {
		events[i] = f.expiring(f.acme, i)
	}
	f.raise(events...)
	f.raise(f.expiring(f.other, 1))
	f.work()
	f.second.Await(t, "key.expiring", 1)
	f.first.Await(t, "key.expiring", alerts.MostWebhooks)
	assert.Equal(t, "0", f.text("SELECT count(*)::text FROM alert_deliveries WHERE attempts > 0 AND account_id = 1"), "none had to time out first")
}

func TestTheDemoSendsNoWebhook(t *testing.T) {
	t.Parallel()
	f := newFixture(t, true)
	f.webhook(f.acme, f.first.URL)
	f.raise(f.expiring(f.acme, 1))
	f.work()
	assert.Equal(t, alerts.NotSent, f.attempted(f.acme, 1).Outcome)
	assert.Empty(t, f.first.Calls())
}

func TestLimitsAndPermissions(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t, false), t.Context()
	owner, reader, manager := f.member("owner@example.com", access.Owner), f.member("reader@example.com", access.Reader), f.manager()
	code := func(_ any, err error) fault.Code { require.Error(t, err); return fault.From(err).Code }
	for key := range 20 {
		f.raise(f.expiring(f.acme, key))
	}
	assert.Len(t, f.log(owner, f.acme), 5, "a day's ration of email")

	id, _ := f.webhook(f.acme, "https://hooks.example.com/token")
	foreign, _ := f.webhook(f.other, "https://hooks.example.com")
	company, _ := f.webhook(alerts.Company, "https://hooks.example.com")
	assert.Equal(t, "https://hooks.example.com", must(f.Webhooks(ctx, reader, f.acme))[0].URL)
	assert.Equal(t, fault.Forbidden, code(f.TestWebhook(ctx, reader, f.acme, id)))
	assert.Equal(t, fault.NotFound, code(f.TestWebhook(ctx, owner, f.acme, foreign)))
	assert.Equal(t, fault.NotFound, code(f.TestWebhook(ctx, owner, f.acme, company)))
	assert.Equal(t, fault.NotFound, code(f.TestWebhook(ctx, owner, f.other, foreign)))
	assert.Equal(t, fault.Forbidden, code(f.TestWebhook(ctx, access.Actor{Role: access.Manager}, alerts.Company, company)))
	assert.Equal(t, fault.NotFound, code(f.Redeliver(ctx, owner, f.acme, must(f.TestWebhook(ctx, admin, f.other, foreign)).ID)))
	assert.Equal(t, fault.Conflict, code(f.Redeliver(ctx, owner, f.acme, f.log(owner, f.acme)[0].ID)))
	assert.Equal(t, fault.Forbidden, code(f.Subscribe(ctx, reader, f.acme, owner.UserID, alerts.Subscription{})))
	assert.Equal(t, fault.NotFound, code(f.Subscribe(ctx, owner, f.acme, manager, alerts.Subscription{})))
	assert.Equal(t, fault.Invalid, code(f.Subscribe(ctx, reader, f.acme, reader.UserID, alerts.Subscription{Events: []alerts.Type{"other"}})))

	assert.Equal(t, "reader@example.com", must(f.TestMail(ctx, reader, f.acme)).To)
	for range 9 {
		must(f.TestWebhook(ctx, owner, f.acme, id))
	}
	must(f.RemoveWebhook(ctx, owner, f.acme, id))
	for range alerts.MostWebhooks {
		id, _ = f.webhook(f.acme, "https://hooks.example.com")
	}
	assert.Equal(t, fault.TooMany, code(f.TestWebhook(ctx, owner, f.acme, id)))
	f.clock.Advance(10 * time.Minute)
	must(f.TestWebhook(ctx, owner, f.acme, id))
	_, _, err := f.CreateWebhook(ctx, owner, f.acme, alerts.WebhookInput{URL: "https://hooks.example.com"})
	assert.ErrorContains(t, err, "at most 5")
	for _, url := range []string{"http://10.0.0.1", "https://a\x00", ""} {
		assert.Equal(t, fault.Invalid, code(f.UpdateWebhook(ctx, owner, f.acme, id, alerts.WebhookUpdate{URL: &url})), url)
	}
	for _, percents := range [][]int32{{0}, {101}, {1, 2, 3, 4, 5, 6, 7, 8, 9}} {
		assert.Equal(t, fault.Invalid, code(f.SetThresholds(ctx, owner, f.acme, alerts.Thresholds{Percents: percents})))
	}
}
