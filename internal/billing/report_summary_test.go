package billing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/plans"
)

func TestALargeReportIsSummedInTheBackground(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.plan("pro", nil, &plans.Price{Currency: "USD", Base: "10"})
	acme := f.account("acme", "pro", accounts.Input{Name: new("100% Acme")})
	_, err := f.store.Pool.Exec(ctx, `INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, starts_at, created_at)
		SELECT 'shop-' || n, 'Shop', first_plan_id, first_anchor, first_zone, starts_at, created_at FROM accounts, generate_series(1, $1::int) n`,
		billing.MaxSummedAtOnce)
	require.NoError(t, err)
	summary := func(search string) billing.Summary {
		s, err := f.Summary(ctx, admin, "", search)
		require.NoError(t, err)
		return s
	}

	assert.Equal(t, "10.00", summary("%").Totals[0].TotalAmount, "a small one is summed at once, and a search is plain text")
	assert.Equal(t, billing.Summary{Deferred: true}, summary(""))
	require.NoError(t, f.SumWanted(ctx))
	exact, err := f.Totals(ctx, admin, billing.Filter{})
	require.NoError(t, err)
	assert.Equal(t, exact, summary("").Totals)

	f.use(acme, 5)
	f.clock.Advance(time.Hour)
	require.NoError(t, f.SumWanted(ctx))
	assert.Equal(t, exact, summary("").Totals, "nobody had asked again")
	require.NoError(t, f.SumWanted(ctx))
	assert.EqualValues(t, 5, summary("").Totals[0].Units)
}
