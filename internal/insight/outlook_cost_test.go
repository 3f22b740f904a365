package insight_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/plans"
)

func TestForecastOverageIsPricedByThePlanOfItsDay(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	for slug, perUnit := range map[string]string{"cheap": "1", "dear": "10"} {
		f.plan(slug, plans.Input{Quota: &plans.Quota{Units: 100, Overage: plans.Bill}, Price: &plans.Price{Currency: "USD", Base: "5", OveragePerUnit: perUnit}})
	}
	account := f.account("acme", "cheap")
	for range 8 {
		f.post(used(account, 100))
		f.clock.Advance(day)
	}
	f.review()
	before := must(f.Outlook(ctx, admin, account))
	require.Greater(t, before.Forecast.Overage, before.Overage)
	require.Equal(t, fmt.Sprintf("%d.00", before.Forecast.Overage), must(before.ForecastAmount()))

	people, at := accounts.New(f.store), f.clock.Now().Add(10*day)
	must(people.ChangePlan(ctx, admin, "acme", accounts.PlanChangeInput{Plan: "dear", Effective: at.Format(time.RFC3339)}))
	after := must(f.Outlook(ctx, admin, new(must(people.Get(ctx, admin, "acme")))))
	var cheap int64
	for _, point := range after.Forecast.Points {
		if point.At.Equal(at) {
			cheap = point.Overage
		}
	}
	require.Greater(t, cheap, after.Overage)
	require.Greater(t, after.Forecast.Overage, cheap)
	require.Equal(t, fmt.Sprintf("%d.00", cheap+10*(after.Forecast.Overage-cheap)), must(after.ForecastAmount()))
}
