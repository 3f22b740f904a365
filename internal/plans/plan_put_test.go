package plans_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

func TestPutFillsDefaultsAndRepeatsWithoutChange(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	const body = `{"name":" Pro ","quota":{"units":1000000000000},
		"limits":[{"name":"burst","limit":0,"window_seconds":10},
		          {"name":"per hour","limit":5000,"window_seconds":3600,"algorithm":" Bucket","scope":"key","shadow":true}],
		"price":{"currency":"usd","base":"499.00","overage_tiers":[{"up_to":5,"per_unit":"0.00040"},{"up_to":null,"per_unit":"0"}]}}`
	first := f.put("pro", body)
	assert.True(t, first.Created)
	encoded, err := json.Marshal(first.Plan)
	require.NoError(t, err)
	assert.JSONEq(t, `{"id":"1","slug":"pro","name":"Pro","archived":false,"revision":1,"overrides":[],
		"quota":{"units":1000000000000,"overage":"block","overage_ceiling":null},
		"limits":[{"name":"burst","limit":0,"window_seconds":10,"algorithm":"sliding","scope":"account"},
		          {"name":"per hour","limit":5000,"window_seconds":3600,"algorithm":"bucket","scope":"key","capacity":5000,"shadow":true}],
		"price":{"currency":"USD","base":"499.00","overage_tiers":[{"up_to":5,"per_unit":"0.00040"},{"up_to":null,"per_unit":"0"}]}}`, string(encoded))

	again := f.put("pro", body)
	assert.False(t, again.Created)
	assert.Equal(t, first.Plan, again.Plan)
	version, err := change.Version(t.Context(), f.store.Pool)
	require.NoError(t, err)

	bare := f.put("pro", `{"name":"Bare"}`)
	assert.Equal(t, plans.Input{Name: "Bare", Limits: []plans.Limit{}, Overrides: []plans.Override{}, Revision: new(int64(2))}, bare.Input())
	assert.Equal(t, bare.Plan, f.put("pro", `{"name":"Bare"}`).Plan)
	assert.Equal(t, []string{"plan.create", "plan.update"}, f.actions())
	changed, err := change.Since(t.Context(), f.store.Pool, version)
	require.NoError(t, err)
	assert.Equal(t, map[change.Kind][]int64{change.Plan: {first.ID}}, changed)
}

func TestPutRefusesBadInput(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.endpoints(`{"endpoints":[{"method":"GET","path":"/a/{id}"}]}`)
	const good = `{"name":"a","limit":1,"window_seconds":1}`
	limit := func(more string) string { return `"limits":[` + strings.TrimSuffix(good, "}") + "," + more + `}]` }
	price := func(more string) string { return `"price":{"currency":"USD",` + more + `}` }
	override := func(more string) string { return `"overrides":[{"method":"GET","path":"/a/{id}",` + more + `}]` }
	for field, bodies := range map[string][]string{
		"name":   {`"name":" "`, `"name":"a\u0000"`, `"name":"` + strings.Repeat("x", 201) + `"`},
		"limits": {`"limits":[` + strings.Repeat(good+",", 4) + good + `]`},
		"limits[0].name": {
			limit(`"name":""`), limit(`"name":"a\"b"`), limit(`"name":"a\r\nb"`), limit(`"name":"é"`), limit(`"name":"Quota"`), limit(`"name":"key_cap"`)},
		"limits[0].limit":          {limit(`"limit":-1`), limit(`"limit":1000000000001`), limit(`"limit":100001,"algorithm":"log"`)},
		"limits[0].window_seconds": {limit(`"window_seconds":0`), limit(`"window_seconds":31622401`)},
		"limits[0].algorithm":      {limit(`"algorithm":"leaky"`)},
		"limits[0].scope":          {limit(`"scope":"ip"`)},
		"limits[0].capacity": {
			limit(`"capacity":1`), limit(`"algorithm":"bucket","capacity":-1`), limit(`"algorithm":"bucket","capacity":31622401`),
			limit(`"algorithm":"bucket","limit":0,"capacity":1`),
			limit(`"algorithm":"bucket","limit":999999999999,"capacity":1000000000000,"window_seconds":31622400`)},
		"limits[1].name":           {`"limits":[` + good + `,{"name":"A","limit":1,"window_seconds":2}]`},
		"limits[1].window_seconds": {`"limits":[` + good + `,{"name":"b","limit":2,"window_seconds":1,"algorithm":"sliding"}]`},
		"quota.units":              {`"quota":{"units":-1}`, `"quota":{"units":1000000000001}`},
		"quota.overage":            {`"quota":{"units":1,"overage":"free"}`},
		"quota.overage_ceiling":    {`"quota":{"units":1,"overage_ceiling":0}`, `"quota":{"units":1,"overage":"bill","overage_ceiling":-1}`},
		"price.currency":           {price(`"currency":""`), price(`"currency":"ZZZ"`)},
		"price.base": {
			price(`"base":"1e3"`), price(`"base":"-1"`), price(`"base":"NaN"`), price(`"base":"1,50"`), price(`"base":"1000000000000000"`)},
		"price.overage_per_unit": {price(`"overage_per_unit":"0.0000000000000001"`)},
		"price.overage_tiers": {
			price(`"overage_per_unit":"1","overage_tiers":[{"per_unit":"1"}]`), price(`"overage_tiers":[` + strings.Repeat("{},", 20) + `{}]`)},
		"price.overage_tiers[0].up_to": {
			price(`"overage_tiers":[{"up_to":5,"per_unit":"1"}]`), price(`"overage_tiers":[{"per_unit":"1"},{"per_unit":"1"}]`)},
		"price.overage_tiers[1].up_to":    {price(`"overage_tiers":[{"up_to":5,"per_unit":"1"},{"up_to":5,"per_unit":"1"},{"per_unit":"1"}]`)},
		"price.overage_tiers[0].per_unit": {price(`"overage_tiers":[{}]`)},
		"overrides[0].cost":               {override(`"cost":null`), override(`"cost":-1`), override(`"cost":0,"blocked":true`)},
		"overrides[0].path":               {override(`"cost":1,"method":"POST"`), override(`"cost":1,"path":"/\u0000"`)},
		"overrides[1].path":               {override(`"cost":1},{"method":"get","path":"/a/{other}","cost":2`)},
		"private_to":                      {`"private_to":"nobody"`, `"private_to":"\u0000"`},
	} {
		for _, body := range bodies {
			assertFault(t, f.tryPut("pro", `{"name":"Pro",`+body+`}`), fault.Invalid, field)
		}
	}
	assertFault(t, f.tryPut("a\x00\xff", `{}`), fault.Invalid, "slug", "name")
	assert.Empty(t, f.actions())

	for _, more := range []string{
		`"algorithm":"log","limit":100000`, `"algorithm":"bucket","capacity":31622400`, `"algorithm":"bucket","limit":0`,
		`"algorithm":"bucket","limit":1000000000000,"capacity":1000000000000,"window_seconds":31622400`,
		`"shadow":true},{"name":"b","limit":2,"window_seconds":1`,
	} {
		f.put("pro", `{"name":"Pro",`+limit(more)+`}`)
	}
}

func TestPricesAreDatedWhenTheyChange(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	start := f.clock.Now()
	var plan plans.Saved
	for _, price := range []string{
		`null`,
		`{"currency":"USD","base":"499"}`,
		`{"currency":"USD","base":"499.00"}`,
		`{"currency":"USD","base":"499.00","overage_tiers":[{"up_to":5,"per_unit":"2"},{"per_unit":"1"}]}`,
		`{"currency":"USD","base":"499.00","overage_tiers":[{"up_to":6,"per_unit":"2"},{"per_unit":"1"}]}`,
		`null`, `null`,
	} {
		plan = f.put("pro", fmt.Sprintf(`{"name":"Pro at %s","price":%s}`, f.clock.Now(), price))
		f.clock.Advance(time.Hour)
	}
	require.Len(t, plan.Prices, 5)
	assert.Nil(t, plan.Price)
	assert.True(t, plan.PriceAt(start.AddDate(-1, 0, 0)).Free())
	assert.True(t, plan.PriceAt(start.Add(time.Hour-time.Millisecond)).Free())
	assert.Equal(t, plans.DatedPrice{ID: 2, SetAt: start.Add(time.Hour), Price: plans.Price{Currency: "USD", Base: "499.00"}},
		plan.PriceAt(start.Add(time.Hour)))
	assert.EqualValues(t, 2, plan.PriceAt(start.Add(2*time.Hour)).ID)

	f.clock.Set(start)
	plan = f.put("pro", `{"name":"Pro","price":{"currency":"USD"}}`)
	assert.Equal(t, start.Add(5*time.Hour), plan.Prices[5].SetAt, "a clock that steps back reprices nothing")
}

func TestOneOfTwoEditorsWins(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	for revision, field := range []string{"slug", "revision"} {
		errs := make([]error, 6)
		var editors sync.WaitGroup
		for i := range errs {
			editors.Go(func() { errs[i] = f.tryPut("pro", fmt.Sprintf(`{"name":"%s %d","revision":%d}`, field, i, revision)) })
		}
		editors.Wait()
		for _, err := range errs {
			if err != nil {
				assertFault(t, err, fault.Conflict, field)
			}
		}
	}
	assert.Equal(t, []string{"plan.create", "plan.update"}, f.actions())
}

func TestOverridesFollowTheirEndpoint(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	catalog := f.endpoints(`{"endpoints":[{"method":"GET","path":"/a/{id}","cost":9},{"method":"POST","path":"/b"}]}`)
	const body = `{"name":"Pro","overrides":[{"method":"post","path":"/b","blocked":true},{"method":"GET","path":"/a/{x}","cost":0}]}`
	saved := f.put("pro", body)
	assert.ElementsMatch(t, []plans.Override{
		{EndpointID: catalog.Endpoints[0].ID, Method: "GET", Path: "/a/{id}", Cost: new(int64(0))},
		{EndpointID: catalog.Endpoints[1].ID, Method: "POST", Path: "/b", Blocked: true},
	}, saved.Overrides)
	assert.EqualValues(t, 1, f.put("pro", body).Revision)

	f.endpoints(`{"endpoints":[{"method":"GET","path":"/a/{id}"}]}`)
	in := saved.Input()
	in.Name = "Renamed"
	again, err := f.plans.Put(t.Context(), admin, "pro", in)
	require.NoError(t, err)
	assert.Equal(t, saved.Overrides, again.Overrides)
	assertFault(t, f.tryPut("other", body), fault.Invalid, "overrides[0].path")
}

func TestBillingOverageBeforeItHasAPriceWarns(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	const billed = `{"name":"Pro","quota":{"units":10,"overage":"bill"},"price":{"currency":"USD","overage_per_unit":"0.5"}}`
	f.put("pro", `{"name":"Pro","quota":{"units":10},"price":{"currency":"USD","base":"10"}}`)
	warnings := f.put("pro", billed).Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Message, "overage for free until their next period")
	assert.Empty(t, f.put("new", billed).Warnings)
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	costs := func(report int) string {
		return fmt.Sprintf(`{"default_cost":0,"endpoints":[{"method":"GET","path":"/report","cost":%d},
			{"method":"GET","path":"/health","cost":99,"public":true},{"method":"GET","path":"/blocked","cost":99},
			{"method":"GET","path":"/cheaper","cost":99}]}`, report)
	}
	f.endpoints(costs(20))
	assert.Empty(t, f.put("pro", `{"name":"Pro",
		"limits":[{"name":"burst","limit":20,"window_seconds":1},{"name":"trial","limit":1,"window_seconds":1,"shadow":true},
		          {"name":"bucket","limit":1,"capacity":21,"window_seconds":1,"algorithm":"bucket"}],
		"overrides":[{"method":"GET","path":"/blocked","blocked":true},{"method":"GET","path":"/cheaper","cost":2}]}`).Warnings)

	shut := f.put("shut", `{"name":"Shut","limits":[{"name":"none","limit":0,"window_seconds":1}]}`)
	require.Len(t, shut.Warnings, 1)
	assert.Contains(t, shut.Warnings[0].Message, "calls that match no endpoint (cost 0)")
	_, err := f.plans.Archive(t.Context(), admin, "shut")
	require.NoError(t, err)

	f.endpoints(costs(21))
	warnings, err := f.plans.Warnings(t.Context(), admin)
	require.NoError(t, err)
	assert.Equal(t, []plans.Warning{{Plan: "pro", Limit: "burst", Message: "On the Pro plan, the burst limit admits at most 20 at once, " +
		"so it will always refuse GET /report (cost 21). Raise the limit or lower the cost."}}, warnings)
}
