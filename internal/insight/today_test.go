package insight_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestTodayFindsEachConcernAndDropsItOnceDealtWith(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("hard", plans.Input{Quota: &plans.Quota{Units: 10_000}})
	f.plan("soft", plans.Input{Quota: &plans.Quota{Units: 10_000, Overage: plans.Bill}, Price: &plans.Price{Currency: "USD", Base: "1", OveragePerUnit: "1"}})
	f.plan("huge", plans.Input{})
	calm, fast, soon, later := f.account("calm", "hard"), f.account("fast", "hard"), f.account("soon", "hard"), f.account("later", "hard")
	billed, over, out := f.account("billed", "soft"), f.account("over", "soft"), f.account("out", "hard")
	jumped, stopped, gifted := f.account("jumped", "huge"), f.account("stopped", "huge"), f.account("gifted", "huge")
	f.grant(gifted, grants.Input{ExtraUnits: 5}, 21*day)
	for n := range 20 {
		f.post(used(calm, 100), used(soon, 450), used(later, 400), used(billed, 490), used(over, 600), used(out, 500), used(jumped, 200))
		if n < 18 {
			f.post(used(stopped, 200))
		}
		f.clock.Advance(day)
	}
	f.post(used(jumped, 900), refused(fast, client.RateLimited, 7), refused(calm, client.KeyRevoked, 1), refused(out, client.QuotaExceeded, 3))
	asked := must(grants.New(f.store).Submit(ctx, access.Actor{Role: access.Manager}, calm.ID, grants.Input{Reason: "please", ExtraUnits: 5}))
	f.review()

	require.Equal(t, []string{
		"out_of_units out", "throttled fast", "running_out soon", "running_out later", "running_out billed", "request_waiting calm",
		"grant_ending gifted", "usage_stopped stopped", "usage_jumped jumped", "in_overage over",
	}, f.today(insight.Query{}))
	first := must(f.Today(ctx, admin, insight.Query{Kind: insight.RunningOut})).Groups[0].Concerns[0]
	assert.WithinDuration(t, f.clock.Now().Add(day*1000/450), *first.At, time.Minute)

	// No review runs between these and the next reading.
	f.grant(out, grants.Input{ExtraUnits: 50_000}, 30*day)
	f.grant(fast, grants.Input{BurstTokens: 50}, time.Hour)
	f.grant(gifted, grants.Input{ExtraUnits: 5}, 30*day)
	must(grants.New(f.store).Approve(ctx, admin, asked.Request.ID, grants.Answer{}))
	must(accounts.New(f.store).ChangePlan(ctx, admin, "soon", accounts.PlanChangeInput{Plan: "huge", Effective: f.clock.Now().Add(day).Format(time.RFC3339)}))
	for _, slug := range []string{"stopped", "jumped", "over", "billed"} {
		must(accounts.New(f.store).Put(ctx, admin, slug, accounts.Input{Suspended: new(true)}))
	}
	assert.Equal(t, []string{"running_out later"}, f.today(insight.Query{}))

	// A burst that was too small, and a plan that shrank, bring accounts back.
	f.clock.Advance(time.Minute)
	f.post(refused(fast, client.RateLimited, 1))
	f.review()
	f.plan("hard", plans.Input{Quota: &plans.Quota{Units: 2500}})
	f.review()
	assert.ElementsMatch(t, []string{"out_of_units later", "out_of_units soon", "throttled fast", "running_out calm"}, f.today(insight.Query{}))

	f.clock.Advance(16 * time.Minute)
	assert.Empty(t, f.today(insight.Query{Kind: insight.Throttled}))
}

func TestTodayFiltersPagesAndNeedsNoJobAtFirst(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("huge", plans.Input{})
	for n := range int64(insight.PageSize + 1) {
		f.post(refused(f.account(fmt.Sprint("shop-", n), "huge"), client.RateLimited, 100-n))
	}
	require.NoError(t, series.New(f.store).RollUp(ctx))
	var manager int64
	require.NoError(t, f.store.Pool.QueryRow(ctx,
		`INSERT INTO users (email, name, role, created_at) VALUES ('m@example.com', 'm', 'manager', $1) RETURNING id`, f.clock.Now()).Scan(&manager))
	must(accounts.New(f.store).Put(ctx, admin, "shop-9", accounts.Input{ManagerID: new(strconv.FormatInt(manager, 10))}))

	all := must(f.Today(ctx, admin, insight.Query{}))
	assert.False(t, all.Behind)
	assert.Len(t, all.Groups[0].Concerns, insight.GroupSize)
	assert.True(t, all.Groups[0].More)
	assert.Equal(t, []string{"throttled shop-9"}, f.today(insight.Query{ManagerID: manager}))

	queries := func(page int) (int64, insight.Group) {
		before := f.store.Pool.Stat().AcquireCount()
		group := must(f.Today(ctx, admin, insight.Query{Kind: insight.Throttled, Page: page})).Groups[0]
		return f.store.Pool.Stat().AcquireCount() - before, group
	}
	many, _ := queries(1)
	few, last := queries(2)
	assert.Equal(t, few, many)
	assert.Equal(t, "shop-40", last.Concerns[0].Account)
	assert.EqualValues(t, insight.PageSize+1, last.Total)
	assert.False(t, last.More)

	for _, q := range []insight.Query{{Kind: "other"}, {Page: 2}, {Kind: insight.Throttled, Page: -1}} {
		_, err := f.Today(ctx, admin, q)
		assert.True(t, fault.Is(err, fault.Invalid), q)
	}
	_, err := f.Today(ctx, access.Actor{Role: access.Partner}, insight.Query{})
	assert.True(t, fault.Is(err, fault.Forbidden))
}

func TestTodayCountsNoGrantOfASuspendedAccount(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("open", plans.Input{Quota: &plans.Quota{Units: 1000}})
	acme := f.account("acme", "open")
	for range insight.GroupSize + 1 {
		f.grant(acme, grants.Input{ExtraUnits: 5}, time.Hour)
	}
	f.clock.Advance(45 * time.Minute)
	require.Len(t, f.today(insight.Query{Kind: insight.GrantEnding}), insight.GroupSize+1)
	must(accounts.New(f.store).Put(t.Context(), admin, "acme", accounts.Input{Suspended: new(true)}))
	assert.Empty(t, must(f.Today(t.Context(), admin, insight.Query{})).Groups)
}
