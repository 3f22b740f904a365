package enforce_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

func TestRemainingFollowsTheQuota(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	p := w.partner(quota(1000))
	require.True(t, p.call(40).Allowed)
	w.savePlan(p.Slug, quota(25))
	lowered := p.call(1)
	assert.Equal(t, []int64{429, 0}, []int64{int64(lowered.Status), number(lowered, client.HeaderQuotaRemaining)})
	assert.True(t, p.call(0).Allowed, "a free call passes a spent quota")
	w.savePlan(p.Slug, quota(50))
	assert.Equal(t, 10, p.storm(30, 5, 1))
}

func TestRefusalsDoNotSwallowATopUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	p := w.partner(quota(20))
	assert.Equal(t, 20, p.storm(200, 20, 1))
	p.grant(grants.Input{ExtraUnits: 15})
	assert.Equal(t, 15, p.storm(200, 20, 1))
	assert.Equal(t, usage.Classes{Included: 20, Granted: 15}, p.totals().Classes)
}

func TestAPeriodTurnsWithoutAJob(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	w.start()
	p := w.partner(quota(50))
	before := w.clock.Now()
	require.True(t, p.call(43).Allowed)
	w.flush()
	end := p.Calendar.At(before).End
	p.grant(grants.Input{ExtraUnits: 30, StartsAt: &end, EndsAt: new(end.Add(time.Hour))})

	w.clock.Set(end.Add(-time.Millisecond))
	assert.False(t, p.call(8).Allowed)
	w.clock.Set(end)
	assert.Equal(t, 80, p.storm(200, 200, 1), "the new quota, and the grant once")
	assert.Equal(t, usage.Classes{Included: 50, Granted: 30}, p.totals().Classes)
	assert.Equal(t, usage.Classes{Included: 43}, p.ledger(before).Classes)
}

func TestAMonthIsACalendarMonth(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	w.clock.Set(time.Date(2027, 7, 2, 9, 0, 0, 0, time.UTC))
	p := w.partner(quota(10), func(in *accounts.Input) {
		in.BillingAnchor, in.TimeZone = new(time.Date(2026, 12, 31, 23, 0, 0, 0, time.UTC)), new("Europe/Berlin")
	})
	require.True(t, p.call(10).Allowed)
	w.flush()
	w.clock.Set(time.Date(2027, 7, 31, 21, 59, 59, 0, time.UTC))
	assert.Equal(t, []string{"quota_exceeded", "quota", "1"}, refusal(p.call(1)))
	w.clock.Advance(time.Second)
	assert.True(t, p.call(1).Allowed)
}

func TestAQuotaOfZeroWaitsForThePeriodsEnd(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	assert.Equal(t, []string{"quota_exceeded", "quota", "2678400"}, refusal(w.partner(quota(0)).call(1)))
}

func TestAScheduledPlanKeepsIncludedUnitsAndEachPrice(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	billed := func(units int64, perUnit string) plans.Input {
		return plans.Input{Quota: &plans.Quota{Units: units, Overage: plans.Bill}, Price: &plans.Price{Currency: "USD", OveragePerUnit: perUnit}}
	}
	p := w.partner(billed(10, "0.01"))
	p.changePlan(billed(15, "0.03"), w.clock.Now().Add(time.Hour).Format(time.RFC3339))
	first := p.call(110)
	assert.Empty(t, first.Headers.Get(client.HeaderWindow), "billed overage without a ceiling is no limit")
	assert.Equal(t, int64(10), number(first, client.HeaderQuotaLimit))

	w.clock.Advance(time.Hour)
	assert.Equal(t, int64(15), number(p.call(15), client.HeaderQuotaLimit))
	totals := p.totals()
	assert.Equal(t, usage.Classes{Included: 15, Overage: 110}, totals.Classes)
	require.Len(t, totals.OverageByTariff, 2)
	assert.Equal(t, []int64{100, 10}, []int64{totals.OverageByTariff[0].Units, totals.OverageByTariff[1].Units})
	assert.NotEqual(t, totals.OverageByTariff[0].Price, totals.OverageByTariff[1].Price)
}

func TestASpentGrantLeavesTheHotPathButNotTheAllowance(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	p := w.partner(quota(10))
	p.grant(grants.Input{ExtraUnits: 5})
	require.True(t, p.call(15).Allowed)
	w.flush()
	w.clock.Advance(3 * time.Hour)
	require.NoError(t, grants.MarkSpent(background, w.store))
	refused := p.call(1)
	assert.Equal(t, []int64{429, 15}, []int64{int64(refused.Status), number(refused, client.HeaderQuotaLimit)})
	w.clock.Advance(31 * 24 * time.Hour)
	assert.Equal(t, int64(10), number(p.call(1), client.HeaderQuotaLimit))
}

func TestRecordedUsageCountsOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	one, two := w.start(), w.start()
	plan := limited(plans.Sliding, 50, 60)
	plan.Quota = &plans.Quota{Units: 100}
	p := w.partner(plan)
	require.True(t, p.call(30).Allowed)

	recording := usage.Recording{ID: "cutover", Units: 60, Reason: "the old gateway"}
	first, err := two.Record(background, admin, p.ID, recording)
	require.NoError(t, err)
	again, err := one.Record(background, admin, p.ID, recording)
	require.NoError(t, err)
	assert.Equal(t, []bool{false, true}, []bool{first.Repeated, again.Repeated})
	assert.Equal(t, int64(9), number(p.call(1), client.HeaderQuotaRemaining))

	recording.Units = 61
	_, err = one.Record(background, admin, p.ID, recording)
	assert.True(t, fault.Is(err, fault.Conflict), err)
	_, err = one.Record(background, access.Actor{Role: access.Viewer}, p.ID, recording)
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = one.Record(background, admin, p.ID, usage.Recording{Units: -1})
	assert.Len(t, fault.From(err).Fields, 3)

	_, err = two.Record(background, admin, p.ID, usage.Recording{ID: "batch", Units: 20, Reason: "a job"})
	require.NoError(t, err)
	assert.Equal(t, usage.Classes{Included: 100, Unbilled: 11}, p.totals().Classes)
}
