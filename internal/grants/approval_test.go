package grants_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
)

// manager adds one with a budget of their own.
func (f fixture) manager(name string, units int64) access.Actor {
	f.t.Helper()
	actor := access.Actor{Role: access.Manager}
	require.NoError(f.t, f.store.Pool.QueryRow(f.t.Context(), `
		INSERT INTO users (email, name, role, created_at) VALUES ($1::text || '@example.test', $1, 'manager', $2)
		RETURNING id`, name, f.store.Now()).Scan(&actor.UserID))
	_, err := f.SetBudget(f.t.Context(), admin, actor.UserID, grants.BudgetSetting{Units: &units})
	require.NoError(f.t, err)
	return actor
}

func (f fixture) submit(actor access.Actor, in grants.Input) grants.Outcome {
	f.t.Helper()
	in.Reason = "launch"
	outcome, err := f.Submit(f.t.Context(), actor, f.account, in)
	require.NoError(f.t, err)
	return outcome
}

func (f fixture) putTier(slug string, in grants.TierInput) {
	f.t.Helper()
	in.Name = slug
	_, _, err := f.PutTier(f.t.Context(), admin, slug, in)
	require.NoError(f.t, err)
}

func (f fixture) spent(manager access.Actor) int64 {
	f.t.Helper()
	budget, err := f.Budget(f.t.Context(), manager, manager.UserID)
	require.NoError(f.t, err)
	return budget.Spent
}

func (f fixture) approve(r *grants.Request) grants.Status {
	f.t.Helper()
	approved, err := f.Approve(f.t.Context(), admin, r.ID, grants.Answer{})
	require.NoError(f.t, err)
	return f.get(*approved.GrantID)
}

func TestWhatWaits(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	manager := f.manager("m", 100)
	f.putTier("gated", grants.TierInput{BurstTokens: 1, NeedsApproval: true})
	for cause, in := range map[grants.Cause]grants.Input{
		grants.TierIsGated: {Tier: "gated"}, grants.CustomBurst: {BurstTokens: 1}, grants.OverBudget: {ExtraUnits: 101},
	} {
		assert.Empty(t, f.touched(func() { assert.Equal(t, cause, f.submit(manager, in).Request.Cause) }))
	}
	assert.Equal(t, grants.NoOwner, f.submit(access.Actor{Role: access.Manager}, grants.Input{Tier: "quick-boost"}).Request.Cause)
	waiting, err := grants.Waiting(t.Context(), f.store.Pool, []int64{f.account}, f.store.Now())
	require.NoError(t, err)
	assert.Len(t, waiting, 4)
	assert.Empty(t, f.loaded(f.account), "enforcement and billing see none of them")
	assert.Zero(t, f.spent(manager))

	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{f.account: access.Owner}}
	_, err = f.Requests(t.Context(), partner, grants.RequestFilter{AccountID: f.account, Limit: 10})
	assert.True(t, fault.Is(err, fault.Forbidden), err)

	assert.NotNil(t, f.submit(manager, grants.Input{ExtraUnits: 100}).Grant, "exactly the budget")
	assert.NotNil(t, f.submit(manager, grants.Input{Tier: " Quick-Boost"}).Grant, "a burst takes no budget")
	assert.NotNil(t, f.submit(admin, grants.Input{Tier: "gated"}).Grant)
}

func TestBudgetIsForACalendarMonthInUTC(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	manager, other := f.manager("m", 100), f.manager("other", 100)
	live := f.submit(manager, grants.Input{ExtraUnits: 60}).Grant
	coming := f.submit(manager, grants.Input{ExtraUnits: 30, StartsAt: f.in(2000)}).Grant
	assert.EqualValues(t, 90, f.spent(manager))
	assert.Zero(t, f.spent(other))
	for _, g := range []*grants.Status{live, coming} {
		_, err := f.Revoke(t.Context(), other, g.ID)
		require.NoError(t, err)
	}
	assert.EqualValues(t, 60, f.spent(manager), "only the grant that never started is given back")

	f.clock.Set(time.Date(2027, 3, 31, 23, 59, 59, 0, time.UTC))
	late := f.submit(manager, grants.Input{ExtraUnits: 41}).Request
	f.clock.Advance(time.Second)
	assert.Zero(t, f.spent(manager))
	f.approve(late)
	assert.EqualValues(t, 41, f.spent(manager))

	require.NoError(t, f.SetDefaultBudget(t.Context(), admin, grants.BudgetSetting{Units: new(int64(7))}))
	budget, err := f.SetBudget(t.Context(), admin, manager.UserID, grants.BudgetSetting{})
	require.NoError(t, err)
	assert.Equal(t, []int64{7, 41, 0}, []int64{budget.Units, budget.Spent, budget.Left})
	_, err = f.SetBudget(t.Context(), manager, manager.UserID, grants.BudgetSetting{})
	assert.True(t, fault.Is(err, fault.Forbidden), err)
}

func TestOnlyATiersPriceSparesTheBudget(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	manager := f.manager("m", 100)
	takes := func(in grants.Input) int64 {
		draft, err := f.Preview(t.Context(), manager, f.account, in)
		require.NoError(t, err)
		return draft.BudgetUnits
	}
	_, err := plans.New(f.store).Put(t.Context(), admin, "pro", plans.Input{
		Name: "Pro", Quota: &plans.Quota{Units: 10_000, Overage: plans.Bill}, Price: &plans.Price{Currency: "USD", OveragePerUnit: "0.01"},
	})
	require.NoError(t, err)
	f.clock.Advance(32 * 24 * time.Hour)
	for _, price := range []string{"0.00", "0.01", "5000"} {
		assert.EqualValues(t, 1000, takes(grants.Input{ExtraUnits: 1000, Price: &price}), price)
	}
	assert.Equal(t, grants.OverBudget, f.submit(manager, grants.Input{ExtraUnits: 101, Price: new("5000")}).Request.Cause)

	f.putTier("sold", grants.TierInput{ExtraUnits: 1000, Price: new("2"), Currency: "usd"})
	f.putTier("gift", grants.TierInput{ExtraUnits: 1000, Price: new("0"), Currency: "USD"})
	assert.Zero(t, takes(grants.Input{Tier: "sold"}))
	assert.EqualValues(t, 1000, takes(grants.Input{Tier: "gift"}))
}

func TestAManagersThirdOverlappingBurstWaits(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	manager := f.manager("m", 100)
	boost := func(hours int) grants.Input { return grants.Input{Tier: "quick-boost", StartsAt: f.in(hours)} }
	require.NotNil(t, f.submit(manager, grants.Input{ExtraUnits: 1}).Grant)
	for range 2 {
		require.NotNil(t, f.submit(manager, boost(4)).Grant)
	}
	assert.Equal(t, grants.StackedBurst, f.submit(manager, boost(1)).Request.Cause)
	assert.NotNil(t, f.submit(manager, boost(0)).Grant, "it ends as they start")
	assert.NotNil(t, f.submit(manager, boost(8)).Grant, "it starts as they end")
	assert.NotNil(t, f.submit(manager, grants.Input{ExtraUnits: 1}).Grant, "units are no burst")
	assert.NotNil(t, f.submit(admin, boost(4)).Grant)
}

func TestGrantsAtOnceCannotOverspend(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	manager := f.manager("m", 100)
	var ids []int64
	for i := range 12 {
		ids = append(ids, f.addAccount(fmt.Sprint("account-", i), "free"))
	}
	var group sync.WaitGroup
	for _, id := range ids {
		group.Go(func() {
			_, err := f.Submit(t.Context(), manager, id, grants.Input{Reason: "r", ExtraUnits: 30})
			assert.NoError(t, err)
		})
	}
	group.Wait()
	assert.Len(t, f.loaded(ids...), 3)
	assert.EqualValues(t, 90, f.spent(manager))
}

func TestApprovingKeepsALengthOrAnEnd(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	manager := f.manager("m", 0)
	f.putTier("hour", grants.TierInput{ExtraUnits: 5, DurationSeconds: 3600})
	now := f.submit(manager, grants.Input{Tier: "hour"}).Request
	begun := f.submit(manager, grants.Input{ExtraUnits: 1, StartsAt: f.in(1), EndsAt: f.in(5)}).Request
	over := f.submit(manager, grants.Input{Tier: "hour", StartsAt: f.in(2)}).Request
	f.putTier("hour", grants.TierInput{ExtraUnits: 999, Archived: true})
	f.clock.Advance(3 * time.Hour)

	var g grants.Status
	assert.Equal(t, []int64{f.account}, f.touched(func() { g = f.approve(now) }))
	assert.Equal(t, grants.Status{State: grants.Live, Grant: grants.Grant{
		ID: g.ID, AccountID: f.account, Tier: new("hour"), TierName: "hour", Reason: "launch", AuthorID: &manager.UserID,
		Lifts: grants.LiftsShort, ExtraUnits: 5, StartsAt: f.store.Now(), EndsAt: f.in(1), CreatedAt: f.store.Now(),
	}}, g)
	g = f.approve(begun)
	assert.Equal(t, []time.Time{f.store.Now(), *f.in(2)}, []time.Time{g.StartsAt, *g.EndsAt})

	_, err := f.Approve(t.Context(), admin, over.ID, grants.Answer{})
	require.ErrorContains(t, err, "has passed")
	waiting, err := grants.Waiting(t.Context(), f.store.Pool, []int64{f.account}, f.store.Now())
	require.NoError(t, err)
	assert.Empty(t, waiting)
}

func TestARequestIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	ctx, manager, none := t.Context(), f.manager("m", 0), grants.Answer{}
	ask := func() *grants.Request { return f.submit(manager, grants.Input{ExtraUnits: 1}).Request }

	twice := ask()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			_, err := f.Approve(ctx, admin, twice.ID, none)
			assert.NoError(t, err)
		})
	}
	group.Wait()
	assert.Len(t, f.loaded(f.account), 1)

	r := ask()
	_, err := f.Approve(ctx, manager, r.ID, none)
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = f.Withdraw(ctx, f.manager("other", 0), r.ID, none)
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = f.Decline(ctx, admin, r.ID, none)
	require.ErrorContains(t, err, "note is required")
	_, err = f.Withdraw(ctx, manager, r.ID, none)
	require.NoError(t, err)
	_, err = f.Approve(ctx, admin, r.ID, none)
	require.ErrorContains(t, err, "already withdrawn")

	key, err := keys.New(f.store).Create(ctx, admin, f.account, keys.Input{Name: "k"})
	require.NoError(t, err)
	keyed := f.submit(manager, grants.Input{BurstTokens: 1, KeyID: new(fmt.Sprint(key.ID))}).Request
	_, err = keys.New(f.store).Revoke(ctx, admin, key.ID)
	require.NoError(t, err)
	_, err = f.Approve(ctx, admin, keyed.ID, none)
	require.ErrorContains(t, err, "revoked key")

	before := ask()
	for range grants.MaxLive - 1 {
		f.create(grants.Input{ExtraUnits: 1})
	}
	_, err = f.Approve(ctx, admin, before.ID, none)
	require.ErrorContains(t, err, "16 grants live", "waiting held no place")
}

func TestBadTiersNameTheField(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	for field, in := range map[string]grants.TierInput{
		"name":             {ExtraUnits: 1},
		"description":      {Name: "n", ExtraUnits: 1, Description: "\x00"},
		"burst_tokens":     {Name: "n"},
		"duration_seconds": {Name: "n", BurstTokens: 1, RefillPerSecond: 1},
		"currency":         {Name: "n", ExtraUnits: 1, Price: new("1")},
		"slug":             {Name: "n", ExtraUnits: 1, Revision: new(int64(0))},
	} {
		_, _, err := f.PutTier(t.Context(), admin, "top-up", in)
		require.Error(t, err, field)
		assert.Equal(t, field, fault.From(err).Fields[0].Name)
	}
	f.putTier("old", grants.TierInput{ExtraUnits: 1, Archived: true})
	f.putTier("euro", grants.TierInput{ExtraUnits: 1, Price: new("1"), Currency: "EUR"})
	for message, in := range map[string]grants.Input{
		"tier is archived":               {Tier: "old"},
		"tier is priced in EUR":          {Tier: "euro"},
		"tier must be the slug":          {Tier: "\x00"},
		"extra_units is set by the tier": {Tier: "top-up", ExtraUnits: 9},
		"price is set by the tier":       {Tier: "top-up", Price: new("0.01")},
	} {
		_, err := f.Preview(t.Context(), admin, f.account, in)
		require.ErrorContains(t, err, message)
	}
}
