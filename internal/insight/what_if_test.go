package insight_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

func TestWhatIfMarksTheCheapestPlanThatWouldHaveServed(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	usd := func(base, perUnit string) *plans.Price {
		return &plans.Price{Currency: "USD", Base: base, OveragePerUnit: perUnit}
	}
	reports := must(endpoints.New(f.store).Add(ctx, admin, endpoints.Input{Method: "GET", Path: "/reports"}))
	f.plan("small", plans.Input{Quota: &plans.Quota{Units: 1000, Overage: plans.Bill}, Price: usd("10", "0.10")})
	f.plan("large", plans.Input{Quota: &plans.Quota{Units: 5000}, Price: usd("40", "")})
	f.plan("capped", plans.Input{Quota: &plans.Quota{Units: 1000, Overage: plans.Bill, OverageCeiling: new(int64(500))}, Price: usd("1", "0.01")})
	f.plan("euro", plans.Input{Price: &plans.Price{Currency: "EUR", Base: "1"}})
	f.plan("slow", plans.Input{Price: usd("2", ""), Limits: []plans.Limit{{Name: "hourly", Limit: 10, WindowSeconds: 3600}}})
	f.plan("basic", plans.Input{Price: usd("3", ""), Overrides: []plans.Override{{Method: "GET", Path: "/reports", Blocked: true}}})
	acme := f.account("acme", "small")
	f.account("rival", "small")
	f.plan("theirs", plans.Input{PrivateTo: "rival"})
	require.Len(t, must(f.WhatIf(ctx, admin, acme)).Periods, 1, "a new account has its period so far")

	for n, units := range []int64{9999, 500, 2000, 3000} {
		if n == 3 {
			f.grant(acme, grants.Input{ExtraUnits: 1000}, day)
		}
		entry := used(acme, units)
		entry.Endpoint = reports.ID
		f.post(entry)
		f.clock.Set(f.clock.Now().AddDate(0, 1, 0))
	}
	f.plan("large", plans.Input{Quota: &plans.Quota{Units: 5000}, Price: usd("50", "")})
	f.review()

	w := must(f.WhatIf(ctx, admin, acme))
	var lines []string
	for _, o := range w.Options {
		lines = append(lines, fmt.Sprintln(o.Plan, o.Total.TotalAmount, o.Cheapest, o.UnitsShort, o.Obstacle, o.Cause))
	}
	assert.Equal(t, []string{
		"large 150.00 true 0  \n", "small 230.00 false 0  \n", "euro 3.00 false 0 other_currency \n", "slow 6.00 false 0 rate_too_low hourly\n",
		"basic 9.00 false 0 endpoint_blocked GET /reports\n", "capped 13.00 false 1000 quota_too_small \n",
	}, lines)
	for i, billed := range w.Periods {
		assert.Equal(t, billed.Amounts, w.Options[1].Amounts[i], "the current plan costs what was billed")
	}
}

func TestWhatIfLeavesRecordedUsageOutOfTheBusiestDay(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("open", plans.Input{})
	f.plan("slow", plans.Input{Limits: []plans.Limit{{Name: "hourly", Limit: 10, WindowSeconds: 3600}}})
	acme := f.account("acme", "open")
	slow := func() (obstacle string) {
		f.review()
		for _, o := range must(f.WhatIf(ctx, admin, acme)).Options {
			obstacle += string(o.Obstacle)
		}
		return obstacle
	}
	recorded := used(acme, 50_000)
	recorded.Calls = 0
	f.post(recorded, used(acme, 5))
	must(f.store.Pool.Exec(ctx, "INSERT INTO usage_recordings VALUES ($1, 'move-in', 50000, 'moved in', $2)", acme.ID, f.clock.Now()))
	assert.Empty(t, slow())

	f.clock.Advance(day)
	f.post(used(acme, 1000))
	assert.Equal(t, "rate_too_low", slow())
}
