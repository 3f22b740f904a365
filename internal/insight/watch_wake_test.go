package insight_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight/watch/store"
	"github.com/headroom/headroom/internal/plans"
)

func TestATrialThatWasIdleAtFirstIsWarnedOfItsQuota(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("trial", plans.Input{})
	f.plan("small", quotaOf(1000))
	acme, news := f.account("acme", "trial"), f.watcher()
	news()
	f.post(used(acme, 1))
	news()
	f.clock.Advance(32 * day)
	at := f.clock.Now().Add(2 * day).Format(time.RFC3339)
	must(accounts.New(f.store).ChangePlan(t.Context(), admin, "acme", accounts.PlanChangeInput{Plan: "small", Effective: at}))
	assert.Empty(t, news())
	f.clock.Advance(3 * day)
	f.post(used(acme, 800))
	assert.Contains(t, news(), "acme quota.threshold 80")
}

func TestTheCeilingOnOverageIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("capped", plans.Input{
		Quota: &plans.Quota{Units: 100, Overage: plans.Bill, OverageCeiling: new(int64(50))},
		Price: &plans.Price{Currency: "USD", Base: "5", OveragePerUnit: "1"},
	})
	slow, sudden, news := f.account("slow", "capped"), f.account("sudden", "capped"), f.watcher()
	news()
	f.post(used(slow, 149), used(sudden, 150))
	assert.Len(t, news(), 4)
	f.post(used(slow, 1))
	assert.Equal(t, []string{"slow quota.threshold 100"}, news())
	f.clock.Advance(day)
	assert.Empty(t, news())
}

func TestFreshUsageIsLookedAtBeforeABacklog(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("small", quotaOf(1000))
	busy, idle, news := f.account("busy", "small"), f.account("idle", "small"), f.watcher()
	f.post(used(busy, 1), used(idle, 1))
	news()
	now, queries := f.clock.Now(), store.New(f.store.Pool)
	must(f.store.Pool.Exec(ctx, "UPDATE alert_marks SET due_at = $1::timestamptz + account_id * interval '1 second'", now.Add(-time.Hour)))
	f.post(used(busy, 800))
	require.NoError(t, queries.MarkWakeByUsage(ctx, store.MarkWakeByUsageParams{Now: now, Since: now.Add(-time.Minute)}))
	assert.Equal(t, busy.ID, must(queries.MarkListDue(ctx, store.MarkListDueParams{Now: now, Most: 1}))[0].AccountID)
}

func TestARemainderThatNoCallFitsCountsAsRunningOut(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("small", quotaOf(1000))
	acme, news := f.account("acme", "small"), f.watcher()
	news()
	f.post(used(acme, 500), refused(acme, client.QuotaExceeded, 1))
	assert.Empty(t, news(), "one very dear call")
	f.post(used(acme, 499))
	assert.Equal(t, []string{"acme quota.threshold 80"}, news())
	f.post(refused(acme, client.QuotaExceeded, 1))
	assert.Equal(t, []string{"acme quota.threshold 100"}, news())

	f.post(refused(acme, client.QuotaExceeded, 5))
	f.grant(acme, grants.Input{ExtraUnits: 30}, 60*day)
	assert.Equal(t, []string{"acme grant.started"}, news())
	f.post(used(acme, 30))
	assert.Empty(t, news(), "those refusals were before the grant")
	f.post(refused(acme, client.QuotaExceeded, 1))
	assert.Equal(t, []string{"acme quota.threshold 100"}, news())
}
