package api_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/localdb"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/migrations"
)

func TestBadInputNamesItsFieldAndChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t).withAccount()
	key := "/keys/" + f.must(201, createKey, `{"name":"prod"}`).text("id")
	const secret = "a-submitted-secret"
	limit := func(members string) string { return `{"name":"P","limits":[{"name":"a",` + members + `}]}` }
	before := f.dump()
	for _, c := range []struct {
		status     int
		line, body string
		fields     string
	}{
		{400, "PUT /plans/p", ``, "body"},
		{400, "POST /endpoints/import", ``, "body"},
		{422, "POST /endpoints/import", `hello`, "document"},
		{400, "GET /accounts?search=50%", ``, "query"},
		{400, "PUT /plans/p", `{"name":`, "body"},
		{400, "PUT /plans/p", `{"name":"P"} {}`, "body"},
		{400, "PUT /plans/p", "{\"name\":\"\xff\"}", "body"},
		{400, "PUT /plans/p", strings.Repeat("[", 20_000), "body"},
		{422, "PUT /plans/p", `null`, "body"},
		{422, "PUT /plans/p", `[]`, "body"},
		{422, "PUT /plans/p", `{}`, "name"},
		{422, "PUT /plans/p", `{"Name":"P"}`, "Name name"},
		{422, "PUT /plans/p", `{"name":"a\u0000"}`, "name"},
		{422, "PUT /plans/p", `{"name":"P","limits":[null]}`, "limits[0]"},
		{422, "PUT /plans/p", limit(`"window_seconds":1`), "limits[0].limit"},
		{422, "PUT /plans/p", limit(`"limit":null,"window_seconds":1`), "limits[0].limit"},
		{422, "PUT /plans/p", limit(`"limit":1.5,"window_seconds":"1"`), "limits[0].limit limits[0].window_seconds"},
		{422, "PUT /plans/p", limit(`"limit":1000000000001,"window_seconds":0`), "limits[0].limit limits[0].window_seconds"},
		{422, "PUT /plans/p", limit(`"limit":99999999999999999999,"window_seconds":-1e30`), "limits[0].limit limits[0].window_seconds"},
		{422, "PUT /plans/p", limit(`"limit":1e999,"window_seconds":1`), "body"},
		{422, "PUT /plans/p", limit(`"limit":1,"window_seconds":1,"kind":"log"`), "limits[0].kind"},
		{422, "PUT /plans/p", `{"name":"P","quota":{}}`, "quota.units"},
		{422, "PUT /plans/p", `{"name":"P","price":{"currency":"USD","base":499}}`, "price.base"},
		{409, "PUT /plans/pro", `{"name":"P","revision":7}`, "revision"},
		{422, "PUT /endpoints", `{"default_cost":2}`, "endpoints"},
		{422, "PUT /endpoints", `{"endpoints":[{"method":"GET","path":"/a"},{"method":"GET","path":"/b","cost":-1}]}`, "endpoints[1].cost"},
		{422, "PUT /accounts/a", `{"name":"A","plan":"none"}`, "plan"},
		{422, "PUT /accounts/a", `{"name":"A","plan":"pro","billing_anchor":"2027-01-31"}`, "billing_anchor"},
		{422, "PUT /accounts/a", `{"name":"A","plan":"pro","time_zone":"Mars/Olympus"}`, "time_zone"},
		{422, "PUT /accounts/acme", `{"suspended":"yes"}`, "suspended"},
		{422, "POST /accounts/acme/plan-changes", `{"plan":"scale","effective":"soon"}`, "effective"},
		{400, createKey, `{"name":"k","secret":"` + secret + `"`, "body"},
		{422, createKey, `{"secret":"` + secret + `","secrets":"` + secret + `"}`, "name secrets"},
		{422, createKey, `{"name":"k","secret":["` + secret + `"]}`, "secret"},
		{422, createKey, `{"name":"k","sha256":"` + secret + `"}`, "sha256"},
		{422, createKey, `{"name":"k","expires_at":"9999-01-01T00:00:00Z"}`, "expires_at"},
		{413, createKey, `{"name":"` + strings.Repeat("k", 64<<10) + `"}`, "body"},
		{422, "PATCH " + key, `{"cap":1e30,"expires_at":7}`, "cap expires_at"},
		{422, "POST " + key + "/rotate", `{"grace_seconds":-1}`, "grace_seconds"},
		{422, "POST /accounts/acme/grants", `{"reason":"r","extra_units":1,"key_id":1}`, "key_id"},
		{422, "POST /accounts/acme/usage", `{"id":"a","reason":"r"}`, "units"},
		{422, "POST /tokens", `{"name":"t","role":"viewer","owner_id":"me"}`, "owner_id"},
		{422, "POST /tokens", `{"name":"t","role":"partner"}`, "role"},
		{422, "POST /users", `{"email":"a@example.com","name":"A","role":"partner","accounts":[{"account":"none","role":"owner"}]}`, "accounts[0].account"},
		{422, "GET /accounts/acme/usage?at=yesterday", "", "at"},
		{422, "GET /accounts/acme/usage?at=0001-01-01T00:00:00Z", "", "at"},
		{422, "GET /accounts/acme/periods?from=2027-02-01T00:00:00Z&to=2027-01-01T00:00:00Z", "", "to"},
		{422, "GET /accounts?limit=many&archived=maybe", "", "archived limit"},
		{422, "GET /accounts?manager_id=me", "", "manager_id"},
		{422, "GET /accounts?search=%00", "", "search"},
		{422, "GET /audit?limit=1001&cursor=x", "", "cursor limit"},
		{422, "GET /reports/periods?cursor=%ff", "", "cursor"},
		{422, "GET /reports/periods.csv?month=March", "", "month"},
		{404, "GET /audit?account=none", "", ""},
		{404, "GET /none", "", ""},
		{404, "GET /docs", "", ""},
		{405, "DELETE /plans/pro", "", ""},
	} {
		r := f.must(c.status, c.line, c.body)
		require.Equal(t, c.fields, strings.Join(r.problem(), " "), "%s %.100s gave %s", c.line, c.body, r.body)
		require.NotContains(t, r.body, secret)
	}
	require.Contains(t, f.must(405, "DELETE /plans/pro", "").header.Get("Allow"), "PUT")
	require.Equal(t, before, f.dump())
}

// Each member of each example is in turn given a value that it does not expect.
func TestNoValueIsAServerError(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	subjects := f.subjects()
	document, _ := described()
	var lines []string
	for _, line := range operations(t) {
		if strings.HasPrefix(expectations[line].body, "{") {
			lines = append(lines, line)
		}
	}
	odd := rapid.SampledFrom([]string{
		`null`, `true`, `0`, `-1`, `0.5`, `1e12`, `9007199254740991`, `1e300`, `[]`, `{}`, `[null]`, `[{}]`, `""`, `" "`, `"\u0000"`,
		`"\ud800"`, `"9223372036854775807"`, `"0000-01-01T00:00:00Z"`, `"9999-12-31T23:59:59-23:59"`, `"2027-06-01T00:00:00+24:00"`,
	})
	rapid.Check(t, func(rt *rapid.T) {
		line := rapid.SampledFrom(lines).Draw(rt, "operation")
		method, path, _ := strings.Cut(line, " ")
		schema := document.Paths.Value(path).GetOperation(method).RequestBody.Value.Content.Get("application/json").Schema.Value
		members := decode[map[string]json.RawMessage](t, expectations[line].body)
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(schema.Properties))).Draw(rt, "member")
		members[name] = json.RawMessage(odd.Draw(rt, "value"))
		body, err := json.Marshal(members)
		require.NoError(rt, err)
		r := f.call(subjects.Replace(line), string(body))
		require.Less(rt, r.status, http.StatusInternalServerError)
		if r.status == http.StatusUnprocessableEntity {
			require.NotContains(rt, r.problem(), "body")
		}
	})
}

func TestUnreachablePostgresIsA503(t *testing.T) {
	t.Parallel()
	server, err := localdb.StartPostgres(t.Context(), testenv.SharedDir(t)+"/stopped", localdb.Throwaway)
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	pool, err := postgres.Open(t.Context(), server.URL)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	require.NoError(t, migrations.Up(t.Context(), pool))
	f := serve(t, &change.Store{Pool: pool, Clock: time.Now}, nil, nil).as(access.Admin)
	f.must(200, "GET /plans", "")

	server.Stop()
	// The first request finds its connection dead, and the second can open none.
	f.must(503, "GET /plans", "").problem()
	f.must(503, "PUT /plans/pro", proPlan).problem()
	f.must(200, "GET /openapi.json", "")
}
