package accounts_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

func TestPlanChanges(t *testing.T) {
	t.Parallel()
	f, ctx := setUp(t), t.Context()
	f.put("acme", onPro)
	f.put("other", onPro)
	f.clock.Set(date(3, 11, 0))
	now := f.move("acme", "scale", "now")
	next := f.move("acme", "free", " Next_Period ")
	dated := f.move("acme", "pro", "2027-03-20T02:00:00+02:00")
	assert.Equal(t, "scale", f.get("acme").Plan)
	assert.Equal(t, []accounts.Stint{
		{PlanID: f.planIDs["pro"], Since: date(3, 10, 12), Until: date(3, 11, 0)},
		{PlanID: f.planIDs["scale"], Since: date(3, 11, 0), Until: date(3, 20, 0)},
		{PlanID: f.planIDs["pro"], Since: date(3, 20, 0), Until: date(4, 10, 12)},
		{PlanID: f.planIDs["free"], Since: date(4, 10, 12)},
	}, f.get("acme").Stints)

	_, err := f.CancelPlanChange(ctx, manager, "acme", now.ID)
	assertFault(t, err, fault.Conflict)
	_, err = f.CancelPlanChange(ctx, manager, "other", dated.ID)
	assertFault(t, err, fault.NotFound)
	_, err = f.CancelPlanChange(ctx, manager, "acme", dated.ID+1)
	assertFault(t, err, fault.NotFound)
	for range 2 {
		dated, err = f.CancelPlanChange(ctx, manager, "acme", dated.ID)
		require.NoError(t, err)
		assert.Equal(t, new(date(3, 11, 0)), dated.CancelledAt)
	}
	assert.Equal(t, []string{"plan_change.create", "plan_change.create", "plan_change.create", "plan_change.cancel"}, f.actions()[2:])

	page, cursor, err := f.PlanChanges(ctx, manager, "acme", "", 2)
	require.NoError(t, err)
	assert.Equal(t, []accounts.PlanChange{dated, next}, page)
	page, cursor, err = f.PlanChanges(ctx, manager, "acme", cursor, 2)
	require.NoError(t, err)
	assert.Equal(t, []accounts.PlanChange{now}, page)
	assert.Empty(t, cursor)
	_, _, err = f.PlanChanges(ctx, manager, "acme", "x", 0)
	assertFault(t, err, fault.Invalid, "cursor")

	f.clock.Set(next.EffectiveAt.Add(-time.Millisecond))
	assert.Equal(t, "scale", f.get("acme").Plan)
	f.clock.Set(next.EffectiveAt)
	assert.Equal(t, "free", f.get("acme").Plan)
}

func TestPlanChangeRefusals(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.put("acme", onPro)
	f.clock.Advance(500 * time.Millisecond)
	for _, effective := range []string{"", "tomorrow", "2027-04-01", "2027-03-10T11:59:59Z", "9999-01-01T00:00:00Z"} {
		assertFault(t, f.tryMove("acme", "scale", effective), fault.Invalid, "effective")
	}
	assertFault(t, f.tryMove("acme", "none", "now"), fault.Invalid, "plan")
	assertFault(t, f.tryMove("nobody", "scale", "now"), fault.NotFound)
	assert.Equal(t, f.clock.Now(), f.move("acme", "scale", "2027-03-10T12:00:00Z").EffectiveAt, "this very second is now")

	for range accounts.MaxScheduledChanges {
		f.move("acme", "free", "next_period")
	}
	assertFault(t, f.tryMove("acme", "free", "next_period"), fault.Conflict, "effective")
	f.move("acme", "pro", "now")
}

func TestPlanChangeKeepsOneCurrency(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.put("acme", `{"name":"Acme","plan":"free"}`)
	scheduled := f.move("acme", "euro", "next_period")
	assertFault(t, f.tryMove("acme", "pro", "now"), fault.Conflict, "plan")
	_, err := f.CancelPlanChange(t.Context(), manager, "acme", scheduled.ID)
	require.NoError(t, err)
	f.move("acme", "pro", "now")

	f.clock.Advance(day)
	f.move("acme", "free", "now")
	f.clock.Advance(90 * day)
	assertFault(t, f.tryMove("acme", "euro", "now"), fault.Conflict, "plan")
	f.move("acme", "scale", "now")
}

func TestNewPriceWaitsForTheNextPeriod(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{f.put("acme", onPro).ID: access.Reader}}
	f.put("other", `{"name":"Other","plan":"free"}`)
	plan := func(actor access.Actor, slug string) plans.Plan {
		plan, err := f.Plan(t.Context(), actor, slug)
		require.NoError(t, err)
		return plan
	}
	assert.Nil(t, plan(admin, "other").Price)
	f.clock.Advance(day)
	f.price("pro", &plans.Price{Currency: "USD", Base: "11"})
	f.clock.Advance(day)
	f.move("acme", "pro", "now")
	f.move("other", "pro", "now")
	assert.Equal(t, "10", plan(partner, "acme").Price.Base)
	assert.Equal(t, "11", plan(admin, "other").Price.Base)
	assert.Len(t, plan(partner, "acme").Prices, 1)
	assert.Len(t, plan(partner, "acme").Limits, 1, "the shadow limit is hidden")
	assert.Len(t, plan(admin, "acme").Limits, 2)

	f.clock.Set(date(4, 10, 12))
	assert.Equal(t, "11", plan(partner, "acme").Price.Base)
}

// Stints in Go and the account_stints view in SQL both equal a naive reading of
// the changes: the latest that is in effect, and of equals the one made last.
func TestStintsFollowTheChanges(t *testing.T) {
	t.Parallel()
	f, ctx, runs := setUp(t), t.Context(), 0
	start := f.clock.Now()
	rapid.Check(t, func(t *rapid.T) {
		runs++
		slug := fmt.Sprint("account-", runs)
		_, err := f.Put(ctx, admin, slug, f.input(onPro))
		require.NoError(t, err)
		var made []accounts.PlanChange
		for range rapid.IntRange(0, 5).Draw(t, "changes") {
			at := start.Add(time.Duration(rapid.IntRange(0, 3).Draw(t, "milliseconds")) * time.Millisecond)
			c, err := f.ChangePlan(ctx, admin, slug, accounts.PlanChangeInput{
				Plan: rapid.SampledFrom([]string{"free", "pro", "scale"}).Draw(t, "plan"), Effective: at.Format(time.RFC3339Nano),
			})
			require.NoError(t, err)
			made = append(made, c)
		}
		account, err := f.Get(ctx, admin, slug)
		require.NoError(t, err)
		require.Equal(t, f.planIDs["pro"], account.StintAt(start.Add(-day)).PlanID)
		for ms := range 4 {
			at, want := start.Add(time.Duration(ms)*time.Millisecond), accounts.PlanChange{Plan: "pro"}
			for _, c := range made {
				if !c.EffectiveAt.After(at) && !c.EffectiveAt.Before(want.EffectiveAt) {
					want = c
				}
			}
			stint := account.StintAt(at)
			require.Equal(t, f.planIDs[want.Plan], stint.PlanID)
			if !stint.Until.IsZero() {
				require.True(t, stint.Until.After(at))
				require.Equal(t, stint.Until, account.StintAt(stint.Until).Since)
				require.NotEqual(t, stint.PlanID, account.StintAt(stint.Until).PlanID)
			}
			var inView []int64
			const query = `SELECT array_agg(plan_id) FROM account_stints WHERE account_id = $1 AND since <= $2 AND until > $2`
			require.NoError(t, f.store.Pool.QueryRow(ctx, query, account.ID, at).Scan(&inView))
			require.Equal(t, []int64{stint.PlanID}, inView)
		}
	})
}
