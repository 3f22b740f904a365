package enforce_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
)

func get(secret, path string) client.Request {
	return client.Request{Key: secret, Method: "GET", Path: path}
}

func (p *partner) revokeKey() {
	p.t.Helper()
	_, err := keys.New(p.store).Revoke(background, admin, p.keyID)
	require.NoError(p.t, err)
}

func TestEndpointsSetTheCost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	w.endpoints(5,
		endpoints.Input{Method: "GET", Path: "/orders/{id}", Cost: new(int64(1))},
		endpoints.Input{Method: "GET", Path: "/café", Cost: new(int64(20))},
		endpoints.Input{Method: "GET", Path: "/reports", Cost: new(int64(20))},
		endpoints.Input{Method: "GET", Path: "/admin"},
		endpoints.Input{Method: "GET", Path: "/health", Public: true},
	)
	p := w.partner(plans.Input{Overrides: []plans.Override{
		{Method: "GET", Path: "/reports", Cost: new(int64(8))}, {Method: "GET", Path: "/admin", Blocked: true},
	}})
	for path, cost := range map[string]int64{
		"/orders/9": 1, "/orders/9/export": 5, "/caf%C3%A9": 20, "/%63af%c3%a9?x=1": 20,
		"/reports": 8, "/health/../café": 20, "/health": 0,
	} {
		d := w.check(n, get(p.secret, path))
		assert.True(t, d.Allowed, path)
		assert.Equal(t, cost, d.Cost, path)
	}
	for _, path := range []string{"/admin", "/ADMIN/", "/health/..%2Fadmin"} {
		assert.Equal(t, client.EndpointBlocked, w.check(n, get(p.secret, path)).Reason, path)
	}
	assert.Equal(t, client.Headers("X-RateLimit-Cost: 0\n"), w.check(n, get("", "/health")).Headers)
	assert.Equal(t, client.KeyMissing, w.check(n, get("", "/health/../reports")).Reason)
	totals := p.totals()
	assert.Equal(t, []int64{74, 6, 3}, []int64{totals.Units(), totals.Requests, totals.Refused})
}

func TestKeysAndAccountsEndByTheClock(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(plans.Input{})
	reason := func(secret string) client.Reason { return w.check(n, get(secret, "/")).Reason }
	in := func(d time.Duration) *time.Time { return new(w.clock.Now().Add(d)) }
	assert.Equal(t, client.KeyInvalid, reason("hr_unknown"))

	expiring := p.newKey(keys.Input{ExpiresAt: in(time.Minute)})
	rotated, err := keys.New(w.store).Rotate(background, admin, p.keyID, keys.Rotation{GraceSeconds: 60})
	require.NoError(t, err)
	p.edit(accounts.Input{EndsAt: in(time.Hour)})
	reasons := func() []client.Reason {
		return []client.Reason{reason(expiring.secret), reason(p.secret), reason(*rotated.Secret)}
	}
	w.clock.Advance(time.Minute - time.Millisecond)
	assert.Equal(t, []client.Reason{"", "", ""}, reasons())
	w.clock.Advance(time.Millisecond)
	assert.Equal(t, []client.Reason{client.KeyExpired, client.KeyExpired, ""}, reasons())

	p.edit(accounts.Input{Suspended: new(true), Observe: new(true)})
	assert.Equal(t, client.AccountSuspended, reason(*rotated.Secret), "observing lifts only a 429")
	w.clock.Advance(time.Hour)
	assert.Equal(t, client.AccountClosed, reason(*rotated.Secret))
	p.revokeKey()
	assert.Equal(t, client.KeyRevoked, reason(*rotated.Secret))

	later := w.partner(plans.Input{}, func(a *accounts.Input) { a.StartsAt = in(time.Hour) })
	assert.Equal(t, client.AccountClosed, reason(later.secret))
	w.clock.Advance(time.Hour)
	assert.Empty(t, reason(later.secret))
}

func TestAnObservingNodeRefusesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(func(c *enforce.Config) { c.Observe = true })
	p := w.partner(quota(1))
	observed := func(secret string) []string {
		d := w.check(n, get(secret, "/"))
		assert.Equal(t, []int64{200, 0}, []int64{int64(d.Status), d.RetryAfter})
		return []string{d.Headers.Get(client.HeaderWouldRefuse), d.Headers.Get(client.HeaderAccount)}
	}
	assert.Equal(t, []string{"", p.Slug}, observed(p.secret))
	assert.Equal(t, []string{"quota_exceeded", p.Slug}, observed(p.secret))
	assert.Equal(t, []string{"key_missing", ""}, observed(""))
	assert.Equal(t, []string{"key_invalid", ""}, observed("hr_unknown"))
	p.revokeKey()
	assert.Equal(t, []string{"key_revoked", ""}, observed(p.secret))
	totals := p.totals()
	assert.Equal(t, []int64{1, 3, 2, 0}, []int64{totals.Units(), totals.Requests, totals.Observed, totals.Refused})

	var d enforce.Decision
	n.Usage(background, p.secret, &d)
	assert.Equal(t, client.KeyRevoked, d.Reason, "usage stays private")
}

func TestAChangeReachesAnotherNode(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]testenv.RelayMode{"by notification": testenv.Passing, "by poll, when LISTEN dies silently": testenv.Muting} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.start()
			p := w.partner(limited(plans.Sliding, 1000, 1))
			other := w.startApart()
			other.toPostgres.Set(mode, []byte("LISTEN ")...)
			otherSays := func() client.Decision { return w.check(other, p.request(0)) }

			w.savePlan(p.Slug, limited(plans.Sliding, 10, 1))
			require.Eventually(t, func() bool { return number(otherSays(), client.HeaderLimit) == 10 }, patience, glance)
			for range 200 {
				require.Equal(t, int64(10), number(otherSays(), client.HeaderLimit), "old policy never comes back")
			}
			p.revokeKey()
			assert.Equal(t, client.KeyRevoked, p.call(1).Reason)
			require.Eventually(t, func() bool { return otherSays().Reason == client.KeyRevoked }, patience, glance)
		})
	}
}

func TestUsageShowsAllAndSpendsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	plan := limited(plans.Log, 10, 60)
	plan.Quota = &plans.Quota{Units: 8, Overage: plans.Bill}
	p := w.partner(plan)
	id := p.grant(grants.Input{BurstTokens: 6, ExtraUnits: 3})
	p.setCap(p.key, new(int64(50)))
	require.True(t, p.call(12).Allowed)

	const month = 31 * 24 * 3600
	var d enforce.Decision
	for range 200 {
		require.Equal(t, enforce.Usage{
			Account: p.Slug, Plan: p.Slug, PeriodStart: w.clock.Now(), PeriodEnd: w.clock.Now().AddDate(0, 1, 0),
			Limits: []enforce.LimitUsage{{
				Name: "rate", Algorithm: plans.Log, Scope: plans.ScopeAccount, WindowSeconds: 60,
				Meter: enforce.Meter{Limit: 16, Remaining: 4, ResetSeconds: 60},
			}},
			Quota:  &enforce.QuotaUsage{Meter: enforce.Meter{Limit: 11, ResetSeconds: month}, Overage: plans.Bill, OverageUnits: 1},
			KeyCap: &enforce.Meter{Limit: 50, Remaining: 38, ResetSeconds: month},
			Grants: []enforce.GrantUsage{{ID: id, ExtraUnits: 3, BurstTokens: 6, TokensRemaining: 4, Lifts: grants.LiftsShort}},
		}, n.Usage(background, p.secret, &d))
	}
	n.Usage(background, p.secret, &d)
	assert.Equal(t, []string{"rate_limited", "", "1"}, refusal(d.Public()))
	w.clock.Advance(time.Second)
	n.Usage(background, p.secret, &d)
	assert.True(t, d.Allowed)

	p.edit(accounts.Input{Suspended: new(true)})
	whole, err := n.AccountUsage(background, admin, p.ID)
	require.NoError(t, err)
	assert.Equal(t, int64(4), whole.Limits[0].Remaining)
	assert.Nil(t, whole.KeyCap)
	_, err = n.AccountUsage(background, access.Actor{Role: access.Partner}, p.ID)
	assert.True(t, fault.Is(err, fault.NotFound), err)

	totals := p.totals()
	assert.Equal(t, []int64{12, 1, 0}, []int64{totals.Units(), totals.Requests, totals.Refused})
}

func TestBadChecksNameTheirFieldAndSpendNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(10))
	_, err := n.Check(background, client.Request{Key: p.secret, Cost: new(int64(-1)), HoldSeconds: 3601, IdempotencyKey: string(make([]byte, 256))})
	var names []string
	for _, field := range fault.From(err).Fields {
		names = append(names, field.Name)
	}
	assert.Equal(t, []string{"method", "path", "cost", "hold_seconds", "idempotency_key"}, names)

	cancelled, cancel := context.WithCancel(background)
	cancel()
	_, err = n.Check(cancelled, p.request(1))
	require.ErrorIs(t, err, context.Canceled)
	assert.Zero(t, p.totals().Units())
}
