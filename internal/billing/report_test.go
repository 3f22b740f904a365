package billing_test

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

// periods returns the account and start of each row, fetched one account at a time.
func (f fixture) periods(filter billing.Filter) []string {
	f.t.Helper()
	var listed []string
	for after, more := "", true; more; more = after != "" {
		page, err := f.Report(f.t.Context(), admin, filter, after, 1)
		require.NoError(f.t, err)
		for _, row := range page.Rows {
			listed = append(listed, row.Account+" "+row.PeriodStart.Format("01-02T15"))
		}
		after = page.Next
	}
	return listed
}

func (f fixture) csv(filter billing.Filter) [][]string {
	f.t.Helper()
	var out strings.Builder
	require.NoError(f.t, f.WriteCSV(f.t.Context(), access.Actor{Role: access.Billing}, filter, &out))
	records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	require.NoError(f.t, err)
	return records
}

func TestReportPicksPeriods(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("free", nil, nil)
	f.account("berlin", "free", accounts.Input{Name: new("Café 100%"), TimeZone: new("Europe/Berlin"), BillingAnchor: new(at("2027-03-01T00:00:00+01:00"))})
	f.account("ended", "free", accounts.Input{EndsAt: new(at("2027-04-10T12:00:00Z"))})
	f.account("later", "free", accounts.Input{StartsAt: new(at("2027-04-20T00:00:00Z"))})
	f.account("moved", "free", accounts.Input{BillingAnchor: new(at("2027-03-02T00:00:00Z"))})
	f.account("moved", "free", accounts.Input{BillingAnchor: new(at("2027-03-25T00:00:00Z"))})

	march := []string{"berlin 02-28T23", "ended 03-10T12", "moved 03-02T00"}
	assert.Equal(t, march, f.periods(billing.Filter{}))
	assert.Equal(t, march, f.periods(billing.Filter{Month: " 2027-3 "}))
	assert.Equal(t, []string{"berlin 03-31T22", "later 04-10T12", "moved 04-02T00", "moved 04-25T00"}, f.periods(billing.Filter{Month: "2027-04"}))
	assert.Equal(t, []string{"berlin 03-31T22", "ended 03-10T12", "moved 04-02T00"}, f.periods(billing.Filter{At: at("2027-04-05T00:00:00Z")}))
	assert.Equal(t, march[:1], f.periods(billing.Filter{Search: " 100% "}))
	assert.Empty(t, f.periods(billing.Filter{Month: "2026-01"}))
}

func TestAPeriodInWhichAnAccountWasClosedIsListedOnlyWithUnits(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("free", nil, nil)
	later := accounts.Input{StartsAt: new(at("2027-04-20T00:00:00Z"))}
	for _, slug := range []string{"a", "b", "c", "e"} {
		f.account(slug, "free", later)
	}
	f.use(f.account("d", "free", later), 5)
	f.account("f", "free", accounts.Input{})
	assert.Equal(t, []string{"d 03-10T12", "f 03-10T12"}, f.periods(billing.Filter{Month: "2027-03"}))
}

func TestReportTotalsAndCSVAgree(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	quota := &plans.Quota{Units: 100, Overage: plans.Bill}
	f.plan("usd", quota, &plans.Price{Currency: "USD", Base: "10", OveragePerUnit: "0.005"})
	f.plan("jpy", quota, &plans.Price{Currency: "JPY", Base: "1500", OveragePerUnit: "2"})
	a := f.account("a", "usd", accounts.Input{Name: new(`Acme, "the" first`)})
	f.grant(a, grants.Input{ExtraUnits: 20, Price: new("7.5")})
	f.use(a, 121)
	f.use(f.account("b", "usd", accounts.Input{}), 101)
	f.use(f.account("c", "jpy", accounts.Input{}), 1e12)

	var lines []string
	for _, record := range f.csv(billing.Filter{}) {
		lines = append(lines, strings.Join(record, "|"))
	}
	const period = "UTC|2027-03-10T12:00:00Z|2027-04-10T12:00:00Z"
	assert.Equal(t, []string{
		"account|account_name|plan|plan_name|time_zone|period_start|period_end|requests|refused|units|included|granted|overage|unbilled|" +
			"currency|base_amount|grants_amount|overage_amount|total_amount",
		`a|Acme, "the" first|usd|Plan usd|` + period + "|1|0|121|100|20|1|0|USD|10.00|7.50|0.01|17.51",
		"b|b|usd|Plan usd|" + period + "|1|0|101|100|0|1|0|USD|10.00|0.00|0.01|10.01",
		"c|c|jpy|Plan jpy|" + period + "|1|0|1000000000000|100|0|999999999900|0|JPY|1500|0|1999999999800|2000000001300",
	}, lines)

	totals, err := f.Totals(t.Context(), admin, billing.Filter{})
	require.NoError(t, err)
	require.Len(t, totals, 2)
	assert.Equal(t, "2000000001300", totals[0].TotalAmount)
	assert.Equal(t, billing.Amounts{Currency: "USD", BaseAmount: "20.00", GrantsAmount: "7.50", OverageAmount: "0.02", TotalAmount: "27.52"}, totals[1].Amounts)
	assert.Equal(t, []int64{2, 222}, []int64{totals[1].Periods, totals[1].Units})
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("free", nil, nil)
	f.account("acme", "free", accounts.Input{})
	for _, name := range []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"} {
		_, err := f.store.Pool.Exec(t.Context(), "WITH p AS (UPDATE plans SET name = $1) UPDATE accounts SET name = $1", name)
		require.NoError(t, err)
		assert.Equal(t, []string{"acme", "'" + name, "free", "'" + name}, f.csv(billing.Filter{})[1][:4])
	}
}

func TestReportRunsOnPastOneBatch(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.plan("usd", nil, &plans.Price{Currency: "USD", Base: "0.10"})
	f.account("first", "usd", accounts.Input{})
	_, err := f.store.Pool.Exec(t.Context(), `
		INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, starts_at, created_at)
		SELECT 'n' || n, name, first_plan_id, first_anchor, first_zone, starts_at, created_at FROM accounts, generate_series(1, 999) n`)
	require.NoError(t, err)
	assert.Len(t, f.csv(billing.Filter{}), 1001)
	totals, err := f.Totals(t.Context(), admin, billing.Filter{})
	require.NoError(t, err)
	assert.Equal(t, "100.00", totals[0].TotalAmount)
}

func TestRefusedReportWritesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var out strings.Builder
	err := f.WriteCSV(t.Context(), access.Actor{Role: access.Partner}, billing.Filter{}, &out)
	assert.True(t, fault.Is(err, fault.Forbidden))
	for message, filter := range map[string]billing.Filter{
		"month must be a year and a month": {Month: "March"},
		"month must be in the years":       {Month: "0001-01"},
		"month can't be given together":    {Month: "2027-03", At: f.clock.Now()},
		"at must be in the years":          {At: time.Unix(0, 0)},
		"search must be one line":          {Search: "a\x00\xff"},
	} {
		assert.ErrorContains(t, f.WriteCSV(t.Context(), admin, filter, &out), message)
	}
	assert.Empty(t, out.String())
	_, err = f.Report(t.Context(), admin, billing.Filter{}, "\x00", 10)
	require.ErrorContains(t, err, "cursor must be")
}
