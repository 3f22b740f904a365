package insight_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/pace"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestAReviewSearchesOnlyWhenThereIsNews(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("large", plans.Input{Quota: &plans.Quota{Units: 1_000_000}})
	f.plan("small", plans.Input{Quota: &plans.Quota{Units: 10}})
	f.post(used(f.account("acme", "large"), 10))
	f.review()
	queries := func() int64 {
		before := f.store.Pool.Stat().AcquireCount()
		require.NoError(t, f.Review(ctx))
		return f.store.Pool.Stat().AcquireCount() - before
	}
	assert.EqualValues(t, 1, queries())

	must(accounts.New(f.store).ChangePlan(ctx, admin, "acme", accounts.PlanChangeInput{Plan: "small", Effective: "now"}))
	assert.EqualValues(t, 3, queries(), "the news, the policy log and one review")
	assert.Equal(t, []string{"out_of_units acme"}, f.today(insight.Query{}))

	f.clock.Advance(32 * day)
	require.NoError(t, f.Review(ctx))
	var concerns int
	require.NoError(t, f.store.Pool.QueryRow(ctx, "SELECT count(*) FROM account_concerns").Scan(&concerns))
	assert.Zero(t, concerns, "the clock alone calls for a review")
}

func TestABusyNodeReviewsEveryAccountAndAnotherRepeatsNone(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("huge", plans.Input{})
	const count = 30 // More than a busy node's batch.
	for n := range count {
		f.post(refused(f.account(fmt.Sprint("shop-", n), "huge"), client.RateLimited, 1))
	}
	require.NoError(t, series.New(f.store).RollUp(ctx))
	require.NoError(t, f.Review(pace.While(ctx, func() bool { return true })))
	assert.Len(t, f.today(insight.Query{Kind: insight.Throttled}), count)

	f.clock.Advance(time.Second)
	require.NoError(t, insight.New(f.store).Review(ctx))
	var repeated int
	require.NoError(t, f.store.Pool.QueryRow(ctx, "SELECT count(*) FROM account_reviews WHERE reviewed_at = $1", f.store.Now()).Scan(&repeated))
	assert.Zero(t, repeated)
}
