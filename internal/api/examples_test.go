package api_test

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const proPlan = `{"name":"Pro",
	"limits":[{"name":"burst","limit":100,"window_seconds":10,"algorithm":"sliding"},
	          {"name":"hourly","limit":5000,"window_seconds":3600}],
	"quota":{"units":1000000,"overage":"bill","overage_ceiling":null},
	"price":{"currency":"USD","base":"499.00","overage_per_unit":"0.0004"}}`

const (
	acme        = `{"name":"Acme","plan":"pro","billing_anchor":"2027-01-31T00:00:00Z","time_zone":"UTC"}`
	reportCosts = `{"default_cost":1,"endpoints":[{"method":"GET","path":"/v1/reports/{id}","cost":20}]}`
	yamlSpec    = "openapi: 3.0.3\ninfo: {title: Reports, version: '1'}\nservers: [{url: /v1}]\npaths:\n  /reports/{report}: {get: {}}\n  /orders: {post: {}}\n"
)

func TestEndpointsAreSetImportedAndEdited(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.must(201, "PUT /plans/pro", proPlan)
	f.must(200, "PUT /endpoints", reportCosts).has(`{"warnings":[]}`)
	f.must(200, "POST /endpoints/import", yamlSpec).has(`{"operations":2,"added":1,"kept":1,"base_path":"/v1"}`)
	for _, contentType := range []string{"application/json", "application/yaml", "text/plain; charset=utf-8", ""} {
		f.with("Content-Type", contentType).must(200, "POST /endpoints/import", yamlSpec).has(`{"added":0}`)
	}
	f.must(200, "POST /endpoints/import", `{"openapi":"3.1.0","info":{"title":"T","version":"1"},"paths":{"/v1/orders":{"post":{}}}}`).has(`{"kept":1}`)

	listed := decode[struct{ Endpoints []struct{ ID, Path string } }](t, f.must(200, "GET /endpoints", "").body).Endpoints
	require.Len(t, listed, 2)
	reports, orders := listed[0].ID, listed[1].ID
	dear := f.must(200, "PATCH /endpoints/"+orders, `{"cost":101}`).has(`{"path":"/v1/orders","cost":101}`)
	require.Contains(t, dear.member("warnings"), "POST /v1/orders (cost 101)")
	require.Contains(t, f.must(200, "PUT /plans/pro", proPlan).member("warnings"), "POST /v1/orders (cost 101)")
	f.must(200, "POST /endpoints/"+orders+"/archive", "").has(`{"warnings":[]}`)
	require.JSONEq(t,
		`{"default_cost":1,"endpoints":[{"id":"`+reports+`","method":"GET","path":"/v1/reports/{id}","cost":20,"public":false}]}`,
		f.must(200, "GET /endpoints", "").body)
}

func TestPlansAndAccounts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.must(201, "PUT /plans/pro", proPlan).has(`{"slug":"pro","quota":{"units":1000000,"overage":"bill","overage_ceiling":null},
		"price":{"currency":"USD","base":"499.00","overage_per_unit":"0.0004"}}`)
	tiered := `{"currency":"USD","base":"499.00","overage_tiers":[{"up_to":500000,"per_unit":"0.0004"},{"up_to":null,"per_unit":"0.0002"}]}`
	f.must(201, "PUT /plans/scale", `{"name":"Scale","price":`+tiered+`}`).has(`{"limits":[],"price":` + tiered + `}`)

	f.must(201, "PUT /accounts/acme", acme).has(acme)
	f.must(200, "PUT /accounts/acme", `{"name":"Acme Inc"}`).has(`{"name":"Acme Inc","plan":"pro","billing_anchor":"2027-01-31T00:00:00Z"}`)
	require.Equal(t, []string{"plan"}, f.must(409, "PUT /accounts/acme", `{"plan":"scale"}`).problem())
	require.JSONEq(t, `{"next_cursor":null,"items":[
		{"start":"2027-01-31T00:00:00Z","end":"2027-02-28T00:00:00Z"},
		{"start":"2027-02-28T00:00:00Z","end":"2027-03-31T00:00:00Z"},
		{"start":"2027-03-31T00:00:00Z","end":"2027-04-30T00:00:00Z"}]}`,
		f.must(200, "GET /accounts/acme/periods?from=2027-02-01T00:00:00+01:00&to=2027-04-01T00:00:00%2B02:00", "").body)

	f.must(201, "POST /accounts/acme/plan-changes", `{"plan":"scale","effective":"now"}`)
	f.must(200, "GET /accounts/acme", "").has(`{"plan":"scale"}`)
	back := f.must(201, "POST /accounts/acme/plan-changes", `{"plan":"pro","effective":"next_period"}`).has(`{"effective_at":"2027-03-31T00:00:00Z"}`)
	f.must(200, "POST /accounts/acme/plan-changes/"+back.text("id")+"/cancel", "").has(`{"cancelled_at":"2027-03-10T12:00:00Z"}`)

	f.must(200, "PUT /accounts/acme", `{"ends_at":"2028-01-01T00:00:00Z"}`).has(`{"ends_at":"2028-01-01T00:00:00Z"}`)
	f.must(200, "PUT /accounts/acme", `{"ends_at":null}`).has(`{"ends_at":null}`)
}

func TestKeysAndGrants(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	issued := f.must(201, "POST /accounts/acme/keys", `{"name":"prod"}`)
	id := issued.text("id")
	require.Regexp(t, "^hr_", issued.text("secret"))
	require.Equal(t, "no-store", issued.header.Get("Cache-Control"))
	for _, body := range []string{`{"grace_seconds":3600}`, ""} {
		rotated := f.must(200, "POST /keys/"+id+"/rotate", body)
		require.Equal(t, id, rotated.text("id"))
		require.Regexp(t, "^hr_", rotated.text("secret"))
		require.NotEqual(t, issued.text("secret"), rotated.text("secret"))
	}
	f.must(201, "POST /accounts/acme/keys", `{"name":"old","secret":"sixteen-characters","expires_at":"2028-01-01T00:00:00Z","cap":0}`).
		has(`{"secret":null,"cap":0}`)
	f.must(201, "POST /accounts/acme/keys", fmt.Sprintf(`{"name":"older","sha256":"%x"}`, sha256.Sum256([]byte("another"))))
	f.must(200, "PATCH /keys/"+id, `{"cap":5e2,"expires_at":"2028-01-01T00:00:00Z"}`).has(`{"name":"prod","cap":500}`)
	f.must(200, "PATCH /keys/"+id, `{"cap":null}`).has(`{"cap":null,"expires_at":"2028-01-01T00:00:00Z"}`)

	launch := `{"reason":"launch","burst_tokens":500,"refill_per_second":5,"lifts":"short",
		"extra_units":10000,"starts_at":"2027-03-11T00:00:00Z","ends_at":"2027-03-12T00:00:00Z","key_id":null}`
	grant := f.must(201, "POST /accounts/acme/grants", launch).has(launch)
	f.must(200, "POST /grants/"+grant.text("id")+"/revoke", "").has(`{"state":"revoked"}`)
	f.must(201, "POST /accounts/acme/grants", `{"reason":"trusted","burst_tokens":9,"refill_per_second":0.5,"key_id":"`+id+`"}`).
		has(`{"key_id":"` + id + `","refill_per_second":0.5,"starts_at":"2027-03-10T12:00:00Z"}`)
	f.must(200, "POST /keys/"+id+"/revoke", "{}").has(`{"revoked_at":"2027-03-10T12:00:00Z"}`)
}

func TestRecordedUsageReachesEveryReport(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.must(201, "PUT /plans/pro", proPlan)
	f.must(201, "PUT /accounts/acme", acme)
	f.must(200, "GET /accounts/acme/usage", "").has(`{"period_start":"2027-02-28T00:00:00Z","period_end":"2027-03-31T00:00:00Z",
		"requests":0,"refused":0,"units":0,"included":0,"granted":0,"overage":0,"unbilled":0,"currency":"USD","overage_amount":"0.00"}`)

	const cutover = `{"id":"cutover","units":41200,"reason":"counted by the old gateway"}`
	f.must(201, "POST /accounts/acme/usage", cutover).has(cutover)
	f.must(200, "POST /accounts/acme/usage", cutover).has(`{"repeated":true}`)
	f.must(201, "POST /accounts/acme/usage", `{"id":"batch","units":1000000,"reason":"a batch job"}`)

	const used = `{"units":1041200,"included":1000000,"overage":41200,"overage_amount":"16.48"}`
	f.must(200, "GET /accounts/acme/usage", "").has(used)
	f.must(200, "GET /accounts/acme/usage?at=2027-03-31T00:00:00Z", "").has(`{"units":0}`)
	f.must(200, "GET /reports/periods?month=2027-02", "").items()[0].has(used).has(`{"account":"acme"}`)
	f.must(200, "GET /reports/periods/totals", "").items()[0].has(used)

	file := f.must(200, "GET /reports/periods.csv", "")
	require.Equal(t, "text/csv; charset=utf-8", file.header.Get("Content-Type"))
	records, err := csv.NewReader(strings.NewReader(file.body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 2)
	require.Subset(t, records[1], []string{"acme", "1041200", "1000000", "41200", "16.48"})

	require.NoError(t, f.Series.RollUp(t.Context()))
	f.must(200, "GET /accounts/acme/usage/days", "").items()[10].has(`{"start":"2027-03-10T00:00:00Z","units":1041200}`)
	f.must(200, "GET /accounts/acme/usage/hours?from=2027-03-10T12:00:00Z&to=2027-03-10T13:00:00Z", "").items()[0].has(`{"units":1041200}`)
	require.Contains(t, f.must(200, "GET /accounts/acme/usage/breakdown", "").member("total"), `"units":1041200`)
}

func TestWhatWasReadCanBeSentBack(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	manager := f.must(201, "POST /users", `{"email":"m@example.com","name":"Manager","role":"manager"}`).text("id")
	for _, c := range []struct{ path, body string }{
		{"/endpoints", reportCosts},
		{"/plans/pro", proPlan},
		{"/plans/free", `{"name":"Free"}`},
		{"/accounts/acme", `{"name":"Acme","plan":"pro","time_zone":"Asia/Kolkata","manager_id":"` + manager + `","observe":true}`},
		{"/plans/deal", `{"name":"Deal","private_to":"acme","overrides":[{"method":"GET","path":"/v1/reports/{id}","blocked":true}],
			"limits":[{"name":"b","limit":5,"window_seconds":1,"algorithm":"bucket","capacity":9,"scope":"key","shadow":true}]}`},
	} {
		saved := f.call("PUT "+c.path, c.body)
		read := f.must(200, "GET "+c.path, "")
		f.must(200, "PUT "+c.path, saved.body)
		f.must(200, "PUT "+c.path, read.body)
		require.JSONEq(t, read.body, f.must(200, "GET "+c.path, "").body)
	}
	for _, path := range []string{"/plans", "/accounts"} {
		for _, item := range f.must(200, "GET "+path, "").items() {
			f.must(200, "PUT "+path+"/"+item.text("slug"), item.body)
		}
	}
}
