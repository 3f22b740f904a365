package impact

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture has the plan pro. Its accounts are 9.5 days into a period of 31.
type fixture struct {
	*Service
	t *testing.T
}

func input(fields string) (in plans.Input) {
	must(0, json.Unmarshal([]byte(`{`+fields+`}`), &in))
	in.Name = "Pro"
	return in
}

func newFixture(t *testing.T, plan string) fixture {
	store, _ := testenv.Store(t)
	must(endpoints.New(store).Add(t.Context(), admin, endpoints.Input{Method: "GET", Path: "/export", Cost: new(int64(20))}))
	must(plans.New(store).Put(t.Context(), admin, "pro", input(plan)))
	must(plans.New(store).Put(t.Context(), admin, "other", input("")))
	f := fixture{New(store), t}
	f.batchSize, f.patience = 2, time.Hour
	return f
}

func (f fixture) account(slug string) *accounts.Account {
	march := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	return new(must(accounts.New(f.store).Put(f.t.Context(), admin, slug, accounts.Input{Name: &slug, Plan: new("pro"), BillingAnchor: &march, StartsAt: &march})).Account)
}

// post rolls up calls of some time ago.
func (f fixture) post(account *accounts.Account, ago time.Duration, calls, units int64, origin usage.Origin) {
	ctx, at := f.t.Context(), f.store.Now().Add(-ago)
	origin.Account, origin.Period, origin.Minute = account.ID, account.Calendar.At(at).Start.Unix(), at.Unix()/60
	entry := usage.Entry{Origin: origin, Calls: calls}
	if units > 0 {
		entry.Draws = []usage.Draw{{Counter: usage.Counter{Account: account.ID, Period: origin.Period, Kind: usage.Included}, Units: units}}
	}
	require.NoError(f.t, pgx.BeginFunc(ctx, f.store.Pool, func(tx pgx.Tx) error {
		return usage.Post(ctx, tx, at, func(each func(*usage.Entry)) error {
			each(&entry)
			return nil
		})
	}))
	require.NoError(f.t, series.New(f.store).RollUp(ctx))
}

func (f fixture) user(slug string, units int64) *accounts.Account {
	account := f.account(slug)
	f.post(account, time.Hour, 1, units, usage.Origin{})
	return account
}

func (f fixture) report(plan string) Report {
	return must(f.Assess(f.t.Context(), admin, "pro", input(plan)))
}

func (f fixture) harms(plan string) (found []string) {
	for _, harm := range f.report(plan).Harms {
		for _, account := range harm.Worst {
			found = append(found, fmt.Sprint(harm.Kind, " ", account.Slug, " ", account.Amount))
		}
	}
	return found
}

func TestALowerQuotaOrCeiling(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `"quota":{"units":10000,"overage":"bill"}`)
	f.user("over", 1900)
	f.user("heading", 950)
	f.user("small", 95)
	f.account("idle")
	must(grants.New(f.store).Submit(t.Context(), admin, f.user("granted", 1900).ID, grants.Input{Reason: "deal", ExtraUnits: 5000}))
	must(accounts.New(f.store).ChangePlan(t.Context(), admin, f.user("moved", 9000).Slug, accounts.PlanChangeInput{Plan: "other", Effective: "now"}))

	assert.Equal(t, []string{"over_quota over 1900", "will_run_out heading 1600"}, f.harms(`"quota":{"units":1500}`))
	assert.Equal(t, []string{"more_overage over 4300", "more_overage heading 1600"}, f.harms(`"quota":{"units":1500,"overage":"bill"}`))
	assert.Equal(t, []string{"will_run_out over 1300", "more_overage heading 1600"}, f.harms(`"quota":{"units":1500,"overage":"bill","overage_ceiling":3000}`))
	for _, harmless := range []string{``, `"quota":{"units":7000}`, `"quota":{"units":20000,"overage":"bill"}`} {
		assert.True(t, f.report(harmless).Harmless(), harmless)
	}
	report := f.report(`"quota":{"units":1500}`)
	assert.Equal(t, []int{5, 2}, []int{report.Accounts, report.Hurt})
	assert.Contains(t, report.Harms[1].Worst[0].Detail, "the 550 left would run out on 16 Mar")

	f.patience = 0
	hurried := f.report(`"quota":{"units":7000}`)
	assert.Equal(t, 2, hurried.Unchecked)
	assert.False(t, hurried.Harmless())
}

func TestAQuotaIsJudgedByTheForecastAndNotByThePeriodsAverage(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `"quota":{"units":100000}`)
	migrated := f.account("migrated")
	f.post(migrated, 9*day, 1, 5000, usage.Origin{})
	for ago := range 8 {
		f.post(migrated, time.Duration(ago+1)*day, 1, 100, usage.Origin{})
	}
	assert.Empty(t, f.harms(`"quota":{"units":9000}`), "one large day is no pace")
	assert.Equal(t, []string{"will_run_out migrated 950"}, f.harms(`"quota":{"units":7000}`))
}

func TestALowerRateLimitNamesOnlyWhatIsCertain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `"limits":[{"name":"a","limit":100,"window_seconds":10}]`)
	spiky := f.user("spiky", 1000)
	f.user("within", 910)
	f.post(f.account("free-calls"), time.Hour, 950, 0, usage.Origin{})
	f.post(f.account("long-ago"), 8*day, 1, 5000, usage.Origin{})
	steady := f.account("steady")
	for quarter := range 4 {
		f.post(steady, 2*time.Hour-time.Duration(quarter)*15*time.Minute, 1, 800, usage.Origin{})
	}
	recorded := f.account("recorded")
	f.post(recorded, 0, 0, 50_000, usage.Origin{})
	must(f.store.Pool.Exec(t.Context(), "INSERT INTO usage_recordings VALUES ($1, 'cutover', 50000, 'moved in', $2)", recorded.ID, f.store.Now()))

	assert.Equal(t, []string{"rate_limited spiky 90", "rate_limited free-calls 40"}, f.harms(`"limits":[{"name":"a","limit":10,"window_seconds":10}]`))
	assert.Equal(t, []string{"rate_limited steady 1200"}, f.harms(`"limits":[{"name":"a","limit":2000,"window_seconds":3600,"algorithm":"log"}]`))
	const perKey = `"limits":[{"name":"a","limit":960,"window_seconds":900,"algorithm":"log","scope":"key"}]`
	assert.Equal(t, []string{"rate_limited spiky 40"}, f.harms(perKey))
	for range 2 {
		must(keys.New(f.store).Create(t.Context(), admin, spiky.ID, keys.Input{Name: "key"}))
	}
	unseen := f.report(perKey)
	assert.Zero(t, unseen.Hurt)
	assert.False(t, unseen.Harmless())
	assert.Equal(t, []string{"a"}, unseen.TighterLimits)
	assert.Empty(t, f.report(`"limits":[{"name":"b","limit":101,"window_seconds":10},{"name":"c","limit":1,"window_seconds":10,"shadow":true}]`).TighterLimits)
}

func TestShadowResultsAndEnforcingThem(t *testing.T) {
	t.Parallel()
	const trial = `"limits":[{"name":"trial","limit":50,"window_seconds":10,"shadow":%t},{"name":"quiet","limit":900,"window_seconds":60,"shadow":true}]`
	f := newFixture(t, fmt.Sprintf(trial, true))
	shadowed := usage.Origin{Outcome: usage.Shadowed, Reason: client.RateLimited, Limit: "trial"}
	for slug, calls := range map[string]int64{"few": 3, "many": 40, "moved": 900} {
		account := f.account(slug)
		for _, ago := range []time.Duration{time.Hour, 2 * day, 8 * day} {
			f.post(account, ago, calls, 0, shadowed)
		}
	}
	must(accounts.New(f.store).ChangePlan(t.Context(), admin, "moved", accounts.PlanChangeInput{Plan: "other", Effective: "now"}))
	plan := must(plans.Find(t.Context(), f.store.Pool, "pro"))

	results := must(f.Shadows(t.Context(), admin, plan))
	assert.False(t, results.Partial)
	assert.Equal(t, []int64{86, 0}, []int64{results.Limits[0].Calls, results.Limits[1].Calls})
	assert.Equal(t, "many", results.Limits[0].Worst[0].Slug)
	assert.Equal(t, []string{"rate_limited many 80", "rate_limited few 6"}, f.harms(fmt.Sprintf(trial, false)))

	f.mostShadowed = 1
	results = must(f.Shadows(t.Context(), admin, plan))
	assert.True(t, results.Partial)
	assert.EqualValues(t, 80, results.Limits[0].Calls)
}

func TestEndpointsAndPrices(t *testing.T) {
	t.Parallel()
	const billed = `"quota":{"units":1000000,"overage":"bill"},"price":{"currency":"USD",%s}`
	f := newFixture(t, fmt.Sprintf(billed, `"base":"10","overage_per_unit":"0.02"`))
	f.post(f.account("exporter"), 20*day, 7, 140, usage.Origin{Endpoint: 1})
	f.user("reader", 5)
	f.account("idle")
	everyone := []string{"higher_price exporter 0", "higher_price reader 0", "higher_price idle 0"}

	const override = `"overrides":[{"method":"GET","path":"/export",%s}]`
	for plan, want := range map[string][]string{
		fmt.Sprintf(override, `"blocked":true`):                 {"endpoint_refused exporter 7"},
		fmt.Sprintf(override, `"cost":21`):                      {"endpoint_dearer exporter 7"},
		fmt.Sprintf(override, `"cost":19`):                      nil,
		`"limits":[{"name":"a","limit":19,"window_seconds":1}]`: {"endpoint_refused exporter 7"},

		fmt.Sprintf(billed, `"base":"10.00","overage_per_unit":"0.020"`):                           nil,
		fmt.Sprintf(billed, `"base":"10.01"`):                                                      everyone,
		fmt.Sprintf(billed, `"overage_tiers":[{"up_to":5,"per_unit":"0.01"},{"per_unit":"0.03"}]`): everyone,
	} {
		assert.Equal(t, want, f.harms(plan), plan)
	}
}

func TestALowerQuotaListsThoseWhoHaveSpentTheirs(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `"quota":{"units":1900,"overage":"bill"}`)
	f.user("spent", 1900)
	f.account("idle")
	assert.Equal(t, []string{"more_overage spent 4300"}, f.harms(`"quota":{"units":1000,"overage":"bill"}`))
	assert.Empty(t, f.harms(`"quota":{"units":1900,"overage":"bill","overage_ceiling":90000}`))
}

func TestATighterLimitIsHarmlessOnlyWithoutActiveAccounts(t *testing.T) {
	t.Parallel()
	const limit = `"limits":[{"name":"a","limit":%d,"window_seconds":10}]`
	f := newFixture(t, fmt.Sprintf(limit, 100))
	f.account("idle")
	assert.True(t, f.report(fmt.Sprintf(limit, 50)).Harmless())
	f.user("active", 1)
	assert.False(t, f.report(fmt.Sprintf(limit, 50)).Harmless())
}
