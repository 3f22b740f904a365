package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEndpointCostsAsCSVOutAndIn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.must(200, "PUT /endpoints", `{"endpoints":[{"method":"GET","path":"/a,\"b\"/{id}","cost":20},
		{"method":"OPTIONS","path":"*","public":true},{"method":"GET","path":"/café/*","cost":0}]}`)
	before := f.dump()
	f.must(200, "POST /endpoints/import.csv", f.must(200, "GET /endpoints/export.csv", "").body).has(`{"added":0,"changed":0,"kept":3}`)

	const edits = "Verb;Route;Cost (units);Owner\nget;/café/*;1 000;\nPOST;/new;;\nOPTIONS;*;;\n"
	f.must(200, "POST /endpoints/import.csv?dry_run=true", edits).has(`{"added":1,"changed":1,"kept":1,"ignored_columns":["Owner"]}`)
	f.must(200, "POST /endpoints/import?dry_run=true", yamlSpec).has(`{"added":2}`)
	require.Equal(t, []string{"row 5, column B (path)", "row 6, column C (cost)"},
		f.must(422, "POST /endpoints/import.csv", edits+"POST;/NEW/;2\nGET;/x;1.234\n").problem())
	require.Equal(t, before, f.dump())

	f.must(200, "POST /endpoints/import.csv", edits)
	require.Equal(t, "method,path,cost,public\nGET,/café/*,1000,false\n", f.must(200, "GET /endpoints/export.csv?search=CAF", "").body)
}

func TestEditManyEndpoints(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.must(200, "POST /endpoints/import.csv", "method,path,cost\nGET,/reports,5\nPOST,/reports,9\nGET,/orders,1\n")
	f.must(200, "PATCH /endpoints", `{"search":"reports","cost":9}`).has(`{"selected":2,"changed":1}`)
	f.must(200, "PATCH /endpoints", `{"ids":["3"],"public":true}`).has(`{"selected":1,"changed":1}`)
	for _, body := range []string{`{"cost":2}`, `{"ids":["1"],"all":true,"cost":2}`, `{"ids":[],"cost":2}`, `{"ids":["1","99"],"cost":2}`, `{"ids":["1"],"search":"","cost":2}`} {
		require.Equal(t, []string{"ids"}, f.must(422, "PATCH /endpoints", body).problem())
	}
	for _, body := range []string{`{"search":"","cost":2}`, `{"search":" ","public":true}`} {
		require.Equal(t, []string{"search"}, f.must(422, "PATCH /endpoints", body).problem())
	}
	require.Equal(t, []string{"cost"}, f.must(422, "PATCH /endpoints", `{"search":"","all":true}`).problem())
	require.Contains(t, f.must(200, "GET /endpoints/export.csv", "").body, "GET,/orders,1,true\nGET,/reports,9,false\nPOST,/reports,9,false\n")
}

func TestWhichRuleAndCostAURLGets(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.must(200, "POST /endpoints/import.csv", "method,path,cost,public\nGET,/open/*,,yes\nGET,/reports,20\nGET,/admin,1\n")
	f.must(201, "PUT /plans/free", `{"name":"Free","overrides":[{"method":"GET","path":"/reports","cost":50},{"method":"GET","path":"/admin","blocked":true}]}`)
	for query, want := range map[string]string{
		"url=https://api.example.com/reports?x": `{"endpoint":"GET /reports","cost":20,"overridden":false}`,
		"url=/reports&plan=free":                `{"cost":50,"overridden":true}`,
		"url=/reports&method=post":              `{"endpoint":"other","cost":1}`,
		"url=/open/docs":                        `{"endpoint":"GET /open/*","cost":0,"public":true}`,
		"url=/open/../admin&plan=free":          `{"endpoint":"GET /admin","read_as":"/admin","blocked":true,"public":false}`,
	} {
		f.must(200, "GET /endpoints/match?"+query, "").has(want)
	}
	require.Contains(t, f.must(200, "GET /endpoints/match?url=/open/../admin", "").member("readings"), `"read_as":"/open/../admin"`)
	require.Equal(t, []string{"url", "method", "plan"}, f.must(422, "GET /endpoints/match?url=reports&method=*&plan=%00", "").problem())
}

func TestMovingInWithADryRunFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	const secret = "a-made-up-existing-secret"
	const file = "account,name,plan,billing_anchor,used,key_secret\nglobex,Globex,pro,2026-01-15,1200," + secret
	before := f.dump()
	f.must(200, "POST /move-in?dry_run=true", file).has(`{"accounts":{"added":1,"kept":0},"units":1200}`)
	require.Equal(t, before, f.dump())
	f.with("Idempotency-Key", "once").must(200, "POST /move-in", file).has(`{"keys":{"added":1,"kept":0}}`)
	f.must(200, "GET /accounts/globex/usage", "").has(`{"included":1000,"unbilled":200}`)
	requireNotStored(t, f.dump(), secret)
}

func TestAChangeThatLiftsABlockNamesThePlan(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.must(200, "POST /endpoints/import.csv", "method,path\n*,/admin/*\nGET,/orders\nGET,/*\n")
	const block = `{"name":"Free","overrides":[{"method":"*","path":"/admin/*","blocked":true}`
	f.must(201, "PUT /plans/free", block+`]}`)
	require.Contains(t, f.must(200, "POST /endpoints/import.csv", "method,path\nGET,/Admin/{id}/stats\n").member("warnings"),
		"The Free plan blocks * /admin/*, but not the narrower GET /Admin/{id}/stats.")
	f.must(200, "PUT /plans/free", block+`,{"method":"GET","path":"/admin/{id}/stats","cost":1}]}`)
	f.must(200, "PATCH /endpoints", `{"all":true,"cost":2}`).has(`{"warnings":[]}`)
	require.Contains(t, f.must(200, "PUT /endpoints", `{"endpoints":[]}`).member("warnings"), "that endpoint was removed")
}
