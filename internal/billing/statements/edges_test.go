package statements_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestAGrantFromBeforeTheAccountsStartIsBilledThen(t *testing.T) {
	t.Parallel()
	f, april := newFixture(t), at("2027-04-01T00:00:00Z")
	acme := f.account("acme", "pro", accounts.Input{StartsAt: &april})
	for price, end := range map[string]string{"1200": "2028-03-01T00:00:00Z", "7": "2027-04-01T00:00:00Z"} {
		must(grants.New(f.store).Submit(t.Context(), admin, acme, grants.Input{Reason: "Deal", ExtraUnits: 10, Price: &price, EndsAt: new(at(end))}))
	}
	f.freezeAt("2027-06-02T00:00:00Z")
	assert.Equal(t, []string{"1300.00", "100.00"}, f.totals("acme"), "the one that was over by the start is free")
}

func TestAClosedAccountKeepsItsCurrencyWhenItsPlanTakesAnother(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.account("midway", "pro", accounts.Input{EndsAt: new(at("2027-03-16T12:00:00Z"))})
	f.account("boundary", "pro", accounts.Input{EndsAt: new(at("2027-04-01T00:00:00Z"))})
	credit := func(slug string) {
		made := must(f.Adjust(t.Context(), admin, slug, statements.AdjustmentInput{Kind: statements.Credit, Amount: "5", Reason: "Goodwill"}))
		assert.Equal(t, "USD", made.Currency, slug)
	}
	f.clock.Set(at("2027-04-01T01:00:00Z"))
	f.plan("pro", nil, &plans.Price{Currency: "EUR", Base: "90"})
	credit("midway")
	f.freezeAt("2027-06-02T00:00:00Z")
	credit("midway")
	credit("boundary")
	f.freezeAt("2027-06-03T00:00:00Z")
	all := f.statements("")
	require.Len(t, all, 4)
	for _, s := range all {
		assert.Equal(t, "USD", s.Currency)
	}
}

func TestAPricedGrantFixesTheAccountsCurrency(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("free", nil, nil)
	f.plan("yen", nil, &plans.Price{Currency: "JPY"})
	acme := f.account("acme", "free", accounts.Input{})
	change := must(f.accounts.ChangePlan(ctx, admin, "acme", accounts.PlanChangeInput{Plan: "pro", Effective: accounts.EffectiveNextPeriod}))
	must(grants.New(f.store).Submit(ctx, admin, acme, grants.Input{Reason: "Deal", ExtraUnits: 10, Price: new("99")}))
	must(f.accounts.CancelPlanChange(ctx, admin, "acme", change.ID))
	_, err := f.accounts.ChangePlan(ctx, admin, "acme", accounts.PlanChangeInput{Plan: "yen", Effective: accounts.EffectiveNow})
	require.ErrorContains(t, err, "billed in USD")
	f.freezeAt("2027-04-02T00:00:00Z")
	march := f.statements("acme")[0]
	assert.Equal(t, "99.00 USD", march.TotalAmount+" "+march.Currency)
}

func TestACreditInYenIsAWholeNumber(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("yen", nil, &plans.Price{Currency: "JPY"})
	f.account("acme", "yen", accounts.Input{})
	_, err := f.Adjust(t.Context(), admin, "acme", statements.AdjustmentInput{Kind: statements.Credit, Amount: "5.5", Reason: "Outage"})
	require.ErrorContains(t, err, "must be a whole number")
	assert.Equal(t, "-5", must(f.Adjust(t.Context(), admin, "acme", statements.AdjustmentInput{Kind: statements.Credit, Amount: "5.00", Reason: "Outage"})).Amount)
}

func TestAClockThatJumpsAheadFreezesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.account("acme", "pro", accounts.Input{})
	own := at("2027-04-02T00:00:00Z")
	f.CheckClockAgainst(own.UTC)
	f.clock.Set(own.AddDate(1, 0, 0))
	require.ErrorContains(t, f.Freeze(t.Context(), caughtUp), "ahead of this node's")
	assert.Empty(t, f.statements("acme"))
	f.freezeAt("2027-04-02T00:59:00Z")
	assert.Len(t, f.statements("acme"), 1)
}

func TestOnlyAnAdminAddsAnAccountThatIsFrozenAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.clock.Set(at("2027-03-10T00:00:00Z"))
	add := func(slug, start string) error {
		in := accounts.Input{Name: &slug, Plan: new("pro"), StartsAt: new(at(start)), BillingAnchor: new(at("2027-03-01T00:00:00Z"))}
		_, err := f.accounts.Put(t.Context(), access.Actor{Role: access.Manager}, slug, in)
		return err
	}
	err := add("typo", "2026-03-20T00:00:00Z")
	require.True(t, fault.Is(err, fault.Forbidden))
	assert.Equal(t, "starts_at", fault.From(err).Fields[0].Name)
	require.NoError(t, add("recent", "2027-03-01T00:00:00Z"))
	require.NoError(t, add("veteran", "2019-03-01T00:00:00Z"))
	f.freezeAt("2027-03-10T00:01:00Z")
	assert.Empty(t, f.statements(""))
}

func TestUsageUnderAStartOutsideTheCalendarIsStated(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	acme := f.account("acme", "pro", accounts.Input{})
	f.freezeAt("2027-03-12T00:00:00Z")
	stray := f.call(acme, 1100)
	stray.Period, stray.Allowances = at("2027-03-10T00:00:00Z").Unix(), slices.Clone(stray.Allowances)
	for i := range stray.Allowances {
		stray.Allowances[i].Period = stray.Period
	}
	f.post(stray)
	f.freezeAt("2027-04-02T00:00:00Z")
	f.freezeAt("2027-04-03T00:00:00Z")
	stray.Unclassed = 50
	f.post(stray)
	f.freezeAt("2027-05-02T00:00:00Z")
	assert.Equal(t, []string{"100.00", "101.50"}, f.totals("acme"))
	assert.Len(t, f.acmeAdjustments(), 2)
}

func TestUsageOfAPeriodThatWaitsIsNoWorkUntilItIsDue(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	call := f.call(f.account("acme", "pro", accounts.Input{}), 1100)
	f.freezeAt("2027-04-01T00:30:00Z")
	f.post(call)
	require.NoError(t, f.Freeze(t.Context(), func(context.Context) error { return errors.New("there was nothing to do") }))
	f.freezeAt("2027-04-01T02:00:00Z")
	assert.Equal(t, []string{"101.00"}, f.totals("acme"))
}

func TestABasePriceDrillsDownToItsOwnDays(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("max", &plans.Quota{Units: 5000}, &plans.Price{Currency: "USD", Base: "200"})
	acme := f.account("acme", "pro", accounts.Input{})
	f.use(acme, 30)
	f.clock.Set(at("2027-03-16T00:00:00Z"))
	must(f.accounts.ChangePlan(ctx, admin, "acme", accounts.PlanChangeInput{Plan: "max", Effective: accounts.EffectiveNow}))
	f.use(acme, 12)
	require.NoError(t, series.New(f.store).RollUp(ctx))
	f.freezeAt("2027-04-02T00:00:00Z")
	march := f.statements("acme")[0]
	for position, want := range []int64{42, 30, 12} {
		assert.Equal(t, want, must(f.Usage(ctx, admin, &march, position)).Total.Included)
	}
	assert.False(t, must(f.Usage(ctx, admin, &march, 0)).Expired)
	f.clock.Set(at("2029-04-02T00:00:00Z"))
	assert.True(t, must(f.Usage(ctx, admin, &march, 0)).Expired)
}
