package statements_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// This is the example in docs/billing.md.
func TestWorkedExample(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.clock.Set(at("2027-03-01T00:00:00+01:00"))
	f.plan("scale", &plans.Quota{Units: 1_000_000, Overage: plans.Bill}, &plans.Price{
		Currency: "USD", Base: "499.00",
		OverageTiers: []plans.Tier{{UpTo: new(int64(500_000)), PerUnit: "0.0004"}, {PerUnit: "0.0002"}},
	})
	acme := f.account("acme", "scale", accounts.Input{TimeZone: new("Europe/Berlin")})
	must(grants.New(f.store).Submit(ctx, admin, acme, grants.Input{Reason: "Goodwill", ExtraUnits: 200_000, EndsAt: new(at("2027-03-20T00:00:00+01:00"))}))
	f.freezeAt("2027-03-10T12:00:00Z")
	f.use(acme, 150_000)
	f.freezeAt("2027-03-25T12:00:00Z")
	f.use(acme, 1_700_000)
	late := f.call(acme, 1000)

	f.freezeAt("2027-04-01T01:59:59+02:00")
	require.Empty(t, f.statements("acme"), "the period waits two hours")
	f.freezeAt("2027-04-01T02:00:00+02:00")
	march := must(f.Get(ctx, admin, 1))
	assert.Equal(t, "2027-03", march.Month)
	assert.Equal(t, at("2027-04-01T00:00:00+02:00"), march.PeriodEnd)
	assert.Equal(t, usage.Classes{Granted: 150_000, Included: 1_000_000, Overage: 700_000}, march.Classes)
	assert.Equal(t, statements.Amounts{
		Currency: "USD", BaseAmount: "499.00", GrantsAmount: "0.00", OverageAmount: "240.00", AdjustmentsAmount: "0.00", TotalAmount: "739.00",
	}, march.Amounts)
	assert.Equal(t, []string{
		"Plan scale: base price, 1 Mar to 31 Mar 2027 | 1 | 499.00",
		"Plan scale: overage, units 1 to 500,000 | 500000 | 200.00",
		"Plan scale: overage, units 500,001 to 700,000 | 200000 | 40.00",
	}, described(march))

	f.post(late)
	f.freezeAt("2027-05-01T02:00:00+02:00")
	assert.Equal(t, march, must(f.Get(ctx, admin, 1)))
	april := must(f.Get(ctx, admin, 2))
	assert.Equal(t, []string{
		"Plan scale: base price, 1 Apr to 30 Apr 2027 | 1 | 499.00",
		"Late usage for 1 Mar to 31 Mar 2027: 1,000 overage units | 1000 | 0.20",
	}, described(april))
	assert.Equal(t, "499.20", april.TotalAmount)
	assert.Zero(t, april.Units)

	require.NoError(t, series.New(f.store).RollUp(ctx))
	assert.Zero(t, must(f.Usage(ctx, admin, &april, 0)).Total.Units)
	detail := must(f.Usage(ctx, admin, &april, 2))
	assert.Equal(t, march.PeriodStart, detail.PeriodStart)
	assert.EqualValues(t, 150_000, detail.Days[9].Granted)
	assert.EqualValues(t, 701_000, detail.Days[24].Overage)
}

func TestAPricedGrantIsStatedWithoutItsReason(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	acme := f.account("acme", "pro", accounts.Input{})
	must(grants.New(f.store).Submit(t.Context(), admin, acme, grants.Input{Reason: "They may leave", ExtraUnits: 5000, BurstTokens: 20, Price: new("79")}))
	f.freezeAt("2027-04-02T00:00:00Z")
	march := f.statements("acme")[0]
	assert.Equal(t, "Grant of 5,000 extra units and a burst of 20, from 1 Mar 2027 | 1 | 79.00", described(march)[1])
	assert.NotContains(t, string(must(json.Marshal(march))), "leave")
}
