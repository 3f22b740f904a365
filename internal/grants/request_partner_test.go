package grants_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
)

func TestAPartnersRequestIsGrantedUnderTheManagersBudget(t *testing.T) {
	t.Parallel()
	f, ctx := setUp(t), t.Context()
	manager := f.manager("m", 120_000)
	owner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{f.account: access.Owner}}
	ask := func(in grants.Wish) grants.Request {
		t.Helper()
		in.Reason = "sale"
		r, err := f.Ask(ctx, owner, f.account, in)
		require.NoError(t, err)
		return r
	}
	spent := func() int64 {
		budget, err := f.Budget(ctx, admin, manager.UserID)
		require.NoError(t, err)
		return budget.Spent
	}

	end := f.in(5)
	first := ask(grants.Wish{Tier: "launch-day", EndsAt: end})
	assert.Empty(t, f.loaded(f.account))
	f.clock.Advance(time.Hour)
	first, err := f.Approve(ctx, manager, first.ID, grants.Answer{})
	require.NoError(t, err)
	grant := f.get(*first.GrantID)
	assert.Equal(t, &manager.UserID, grant.AuthorID)
	assert.Equal(t, end, grant.EndsAt, "an end that was named stays")
	assert.EqualValues(t, 100_000, spent())

	second, err := f.Approve(ctx, manager, ask(grants.Wish{Tier: "top-up"}).ID, grants.Answer{Note: "good customer", Reply: "Enjoy."})
	require.NoError(t, err)
	assert.Equal(t, grants.Pending, second.State)
	assert.Equal(t, grants.OverBudget, second.Referral)
	seen, err := f.Asked(ctx, owner, f.account, 0, 1)
	require.NoError(t, err)
	assert.Empty(t, seen[0].Note+seen[0].Reply+string(seen[0].Referral))
	second, err = f.Approve(ctx, admin, second.ID, grants.Answer{})
	require.NoError(t, err)
	assert.Equal(t, "Enjoy.", second.Reply)
	assert.EqualValues(t, 150_000, spent())

	third := ask(grants.Wish{Tier: " Top-Up "})
	_, err = f.Decline(ctx, manager, third.ID, grants.Answer{Note: "no"})
	require.ErrorContains(t, err, "reply is required")
	_, err = f.Approve(ctx, owner, third.ID, grants.Answer{})
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = f.TakeBack(ctx, owner, f.account, f.submit(manager, grants.Input{BurstTokens: 1}).Request.ID)
	assert.True(t, fault.Is(err, fault.NotFound), "a manager's request is not the partner's")

	_, _, err = f.PutTier(ctx, admin, "kept", grants.TierInput{Name: "Kept", ExtraUnits: 1})
	require.NoError(t, err)
	for cause, in := range map[string]grants.Wish{
		"tier must be one of those on offer": {Tier: "kept", Reason: "r"},
		"ends_at is later than":              {Tier: "quick-boost", Reason: "r", EndsAt: f.in(5)},
		"starts_at is in the past":           {Tier: "top-up", Reason: "r", StartsAt: new(f.clock.Now().AddDate(-1, 0, 0))},
		"reason is required":                 {Tier: "quick-boost"},
	} {
		_, err = f.Ask(ctx, owner, f.account, in)
		assert.ErrorContains(t, err, cause)
	}
	for range grants.MaxAsking - 1 {
		ask(grants.Wish{Tier: "top-up"})
	}
	_, err = f.Ask(ctx, owner, f.account, grants.Wish{Tier: "top-up", Reason: "r"})
	assert.True(t, fault.Is(err, fault.Conflict), err)
}

func TestARequestForATierThatWasArchivedGoesToAnAdmin(t *testing.T) {
	t.Parallel()
	f, ctx := setUp(t), t.Context()
	asked, err := f.Ask(ctx, admin, f.account, grants.Wish{Tier: "top-up", Reason: "sale"})
	require.NoError(t, err)
	_, _, err = f.PutTier(ctx, admin, "top-up", grants.TierInput{Name: "Top-up", ExtraUnits: 1, Archived: true})
	require.NoError(t, err)
	answered, err := f.Approve(ctx, f.manager("m", 120_000), asked.ID, grants.Answer{})
	require.NoError(t, err)
	assert.Equal(t, grants.Pending, answered.State)
	assert.Equal(t, grants.TierIsGated, answered.Referral)
}
