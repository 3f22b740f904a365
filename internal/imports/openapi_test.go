package imports

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const head = "openapi: 3.0.3\n"

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

func routesOf(t *testing.T, document string) (names []string) {
	t.Helper()
	routes, _, err := readOpenAPI([]byte(document))
	require.NoError(t, err)
	for _, r := range routes {
		names = append(names, r.Method+" "+r.Path)
	}
	return names
}

func TestSamplesAsEditorsSaveThem(t *testing.T) {
	t.Parallel()
	common := []string{
		"GET /v2/orders", "POST /v2/orders", "GET /v2/returns", "POST /uploads/returns",
		"GET /v2/orders/{id}", "DELETE /v2/orders/{id}", "GET /v2/Orders/{orderId}", "GET /café",
	}
	for name, want := range map[string][]string{"shop.yaml": common, "shop.json": append(common, "POST /v3/Orders/{orderId}")} {
		plain := sample(t, name)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
		require.NoError(t, err)
		for _, document := range []string{plain, wide, "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n")} {
			assert.ElementsMatch(t, want, routesOf(t, document), name)
		}
	}
}

func TestBasePath(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"": "", "/": "", "https://api.test": "", "https://api.test:8443/api/v1/": "/api/v1", "//api.test/v1": "/v1",
		"/v1": "/v1", "v1.0/x": "/v1.0/x", "./v1": "/v1", "api.test/v1": "/v1", "localhost:3000/v1": "/v1",
		"{{baseUrl}}/v1": "/v1", "https://{region}.api.test:{port}/{tenant}": "/{tenant}", "{known}/x?y=1": "/v9/x",
	} {
		document := head + fmt.Sprintf("servers: [{url: %q, variables: {known: {default: 'http://h/v9'}}}]\npaths: {/a: {get: {}}}", address)
		assert.Equal(t, []string{"GET " + want + "/a"}, routesOf(t, document), address)
	}
}

func TestSloppyPaths(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]string{
		"a": "/a", "/": "/", "/a/": "/a/", "/a?type=x": "/a", "/#Action=Run": "/", "/find{?q}": "/find",
		"/a/:id": "/a/{id}", "/a/{proxy+}": "/a/*", "/a/**": "/a/*", "/a/*/b*": "/a/{any}/b{any}",
	} {
		assert.Equal(t, []string{"GET " + want}, routesOf(t, head+fmt.Sprintf("paths: {%q: {GET: }, /empty: }", path)), path)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	t.Parallel()
	var many, merges strings.Builder
	for i := range endpoints.MaxEndpoints/4 + 1 {
		fmt.Fprintf(&many, "  /p%d: *all\n", i)
	}
	for i := range 1500 {
		fmt.Fprintf(&merges, "m%d: &m%d {<<: *m%d, k%d: 1}\n", i+1, i+1, i, i)
	}
	deep := strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001)
	for _, c := range [][2]string{
		{" \n", "is empty"},
		{"# only a comment", "is empty"},
		{"<html></html>", "is not OpenAPI"},
		{"[1, 2]", "is not OpenAPI"},
		{`{"swagger": "2.0"}`, "is Swagger 2"},
		{"openapi: 4.0.0", `is OpenAPI "4.0.0"`},
		{"{\n\"openapi\": \"3.1.0\",\n}", "not valid JSON: line 3"},
		{head + "paths: [", "nor valid YAML"},
		{"PK\x03\x04\x00", "nor valid YAML"},
		{head + "webhooks: {}", "has no operations"},
		{head + "paths: {/a: 7}", `under the path "/a"`},
		{head + "paths: {/caf\xe9: {get: {}}}", "save it as UTF-8"},
		{head + "paths: {$ref: paths.yaml}", "in another file"},
		{head + "paths: {/a: {$ref: 'a.yaml#/a'}}", `keeps "/a" in another file`},
		{head + "paths: {/a: {$ref: '#/no/where'}}", "has nothing at"},
		{head + "paths: {/a: {$ref: '#/paths/~1b'}, /b: {$ref: '#/paths/~1a'}}", "in a circle"},
		{head + "servers: https://api.test/v1\npaths: {/a: {get: {}}}", "servers as a list"},
		{head + "servers: [{url: /" + strings.Repeat("a", 5000) + "}]", "server url of more than"},
		{head + "x: &all {get: {}, put: {}, post: {}, patch: {}}\npaths:\n" + many.String(), "more than 20000 operations"},
		{head + "m0: &m0 {}\n" + merges.String() + "paths: {/a: *m1500}", "through aliases"},
		{head + "x: " + deep, "max depth"},
		{`{"x":` + deep + "}", "max depth"},
		{head + "x: [" + strings.Repeat("0,", maxValues) + "0]", "lines and values"},
	} {
		_, _, err := readOpenAPI([]byte(c[0]))
		assert.ErrorContains(t, err, c[1])
		assert.True(t, fault.Is(err, fault.Invalid), c[1])
	}
}

func TestAliasesAreNotExpanded(t *testing.T) {
	t.Parallel()
	var document strings.Builder
	document.WriteString(head + "l0: &l0 [x]\n")
	for i := range 60 {
		fmt.Fprintf(&document, "l%d: &l%d [*l%d, *l%d]\n", i+1, i+1, i, i)
	}
	document.WriteString("paths: {/a: &self {<<: *self, get: {responses: *l60}}}")
	assert.Equal(t, []string{"GET /a"}, routesOf(t, document.String()))
}

func TestNothingIsFetched(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the import made a request") }))
	defer server.Close()
	assert.Len(t, routesOf(t, head+fmt.Sprintf("paths: {/a: {get: {requestBody: {$ref: %q}}}}", server.URL)), 1)
	_, _, err := readOpenAPI(fmt.Appendf(nil, head+"paths: {/a: {$ref: %q}}", server.URL))
	assert.ErrorContains(t, err, "nothing is fetched")
}

func TestImportAddsWhatIsMissingOrNothing(t *testing.T) {
	t.Parallel()
	store, _ := testenv.Store(t)
	ctx, admin, rules := t.Context(), access.System(), endpoints.New(store)
	s := New(rules)
	importOpenAPI := func(actor access.Actor, document string) (Result, error) {
		file, err := s.ReadOpenAPI(actor, strings.NewReader(document))
		if err != nil {
			return Result{}, err
		}
		return s.Import(ctx, actor, file, false)
	}
	dear, err := rules.Add(ctx, admin, endpoints.Input{Method: "GET", Path: "/v2/orders/{n}", Cost: new(int64(20))})
	require.NoError(t, err)

	for _, want := range []endpoints.Merged{{Added: 6, Kept: 2}, {Kept: 8}} {
		result, err := importOpenAPI(admin, sample(t, "shop.yaml"))
		require.NoError(t, err)
		assert.Equal(t, Result{Operations: 8, Merged: want, BasePath: "/v2"}, result)
	}

	_, err = importOpenAPI(admin, head+"paths: {/good: {get: {}}, '/bad/{id': {get: {}}}")
	assert.ErrorContains(t, err, `path of "GET /bad/{id" must have each parameter as {name}`)
	_, err = importOpenAPI(admin, strings.Repeat(" ", MaxBytes+1))
	assert.True(t, fault.Is(err, fault.TooLarge), err)
	_, err = importOpenAPI(access.Actor{Role: access.Manager}, head+"paths: {/good: {get: {}}}")
	assert.True(t, fault.Is(err, fault.Forbidden), err)

	catalog, err := rules.List(ctx, admin)
	require.NoError(t, err)
	assert.Len(t, catalog.Endpoints, 7)
	assert.Equal(t, dear, catalog.Endpoints[0])
}

func FuzzReadOpenAPI(f *testing.F) {
	f.Add(sample(f, "shop.yaml"))
	f.Add(sample(f, "shop.json"))
	f.Fuzz(func(t *testing.T, document string) {
		if routes, _, err := readOpenAPI([]byte(document)); err != nil {
			require.True(t, fault.Is(err, fault.Invalid), err)
		} else {
			require.NotEmpty(t, routes)
		}
	})
}
