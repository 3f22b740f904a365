package endpoints_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/endpoints"
)

const other = endpoints.OtherName

// tableOf takes rules as "METHOD path". Each costs its id, and the default is 5.
func tableOf(t require.TestingT, rules ...string) *endpoints.Table {
	catalog := endpoints.Catalog{DefaultCost: 5}
	for i, rule := range rules {
		method, path, _ := strings.Cut(rule, " ")
		catalog.Endpoints = append(catalog.Endpoints, endpoints.Endpoint{ID: int64(i + 1), Method: method, Path: path, Cost: int64(i + 1)})
	}
	table, err := endpoints.NewTable(catalog)
	require.NoError(t, err)
	return table
}

func matched(table *endpoints.Table, call string) (names []string) {
	method, uri, _ := strings.Cut(call, " ")
	for _, e := range table.Match(method, uri, nil) {
		names = append(names, e.Name())
	}
	return names
}

func TestPrecedence(t *testing.T) {
	t.Parallel()
	table := tableOf(t,
		"GET /", "GET /orders", "GET /orders/{id}", "GET /orders/new", "* /orders/{id}", "HEAD /orders/new",
		"GET /calls/{sid}", "GET /calls/{sid}.json", "GET /calls/{name}.{ext}", "GET /calls/*",
		"GET /{a}/x", "GET /y/{b}", "GET /m/{a}.json/{b}", "GET /m/v{a}/end", "POST /jobs/{id}:cancel",
		"GET /django/", "OPTIONS *",
	)
	for call, want := range map[string]string{
		"GET /":                      "GET /",
		"GET /?a=/orders":            "GET /",
		"GET /orders?x=%zz;/../#":    "GET /orders",
		"GET /orders/9":              "GET /orders/{id}",
		"GET /orders/AbC":            "GET /orders/{id}",
		"GET /orders/.hidden":        "GET /orders/{id}",
		"GET /orders/a%20b%40c":      "GET /orders/{id}",
		"GET /orders/100%":           "GET /orders/{id}",
		"GET /orders/new":            "GET /orders/new",
		"GET /orders/9/export":       other,
		"DELETE /orders/new":         "* /orders/{id}",
		"HEAD /orders/9":             "GET /orders/{id}",
		"HEAD /orders/new":           "HEAD /orders/new",
		"POST /orders":               other,
		"GET /calls/7":               "GET /calls/{sid}",
		"GET /calls/7.json":          "GET /calls/{sid}.json",
		"GET /calls/7.tar.gz":        "GET /calls/{name}.{ext}",
		"GET /calls/.json":           "GET /calls/{sid}",
		"GET /calls/7/8":             "GET /calls/*",
		"GET /calls":                 "GET /calls/*",
		"GET /y/x":                   "GET /y/{b}",
		"GET /m/v1.json/end":         "GET /m/v{a}/end",
		"POST /jobs/3:cancel":        "POST /jobs/{id}:cancel",
		"GET /django/":               "GET /django/",
		"OPTIONS *":                  "OPTIONS *",
		"OPTIONS /":                  "OPTIONS *",
		"OPTIONS /any/THING//":       "OPTIONS *",
		"OPTIONS /orders/9":          "* /orders/{id}",
		"GET http://api.test/orders": "GET /orders",
		"GET https://api.test":       "GET /",
	} {
		assert.Equal(t, []string{want}, matched(table, call), call)
	}
}

func TestUnmatchedCallHasTheDefaultCost(t *testing.T) {
	t.Parallel()
	found := tableOf(t, "GET /orders/{id}").Match("GET", "/orders/9/export", nil)
	assert.Equal(t, []*endpoints.Endpoint{{Cost: 5}}, found)
}

func TestEncodingsOfOnePathAreOneReading(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"GET /café", "GET /caf%C3%A9"} {
		for _, uri := range []string{"/café", "/caf%C3%A9", "/%63af%c3%a9?x=1"} {
			assert.Equal(t, []string{rule}, matched(tableOf(t, rule), "GET "+uri), uri)
		}
	}
}

var disguises = []string{
	"/v1/export/", "/v1//export", "//v1/export", "/v1/export///", "/V1/EXPORT", "/v1/%65xport", "/v1/%2565xport",
	"/v1/%25%36%35xport", "/v1/./export", "/v1/export/.", "/v1/x/../export", "/../v1/export", "/v1/x/%2e%2E/export",
	"/v1/x/%252e%252e/export", "/health/..;/v1/export", "/health/..%3B/v1/export", "/v1/x//../export", "/v1/x//../../export",
	"/v1;a=b/export;c", "/v1/export;a/b", "/v1/export;%2Fx", "/v1%2Fexport", "/v1%252fexport", `/v1\export`, "/v1%5Cexport",
	"/v1/a%2Fb/../export", "/v1/a%2Fb/%2e%2e/export", `/v1/a\b/../export`, "/v1/export#x", "/v1/export#/../../health",
	"/health#/../v1/export", "/v1/export%3Fx", "/v1/export%00.png", "/v1/export\x00", "/v1/export%0A", "/v1/export%20",
	"/v1/%zz/../%65xport", "http://api.test/v1/export", "HTTP://u:p@api.test:80/v1/export", `http://api.test\v1\export`,
	"http:///v1/export", "//api.test/v1/export", "v1/export",
}

func TestNoSpellingHidesADearEndpoint(t *testing.T) {
	t.Parallel()
	table := tableOf(t, "GET /v1/export", "GET /v1/{id}", "GET /*", "GET /health", "GET /v1/unrelated")
	for _, uri := range disguises {
		found := matched(table, "GET "+uri)
		assert.Contains(t, found, "GET /v1/export", uri)
		assert.NotContains(t, found, "GET /v1/unrelated", uri)
	}
	assert.Contains(t, matched(table, "get /v1/export"), "GET /v1/export")
	assert.Contains(t, matched(tableOf(t, "GET /über/sk"), "GET /ÜBER/ſK"), "GET /über/sk")
}

func TestUnresolvedReadingsCountToo(t *testing.T) {
	t.Parallel()
	table := tableOf(t, "GET /health", "GET /files/*", "GET /users/{id}/posts", "GET /users/me", "GET /users/{id}")
	for uri, want := range map[string]string{
		"/files/../health":     "GET /files/*",
		"/files/%2e%2e/health": "GET /files/*",
		"/users/../posts":      "GET /users/{id}/posts",
		"/users/a%2Fb/posts":   "GET /users/{id}/posts",
		"/users//posts":        "GET /users/{id}/posts",
		"/users/ME":            "GET /users/{id}",
		"/users/me;x":          "GET /users/{id}",
	} {
		assert.Contains(t, matched(table, "GET "+uri), want, uri)
	}
}

func TestOddSpellingOfAPublicRuleIsAlsoOther(t *testing.T) {
	t.Parallel()
	table := tableOf(t, "GET /health")
	for _, call := range []string{"GET /HEALTH", "GET /health/", "GET /health;x", "GET /x/../health", "GET //health", "GET /%2568ealth", "get /health"} {
		assert.Equal(t, []string{"GET /health", other}, matched(table, call), call)
	}
}

func TestMatchAppends(t *testing.T) {
	t.Parallel()
	table := tableOf(t, "GET /a")
	first := table.Match("GET", "/a", nil)
	assert.Equal(t, []*endpoints.Endpoint{first[0], first[0]}, table.Match("GET", "/a", first))
}

var tangled = "/" + strings.Repeat(`a/..;x/%252e%2F\//%23`, 380)

func TestTooManyReadingsGiveEveryEndpointOfTheMethod(t *testing.T) {
	t.Parallel()
	table := tableOf(t, "GET /a", "* /b/{id}", "POST /c", "GET /proxy/*")
	assert.ElementsMatch(t, []string{"GET /a", "* /b/{id}", "GET /proxy/*", other}, matched(table, "GET "+tangled))

	for _, honest := range []string{
		url.PathEscape(url.PathEscape("https://example.test/a b/c;v=1?next=/d#top")),
		strings.Repeat("folder%20name%2F", 500) + "file",
	} {
		assert.Equal(t, []string{"GET /proxy/*"}, matched(table, "GET /proxy/"+honest))
	}
}

func TestManyParametersInASegmentDoNotBacktrack(t *testing.T) {
	t.Parallel()
	table := tableOf(t, "GET /"+strings.Repeat("{x}a", 100)+"{x}b{x}")
	assert.Equal(t, []string{other}, matched(table, "GET /"+strings.Repeat("a", 8000)))
}

func largeTable(t require.TestingT) *endpoints.Table {
	var rules []string
	for i := range 250 {
		for _, tail := range []string{"", "/{id}", "/{id}.json", "/{id}/lineItems"} {
			rules = append(rules, fmt.Sprintf("GET /v1/things%d%s", i, tail))
		}
	}
	return tableOf(t, rules...)
}

// Not parallel, because allocations are counted for the whole process.
func TestOrdinaryCallsDoNotAllocate(t *testing.T) {
	table, into := largeTable(t), make([]*endpoints.Endpoint, 0, 4)
	for _, uri := range []string{
		"/v1/things7/42", "/v1/things7/AbC/lineItems?q=%20", "/V1/Things7/", "/nothing",
		"/v1/things7/" + strings.Repeat("X", 900) + ".json",
	} {
		assert.Zero(t, testing.AllocsPerRun(20, func() { table.Match("GET", uri, into) }), uri)
	}
}

func BenchmarkMatch(b *testing.B) {
	table, into := largeTable(b), make([]*endpoints.Endpoint, 0, 1024)
	for _, c := range [][2]string{
		{"plain", "/v1/things7/42"}, {"mixed-case", "/v1/things7/AbC/lineItems?page=2"},
		{"encoded", "/v1/things7/a%40b"}, {"tangled", tangled},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				table.Match("GET", c[1], into)
			}
		})
	}
}

func FuzzMatch(f *testing.F) {
	for _, uri := range append([]string{"", "*", "%", "/%", "/\xff/İ", "?", "a:", tangled}, disguises...) {
		f.Add("GET", uri)
	}
	table := tableOf(f, "GET /", "GET /v1/export/", "* /v1/{a}.{b}", "GET /v1/{id}/*", "GET /i/é{x}")
	f.Fuzz(func(t *testing.T, method, uri string) {
		found := table.Match(method, uri, nil)
		require.NotEmpty(t, found)
		seen := map[int64]bool{}
		for _, e := range found {
			require.False(t, seen[e.ID], "endpoint %d twice", e.ID)
			seen[e.ID] = true
		}
		require.Equal(t, found, table.Match(method, uri+"?/../v1/export", nil))

		if _, err := (endpoints.Route{Method: "GET", Path: uri}).Shape(); err == nil {
			require.NotEmpty(t, tableOf(t, "GET "+uri).Match(method, uri, nil))
		}
	})
}
