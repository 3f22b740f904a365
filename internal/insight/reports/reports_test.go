package reports_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	admin  = access.System()
	viewer = access.Actor{Role: access.Viewer}
)

type fixture struct {
	*reports.Service
	t     *testing.T
	store *change.Store
	clock *testenv.Clock
}

func (f fixture) account(slug, name, plan string) int64 {
	saved, err := accounts.New(f.store).Put(f.t.Context(), admin, slug, accounts.Input{Name: &name, Plan: &plan})
	require.NoError(f.t, err)
	return saved.ID
}

// post writes an entry of now, under the terms that enforcement would use.
func (f fixture) post(accountID int64, e usage.Entry) {
	ctx, now := f.t.Context(), f.clock.Now()
	cache := policy.New(f.store.Pool, f.clock.Now, nil)
	require.NoError(f.t, cache.Sync(ctx))
	cached, _ := cache.Account(accountID)
	terms := cached.Terms(now.UnixMilli(), 0)
	e.Account, e.Period, e.Minute, e.Calls = accountID, terms.Period, now.Unix()/60, 1
	e.Tariff, e.Allowances = terms.Tariff, terms.Allowances
	require.NoError(f.t, pgx.BeginFunc(ctx, f.store.Pool, func(tx pgx.Tx) error {
		return usage.Post(ctx, tx, now, func(each func(*usage.Entry)) error {
			each(&e)
			return nil
		})
	}))
}

// newFixture stands on 15 April 2027. Its accounts' periods start on the 10th.
func newFixture(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	history := series.New(store)
	f := fixture{Service: reports.New(store, history, billing.New(store, history)), t: t, store: store, clock: clock}
	for slug, in := range map[string]plans.Input{
		"small": {Quota: &plans.Quota{Units: 100, Overage: plans.Bill}, Price: &plans.Price{Currency: "USD", Base: "10", OveragePerUnit: "0.5"}},
		"large": {Quota: &plans.Quota{Units: 1000, Overage: plans.Bill}, Price: &plans.Price{Currency: "USD", Base: "50", OveragePerUnit: "0.1"}},
		"yen":   {Quota: &plans.Quota{Units: 100, Overage: plans.Bill}, Price: &plans.Price{Currency: "JPY", Base: "900", OveragePerUnit: "2"}},
		"trial": {Quota: &plans.Quota{Units: 10}, Price: &plans.Price{Currency: "USD"}},
		"slow":  {Limits: []plans.Limit{{Name: "daily", Limit: 1, WindowSeconds: 86400}}},
	} {
		in.Name = strings.ToUpper(slug)
		_, err := plans.New(store).Put(t.Context(), admin, slug, in)
		require.NoError(t, err)
	}
	heavy, light := f.account("heavy", "=Heavy", "small"), f.account("light", "Light", "large")
	tokyo, stuck := f.account("tokyo", "Tokyo", "yen"), f.account("stuck", "Stuck", "trial")
	for _, in := range []grants.Input{{ExtraUnits: 40, EndsAt: new(clock.Now().Add(time.Hour))}, {BurstTokens: 5}, {ExtraUnits: 1, Price: new("3")}} {
		in.Reason = "Launch"
		_, err := grants.New(store).Submit(t.Context(), admin, heavy, in)
		require.NoError(t, err)
	}
	f.post(heavy, usage.Entry{Unclassed: 30})
	f.post(light, usage.Entry{Unclassed: 90})
	f.post(tokyo, usage.Entry{Unclassed: 150})
	f.post(stuck, usage.Entry{Unclassed: 10})
	f.post(stuck, usage.Entry{Origin: usage.Origin{Outcome: usage.Refused, Reason: client.QuotaExceeded}})
	clock.Advance(25 * 24 * time.Hour)
	f.post(heavy, usage.Entry{Unclassed: 301})
	clock.Advance(11 * 24 * time.Hour)
	f.post(heavy, usage.Entry{Unclassed: 104})
	require.NoError(t, history.RollUp(t.Context()))
	return f
}

// lines returns the report's CSV without its header.
func (f fixture) lines(report reports.Any, filter reports.Filter) []string {
	var file strings.Builder
	require.NoError(f.t, report.Write(f.t.Context(), f.Service, viewer, filter, table.CSV, &file))
	return strings.Split(strings.TrimSpace(file.String()), "\n")[1:]
}

func groups[G, R any](f fixture, report *reports.Report[G, R], filter reports.Filter) []G {
	page, err := report.Read(f.t.Context(), f.Service, viewer, reports.Query{Filter: filter})
	require.NoError(f.t, err)
	return page.Groups
}

func TestEachReportOfOneCompany(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const march, april = "2027-03-10T12:00:00Z,2027-04-10T12:00:00Z", "2027-04-10T12:00:00Z,2027-05-10T12:00:00Z"
	all := reports.Filter{}

	assert.Equal(t, []string{
		"heavy,'=Heavy,small,SMALL," + march + ",100,331,331.0,100,31,200,0",
		"tokyo,Tokyo,yen,YEN," + march + ",100,150,150.0,100,0,50,0",
		"stuck,Stuck,trial,TRIAL," + march + ",10,10,100.0,10,0,0,0",
		"light,Light,large,LARGE," + march + ",1000,90,9.0,90,0,0,0",
	}, f.lines(reports.Utilisation, reports.Filter{Month: " 2027-3 "}))
	assert.Equal(t, []reports.PlanUse{{
		QuotaUse: reports.QuotaUse{Plan: "small", PlanName: "SMALL", Quota: new(int64(100)), Units: 104, Percent: new("104.0")}, Periods: 1, Full: 1,
	}}, groups(f, reports.Utilisation, reports.Filter{Plan: " Small "}))

	assert.Equal(t, []reports.OverageMonth{
		{Excess: reports.Excess{Month: "2027-04", Currency: "USD", Units: 4, Amount: "2.00"}, Periods: 1},
		{Excess: reports.Excess{Month: "2027-03", Currency: "JPY", Units: 50, Amount: "100"}, Periods: 1},
		{Excess: reports.Excess{Month: "2027-03", Currency: "USD", Units: 200, Amount: "100.00"}, Periods: 1},
	}, groups(f, reports.Overage, all))
	assert.Equal(t, []string{"2027-04,heavy,'=Heavy,small,SMALL," + april + ",4,USD,2.00"}, f.lines(reports.Overage, reports.Filter{From: "2027-04"}))

	assert.Equal(t, []reports.Giver{{
		Giving: reports.Giving{Currency: "USD", Given: 40, Used: 30, GivenValue: "20.00", UsedValue: "15.00"}, Grants: 1,
	}}, groups(f, reports.FreeUnits, all))
	assert.Empty(t, f.lines(reports.FreeUnits, reports.Filter{From: "2027-04"}))

	assert.Equal(t, []string{
		"heavy,'=Heavy,small,SMALL,large,LARGE,cheaper,1,USD,110.00,50.00,60.00",
		"light,Light,large,LARGE,small,SMALL,cheaper,1,USD,50.00,10.00,40.00",
		"stuck,Stuck,trial,TRIAL,small,SMALL,outgrown,1,USD,0.00,10.00,-10.00",
	}, f.lines(reports.BetterPlans, all), "the free plan's rate limit admits none of them")

	assert.Equal(t, []string{"2027-04,heavy,'=Heavy,2,0,405,200,1,204,0", "2027-03,heavy,'=Heavy,1,0,30,0,30,0,0"},
		f.lines(reports.CalendarMonths, reports.Filter{Search: "HEAV"}), "the March period is split between two months")
	months := groups(f, reports.CalendarMonths, all)
	require.Len(t, months, 2)
	assert.Equal(t, []int64{4, 280, 1}, []int64{months[1].Accounts, months[1].Units, months[1].Refused})

	for message, filter := range map[string]reports.Filter{
		"from must be a year and a month": {From: "March"}, "to must be in the years": {To: "9999-01"},
		"must not be after the last month": {From: "2027-05"}, "at most 25 months": {From: "2025-03"},
		"month is no filter": {Month: "2027-03"}, "plan must be the slug": {Plan: "no\x00ne"}, "search must be one line": {Search: "a\x00"},
	} {
		_, err := reports.Overage.Read(t.Context(), f.Service, viewer, reports.Query{Filter: filter})
		assert.ErrorContains(t, err, message)
	}
	for _, report := range reports.All() {
		var file strings.Builder
		err := report.Write(t.Context(), f.Service, access.Actor{Role: access.Partner}, all, table.XLSX, &file)
		assert.True(t, fault.Is(err, fault.Forbidden))
		assert.Empty(t, file.String())
	}
}

func TestALargeReportIsWorkedOutInTheBackgroundAndPaged(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	_, err := f.store.Pool.Exec(ctx, `
		INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, starts_at, created_at)
		SELECT 'n' || n, name, first_plan_id, first_anchor, first_zone, starts_at, created_at
		FROM accounts, generate_series(1, 600) n WHERE slug = 'light'`)
	require.NoError(t, err)
	read := func(q reports.Query) reports.Page[reports.PlanUse, reports.AccountUse] {
		page, err := reports.Utilisation.Read(ctx, f.Service, viewer, q)
		require.NoError(t, err)
		return page
	}
	assert.Nil(t, read(reports.Query{}).MadeAt)
	require.NoError(t, f.MakeWanted(ctx))

	seen := map[string]bool{}
	for q, more := (reports.Query{Limit: 200}), true; more; more = q.Cursor != "" {
		page := read(q)
		assert.Equal(t, "large 601", fmt.Sprint(page.Groups[0].Plan, " ", page.Groups[0].Periods))
		for _, row := range page.Rows {
			seen[row.Account] = true
		}
		q.Cursor = page.Next
	}
	assert.Len(t, seen, 604)

	f.account("new", "New", "small")
	f.clock.Advance(6 * time.Minute)
	assert.Equal(t, int64(604), read(reports.Query{}).RowCount, "a page shows the last result and waits for none")
	assert.Equal(t, int64(605), read(reports.Query{Wait: true}).RowCount)

	f.LimitRows(550)
	f.clock.Advance(6 * time.Minute)
	for _, q := range []reports.Query{{Wait: true}, {}} {
		_, err = reports.Utilisation.Read(ctx, f.Service, viewer, q)
		assert.True(t, fault.Is(err, fault.TooLarge))
	}
	assert.True(t, fault.Is(reports.Utilisation.Write(ctx, f.Service, viewer, reports.Filter{}, table.CSV, &strings.Builder{}), fault.TooLarge))
	f.LimitRows(reports.MaxRows)
	f.clock.Advance(6 * time.Minute)
	assert.Equal(t, int64(605), read(reports.Query{Wait: true}).RowCount)

	f.clock.Advance(2 * time.Hour)
	require.NoError(t, f.MakeWanted(ctx))
	var kept int
	require.NoError(t, f.store.Pool.QueryRow(ctx, "SELECT count(*) FROM report_rows").Scan(&kept))
	assert.Zero(t, kept)
}

func TestTheTotalsOfManyAccountsAreAddedUpInTheBackground(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.account("percent", "100% Acme", "small")
	_, err := f.store.Pool.Exec(ctx, `
		INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, starts_at, created_at)
		SELECT 'n' || n, name, first_plan_id, first_anchor, first_zone, starts_at, created_at
		FROM accounts, generate_series(1, 100) n WHERE slug = 'light'`)
	require.NoError(t, err)
	summary := func(search string) billing.Summary {
		s, err := f.Summary(ctx, viewer, "", search)
		require.NoError(t, err)
		return s
	}
	exact := func() []billing.Total {
		totals, err := billing.New(f.store, series.New(f.store)).Totals(ctx, viewer, billing.Filter{})
		require.NoError(t, err)
		return totals
	}

	assert.Equal(t, "10.00", summary("%").Totals[0].TotalAmount, "a few are summed at once, and a search is plain text")
	assert.Equal(t, billing.Summary{Deferred: true}, summary(""))
	require.NoError(t, f.MakeWanted(ctx))
	first := exact()
	assert.Equal(t, first, summary("").Totals)

	f.account("new", "New", "small")
	f.clock.Advance(10 * time.Minute)
	require.NoError(t, f.MakeWanted(ctx))
	assert.Equal(t, first, summary("").Totals, "nobody had asked again")
	require.NoError(t, f.MakeWanted(ctx))
	assert.NotEqual(t, first, exact())
	assert.Equal(t, exact(), summary("").Totals)

	_, err = f.Summary(ctx, access.Actor{Role: access.Partner}, "", "")
	assert.True(t, fault.Is(err, fault.Forbidden))
}

// A node that had an older calendar books usage under a start that is no period's.
func TestOverageUnderAStrayStartIsListedOnceWithItsOwnUnits(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, err := f.store.Pool.Exec(t.Context(), `
		INSERT INTO usage_counters (account_id, period, kind, ref, since, total, calls, gen, gen_units, dirty, updated_at)
		SELECT account_id, period + 3600, kind, ref, since, 6, calls, gen, gen_units, dirty, updated_at
		FROM usage_counters WHERE total = 4`)
	require.NoError(t, err)
	assert.Equal(t, []reports.OverageMonth{{Excess: reports.Excess{Month: "2027-04", Currency: "USD", Units: 10, Amount: "5.00"}, Periods: 2}},
		groups(f, reports.Overage, reports.Filter{From: "2027-04"}))
}
