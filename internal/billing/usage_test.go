package billing_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestAMonthWithAGrantAndTieredOverage(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	march := at("2027-03-01T00:00:00+01:00")
	f.clock.Set(march)
	f.plan("pro", &plans.Quota{Units: 1_000_000, Overage: plans.Bill}, &plans.Price{Currency: "USD", Base: "499.00", OverageTiers: []plans.Tier{
		{UpTo: new(int64(500_000)), PerUnit: "0.0004"}, {PerUnit: "0.0002"},
	}})
	acme := f.account("acme", "pro", accounts.Input{TimeZone: new("Europe/Berlin")})
	f.grant(acme, grants.Input{ExtraUnits: 200_000, EndsAt: new(at("2027-03-20T00:00:00+01:00"))})
	f.use(acme, 150_000)
	f.clock.Set(at("2027-03-25T00:00:00Z"))
	f.use(acme, 1_700_000)
	f.post(acme, usage.Entry{Origin: usage.Origin{Outcome: usage.Refused, Reason: client.RateLimited}, Calls: 3})
	f.post(acme, usage.Entry{Origin: usage.Origin{Outcome: usage.Observed, Reason: client.RateLimited}, Calls: 4})
	f.post(acme, usage.Entry{Origin: usage.Origin{Outcome: usage.Shadowed, Reason: client.RateLimited}, Calls: 5})

	f.clock.Set(at("2027-04-02T00:00:00Z"))
	reply, err := json.Marshal(f.usage(acme, march))
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"period_start":"2027-02-28T23:00:00Z","period_end":"2027-03-31T22:00:00Z",
		"requests":6,"refused":3,"observed":4,"shadowed":5,"refused_by_reason":{"rate_limited":3},
		"units":1850000,"included":1000000,"granted":150000,"overage":700000,"unbilled":0,
		"currency":"USD","base_amount":"499.00","grants_amount":"0.00","overage_amount":"240.00","total_amount":"739.00"
	}`, string(reply))
	assert.Equal(t, "499.00", f.usage(acme, time.Time{}).TotalAmount)
}

func TestAPlanChangeRepricesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	quota := &plans.Quota{Overage: plans.Bill}
	f.plan("one", quota, &plans.Price{Currency: "USD", OveragePerUnit: "0.01"})
	f.plan("three", quota, &plans.Price{Currency: "USD", OveragePerUnit: "0.03"})
	acme := f.account("acme", "one", accounts.Input{})
	f.use(acme, 100)
	f.clock.Advance(day)
	_, err := accounts.New(f.store).ChangePlan(t.Context(), admin, "acme", accounts.PlanChangeInput{Plan: "three", Effective: "now"})
	require.NoError(t, err)
	f.use(acme, 10)
	assert.Equal(t, "1.30", f.usage(acme, time.Time{}).OverageAmount, "though the account was read before the change")

	f.clock.Advance(day)
	f.plan("three", quota, &plans.Price{Currency: "USD", OveragePerUnit: "5"})
	f.use(acme, 10)
	first := f.usage(acme, time.Time{})
	assert.Equal(t, "1.60", first.OverageAmount, "a new price waits for the next period")
	f.clock.Set(first.PeriodEnd)
	f.use(acme, 10)
	assert.Equal(t, "50.00", f.usage(acme, time.Time{}).OverageAmount)
	assert.Equal(t, first, f.usage(acme, first.PeriodStart))
}

func TestStandingCountsWhatGrantsHaveLeft(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	ctx := t.Context()
	f.plan("capped", &plans.Quota{Units: 100, Overage: plans.Bill, OverageCeiling: new(int64(50))}, nil)
	acme := f.account("acme", "capped", accounts.Input{})
	key, err := keys.New(f.store).Create(ctx, admin, acme.ID, keys.Input{Name: "prod"})
	require.NoError(t, err)
	lasting := f.grant(acme, grants.Input{ExtraUnits: 30})
	own := f.grant(acme, grants.Input{ExtraUnits: 1000, KeyID: new(strconv.FormatInt(key.ID, 10))})
	f.grant(acme, grants.Input{ExtraUnits: 2000, StartsAt: new(f.clock.Now().AddDate(1, 0, 0))})
	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{acme.ID: access.Reader}}
	standing := func() billing.Standing {
		s, err := f.Standing(ctx, partner, acme)
		require.NoError(t, err)
		return s
	}

	f.use(acme, 110)
	s := standing()
	assert.Equal(t, &billing.Allowance{Quota: 100, Total: 130, Left: 20, OverageLeft: new(int64(50))}, s.Allowance)
	require.Len(t, s.Grants, 2)
	assert.Equal(t, []int64{lasting, 20, own, 1000}, []int64{s.Grants[0].ID, s.Grants[0].UnitsLeft, s.Grants[1].ID, s.Grants[1].UnitsLeft})
	assert.Empty(t, s.Grants[0].Reason, "reasons are for staff")

	f.clock.Set(s.PeriodEnd)
	assert.Equal(t, &billing.Allowance{Quota: 100, Total: 120, Left: 120, OverageLeft: new(int64(50))}, standing().Allowance)
	f.use(acme, 169)
	assert.False(t, standing().Allowance.Exhausted())
	f.use(acme, 8)
	f.post(acme, usage.Entry{Origin: usage.Origin{Outcome: usage.Refused, Reason: client.QuotaExceeded, Limit: "quota"}, Calls: 2})
	require.NoError(t, series.New(f.store).RollUp(ctx))
	s = standing()
	assert.True(t, s.Allowance.Exhausted())
	assert.Equal(t, usage.Classes{Included: 100, Granted: 20, Overage: 50, Unbilled: 7}, s.Classes)
	assert.Len(t, s.Grants, 1)
	assert.Equal(t, []series.Refusal{{Reason: client.QuotaExceeded, Limit: "quota", Refused: 2}}, s.RecentRefusals)

	f.plan("capped", &plans.Quota{Units: 40}, nil)
	assert.Equal(t, &billing.Allowance{Quota: 40, Total: 60, OverageLeft: new(int64(0))}, standing().Allowance)
	f.plan("capped", nil, nil)
	assert.Nil(t, standing().Allowance)
}

type queryCounter struct{ atomic.Int64 }

func (c *queryCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*queryCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestStandingsTakeNoMoreQueriesForMoreAccounts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var list []accounts.Account
	for i := range 6 {
		slug := fmt.Sprint("n", i)
		f.plan(slug, &plans.Quota{Units: int64(i)}, nil)
		list = append(list, *f.account(slug, slug, accounts.Input{}))
		f.grant(&list[i], grants.Input{ExtraUnits: 10})
	}
	config, counter := f.store.Pool.Config(), &queryCounter{}
	config.ConnConfig.Tracer = counter
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	defer pool.Close()
	store := &change.Store{Pool: pool, Clock: f.clock.Now}
	queries := func(list []accounts.Account) int64 {
		standings, err := billing.New(store, series.New(store)).Standings(t.Context(), admin, list)
		require.NoError(t, err)
		require.Len(t, standings, len(list))
		for i, s := range standings {
			assert.EqualValues(t, i+10, s.Allowance.Left)
		}
		return counter.Swap(0)
	}
	assert.Equal(t, queries(list[:1]), queries(list))
	queries(nil)
}

func TestUsageIsPrivateAndChecksItsInput(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("free", nil, nil)
	own, other := f.account("own", "free", accounts.Input{}), f.account("other", "free", accounts.Input{})
	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{own.ID: access.Owner}}
	used, err := f.Usage(t.Context(), partner, own, time.Time{})
	require.NoError(t, err)
	assert.Equal(t, "0.00", used.OverageAmount)

	for code, actor := range map[fault.Code]access.Actor{fault.NotFound: partner, fault.Forbidden: {Role: access.Service}} {
		_, err = f.Usage(t.Context(), actor, other, time.Time{})
		assert.True(t, fault.Is(err, code))
		_, err = f.Standings(t.Context(), actor, []accounts.Account{*own, *other})
		assert.True(t, fault.Is(err, code))
	}
	_, err = f.Usage(t.Context(), admin, own, at("9999-01-01T00:00:00Z"))
	require.ErrorContains(t, err, "at must be in the years")
}
