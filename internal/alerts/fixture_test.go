package alerts_test

import (
	"context"
	"log/slog"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/internal/alerts/webhook"
	"github.com/headroom/headroom/internal/alerts/webhook/webhooktest"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/mail/mailtest"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

// fixture has the accounts acme, in Berlin, and other. Its receivers are allowed.
type fixture struct {
	*alerts.Service
	t             *testing.T
	store         *change.Store
	clock         *testenv.Clock
	queue         *queue.Queue
	mail          *mail.Service
	smtp          *mailtest.Server
	first, second *webhooktest.Receiver
	acme, other   int64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T, demo bool) *fixture {
	f := &fixture{t: t, smtp: mailtest.Start(t), first: webhooktest.Start(t), second: webhooktest.Start(t)}
	f.store, f.clock = testenv.Store(t)
	f.queue = queue.New(f.store)
	f.mail = mail.New(f.queue, must(mail.ParseServer(f.smtp.URL, mailtest.From)), "key", "https://portal.example.com")
	allow := must(webhook.ParseAllowList(f.first.Address + "," + f.second.Address))
	f.Service = alerts.New(f.store, f.queue, f.mail, alerts.Config{SecretKey: "key", Allow: allow, Demo: demo})
	must(plans.New(f.store).Put(t.Context(), admin, "pro", plans.Input{Name: "Pro"}))
	f.acme = f.put("acme", accounts.Input{Name: new("Acme <&>"), Plan: new("pro"), TimeZone: new("Europe/Berlin")})
	f.other = f.put("other", accounts.Input{Name: new("Other"), Plan: new("pro")})
	return f
}

func (f *fixture) put(slug string, in accounts.Input) int64 {
	return must(accounts.New(f.store).Put(f.t.Context(), admin, slug, in)).ID
}

// work runs the queue until stop is called or the test ends.
func (f *fixture) work() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() { f.queue.Run(ctx, slog.New(slog.DiscardHandler)); close(stopped) }()
	stop = func() { cancel(); <-stopped }
	f.t.Cleanup(stop)
	return stop
}

func (f *fixture) exec(sql string, args ...any) { must(f.store.Pool.Exec(f.t.Context(), sql, args...)) }

func (f *fixture) text(sql string) (text string) {
	require.NoError(f.t, f.store.Pool.QueryRow(f.t.Context(), sql).Scan(&text))
	return text
}

// member adds someone to acme who has signed in.
func (f *fixture) member(email string, role access.Membership) access.Actor {
	user, _, err := auth.New(f.store).CreateUser(f.t.Context(), admin, auth.NewUser{
		Email: email, Name: "Test " + string(role), Role: access.Partner, Accounts: []auth.Membership{{Account: "acme", Role: role}},
	})
	f.exec("UPDATE users SET signed_in_at = created_at WHERE id = $1", must(user, err).ID)
	return access.Actor{UserID: user.ID, Role: access.Partner, Accounts: map[int64]access.Membership{f.acme: role}}
}

func (f *fixture) manager() int64 {
	user, _, err := auth.New(f.store).CreateUser(f.t.Context(), admin, auth.NewUser{Email: "manager@example.com", Name: "Test manager", Role: access.Manager})
	f.put("acme", accounts.Input{ManagerID: new(strconv.FormatInt(must(user, err).ID, 10))})
	return user.ID
}

func (f *fixture) webhook(owner int64, url string, events ...alerts.Type) (id int64, secret string) {
	w, secret, err := f.CreateWebhook(f.t.Context(), admin, owner, alerts.WebhookInput{URL: url, Events: events})
	return must(w, err).ID, secret
}

func (f *fixture) raise(events ...alerts.Event) {
	require.NoError(f.t, f.Raise(f.t.Context(), events...))
}

func (f *fixture) expiring(account int64, key int) alerts.Event {
	return alerts.Event{AccountID: account, Type: alerts.KeyExpiring, Key: strconv.Itoa(key), Data: alerts.Key{
		KeyID: int64(key), Name: "<b>prod</b>", ExpiresAt: f.clock.Now().Add(48 * time.Hour),
	}}
}

func (f *fixture) log(actor access.Actor, owner int64) []alerts.Delivery {
	return must(f.Deliveries(f.t.Context(), actor, owner, 0, 1000))
}

// attempted waits until each of an owner's deliveries has had its attempts, and returns the newest.
func (f *fixture) attempted(owner int64, attempts int32) alerts.Delivery {
	f.t.Helper()
	require.Eventually(f.t, func() bool {
		for _, d := range f.log(admin, owner) {
			if d.State == alerts.Pending && d.Attempts < attempts {
				return false
			}
		}
		return true
	}, time.Minute, 20*time.Millisecond)
	return f.log(admin, owner)[0]
}

// hurry makes the job that waits for a retry due, as the given attempt.
func (f *fixture) hurry(attempt int) {
	require.Eventually(f.t, func() bool {
		return must(f.store.Pool.Exec(f.t.Context(), `UPDATE river_job SET state = 'available', scheduled_at = created_at, attempt = $1 - 1
			WHERE state IN ('available', 'retryable') AND attempt > 0`, attempt)).RowsAffected() > 0
	}, time.Minute, 20*time.Millisecond)
}
