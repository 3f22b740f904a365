package insight_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/alerts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight/watch"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/queue"
)

// watcher returns a function that starts three new nodes, lets each take a step
// at once, and lists the new events as "account type threshold".
func (f fixture) watcher() func() []string { return f.pacedWatcher(0) }

func (f fixture) pacedWatcher(gap time.Duration) func() []string {
	var seen int
	return func() []string {
		var nodes errgroup.Group
		for range 3 {
			nodes.Go(func() error {
				jobs := queue.New(f.store)
				return watch.New(f.store, f.Service, alerts.New(f.store, jobs, mail.New(jobs, nil, "", ""), alerts.Config{})).Step(f.t.Context(), gap)
			})
		}
		require.NoError(f.t, nodes.Wait())
		rows := must(f.store.Pool.Query(f.t.Context(), `SELECT concat_ws(' ', a.slug, e.type, e.data->>'threshold', e.data->>'state', e.data->>'refused')
			FROM alert_events e JOIN accounts a ON a.id = e.account_id ORDER BY e.id OFFSET $1`, seen))
		lines := must(pgx.CollectRows(rows, pgx.RowTo[string]))
		seen += len(lines)
		return lines
	}
}

func quotaOf(units int64) plans.Input { return plans.Input{Quota: &plans.Quota{Units: units}} }

func TestThresholdsAreRaisedOnceAndArmedAgainByALift(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("small", quotaOf(1000))
	f.plan("large", quotaOf(10_000))
	acme, old, moved := f.account("acme", "small"), f.account("old", "small"), f.account("moved", "small")
	f.grant(old, grants.Input{BurstTokens: 5}, 10*time.Minute)
	f.clock.Advance(8 * time.Minute)
	f.post(used(old, 900))
	news := f.watcher()
	assert.Empty(t, news(), "all that was before the first start")

	must(f.store.Pool.Exec(t.Context(), "INSERT INTO usage_recordings VALUES ($1, 'move-in', 850, '', $2)", moved.ID, f.clock.Now()))
	soFar := used(moved, 850)
	soFar.Calls = 0
	f.post(used(acme, 799), soFar)
	assert.Empty(t, news())
	f.post(used(acme, 1), used(old, 100), used(moved, 150))
	assert.ElementsMatch(t, []string{"acme quota.threshold 80", "old quota.threshold 100", "moved quota.threshold 100"}, news())
	f.post(used(acme, 200))
	assert.Equal(t, []string{"acme quota.threshold 100"}, news())
	assert.Empty(t, news())

	f.grant(acme, grants.Input{ExtraUnits: 100}, 60*day)
	assert.Equal(t, []string{"acme grant.started"}, news())
	f.post(used(acme, 100))
	assert.Equal(t, []string{"acme quota.threshold 100"}, news(), "usage never fell under 80%")

	must(accounts.New(f.store).ChangePlan(t.Context(), admin, "acme", accounts.PlanChangeInput{Plan: "large", Effective: accounts.EffectiveNow}))
	f.post(used(acme, 7000))
	assert.Equal(t, []string{"acme quota.threshold 80"}, news())
	f.plan("large", quotaOf(8000))
	assert.Equal(t, []string{"acme quota.threshold 100"}, news())

	f.clock.Advance(31 * day)
	assert.Empty(t, news())
	f.post(used(acme, 8000))
	assert.Equal(t, []string{"acme quota.threshold 80", "acme quota.threshold 100"}, news())
}

func TestRunningOutIsForecastOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("small", quotaOf(2000))
	fast, slow, news := f.account("fast", "small"), f.account("slow", "small"), f.watcher()
	var all []string
	for range 10 {
		f.post(used(fast, 100), used(slow, 10))
		f.review()
		all = append(all, news()...)
		f.clock.Advance(day)
	}
	assert.Equal(t, []string{"fast quota.forecast"}, all)
}

func TestOnlySustainedThrottlingIsRaised(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("free", plans.Input{})
	acme, news := f.account("acme", "free"), f.watcher()
	spell := func(reason client.Reason, minutes int, pause time.Duration) (all []string) {
		for range minutes {
			f.post(refused(acme, reason, 10))
			all = append(all, news()...)
			f.clock.Advance(time.Minute)
		}
		f.clock.Advance(pause)
		return all
	}
	assert.Empty(t, spell(client.QuotaExceeded, 6, 0))
	assert.Empty(t, spell(client.RateLimited, 4, 2*time.Minute))
	assert.Equal(t, []string{"acme throttling.sustained 60"}, spell(client.RateLimited, 8, time.Hour))
	assert.Empty(t, spell(client.RateLimited, 6, 6*time.Hour))
	assert.Len(t, spell(client.RateLimited, 6, 0), 1)
}

func TestGrantsKeysAndRequestsAreRaisedOnTime(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("free", plans.Input{})
	acme, news := f.account("acme", "free"), f.watcher()
	assert.Empty(t, news())
	f.grant(acme, grants.Input{ExtraUnits: 5, StartsAt: new(f.clock.Now().Add(day))}, 20*day)
	for i := range 2 {
		key := must(keys.New(f.store).Create(ctx, admin, acme.ID, keys.Input{Name: fmt.Sprint(i), ExpiresAt: new(f.clock.Now().Add(22 * day))}))
		if i == 0 {
			must(keys.New(f.store).Revoke(ctx, admin, key.ID))
		}
	}
	for _, step := range []struct {
		after time.Duration
		want  string
	}{{day, "acme grant.started"}, {14 * day, "acme key.expiring"}, {2 * day, "acme grant.ending"}} {
		f.clock.Advance(step.after - time.Second)
		assert.Empty(t, news())
		f.clock.Advance(time.Second)
		assert.Equal(t, []string{step.want}, news())
	}

	must(f.store.Pool.Exec(ctx, `INSERT INTO grant_requests (account_id, terms, tier_name, budget_units, cause, created_at)
		SELECT $1, '{"reason":"private"}', 'Launch day', 0, unnest(ARRAY['partner_asked', 'over_budget']), $2`, acme.ID, f.clock.Now()))
	assert.Equal(t, []string{"acme burst.requested waiting"}, news())
	f.clock.Advance(time.Hour)
	must(f.store.Pool.Exec(ctx, "UPDATE grant_requests SET state = 'declined', note = 'private', reply = 'Not this week', answered_at = $1", f.clock.Now()))
	assert.Equal(t, []string{"acme burst.answered declined"}, news())
	assert.Empty(t, news())

	var data string
	require.NoError(t, f.store.Pool.QueryRow(ctx, "SELECT json_agg(data)::text FROM alert_events").Scan(&data))
	assert.Contains(t, data, "Not this week")
	assert.NotRegexp(t, "private|a test", data)
}

func TestNodesShareOneSweepPerInterval(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("small", quotaOf(1000))
	acme, news := f.account("acme", "small"), f.pacedWatcher(5*time.Second)
	assert.Empty(t, news())
	f.clock.Advance(4 * time.Second)
	f.post(used(acme, 850))
	assert.Empty(t, news(), "another node has just swept")
	f.clock.Advance(time.Second)
	assert.Contains(t, news(), "acme quota.threshold 80")
}
