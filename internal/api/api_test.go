package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/api"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture is a client of a running API. It starts with an admin's token.
type fixture struct {
	api.Config
	t       *testing.T
	clock   *testenv.Clock
	server  *httptest.Server
	headers http.Header
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	enforcer, err := enforce.Open(t.Context(), enforce.Config{
		Pool: store.Pool, RedisURL: testenv.NewRedis(t).URL, Clock: clock.Now, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, enforcer.Close(context.Background())) })
	store.Published = enforcer.Sync
	return serve(t, store, clock, enforcer).as(access.Admin)
}

func serve(t *testing.T, store *change.Store, clock *testenv.Clock, enforcer *enforce.Enforcer) fixture {
	t.Helper()
	config := api.Config{Set: services.New(store, enforcer, services.Outbound{}), Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	handler, err := api.New(config)
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	// The content type is the one that curl sends unless told otherwise.
	headers := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	return fixture{Config: config, t: t, clock: clock, server: server, headers: headers}
}

// withAccount adds the plans "pro" and "scale", and the account "acme" on the first.
func (f fixture) withAccount() fixture {
	f.t.Helper()
	f.must(201, "PUT /plans/pro", `{"name":"Pro","quota":{"units":1000}}`)
	f.must(201, "PUT /plans/scale", `{"name":"Scale"}`)
	f.must(201, "PUT /accounts/acme", `{"name":"Acme","plan":"pro"}`)
	return f
}

func (f fixture) with(header, value string) fixture {
	f.headers = f.headers.Clone()
	f.headers.Set(header, value)
	return f
}

// as returns a client with a new token of the given role.
func (f fixture) as(role access.Role) fixture {
	f.t.Helper()
	_, secret, err := f.Auth.CreateToken(f.t.Context(), access.System(), auth.NewToken{Name: string(role), Role: role})
	require.NoError(f.t, err)
	return f.with("Authorization", "Bearer "+secret)
}

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// call sends a request such as "GET /plans". Any reply must be as the OpenAPI
// document says. Unlike must, it may be used on any goroutine.
func (f fixture) call(line, body string) reply {
	f.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.server.URL+api.Prefix+path, strings.NewReader(body))
	if !assert.NoError(f.t, err) {
		return reply{}
	}
	request.Header = f.headers.Clone()
	response, err := f.server.Client().Do(request)
	if !assert.NoError(f.t, err) {
		return reply{}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	assert.NoError(f.t, err)

	_, router := described()
	if route, params, err := router.FindRoute(request); err == nil {
		assert.NoError(f.t, openapi3filter.ValidateResponse(f.t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, PathParams: params, Route: route},
			Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(content)),
		}), line)
	}
	return reply{t: f.t, status: response.StatusCode, header: response.Header, body: string(content)}
}

func (f fixture) must(status int, line, body string) reply {
	f.t.Helper()
	r := f.call(line, body)
	require.Equal(f.t, status, r.status, "%.200s gave %s", line, r.body)
	return r
}

// described returns the OpenAPI document as served, and a router over it.
var described = sync.OnceValues(func() (*openapi3.T, routers.Router) {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	handler, err := api.New(api.Config{})
	check(err)
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, httptest.NewRequestWithContext(context.Background(), http.MethodGet, api.Prefix+"/openapi.json", nil))
	document, err := openapi3.NewLoader().LoadFromData(recorder.Body.Bytes())
	check(err)
	router, err := gorillamux.NewRouter(document)
	check(err)
	return document, router
})

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// member returns the JSON of one member of the body.
func (r reply) member(name string) string {
	r.t.Helper()
	members := decode[map[string]json.RawMessage](r.t, r.body)
	require.Contains(r.t, members, name, r.body)
	return string(members[name])
}

func (r reply) text(name string) string {
	r.t.Helper()
	return decode[string](r.t, r.member(name))
}

// has requires the body to hold each member of want.
func (r reply) has(want string) reply {
	r.t.Helper()
	for name, value := range decode[map[string]json.RawMessage](r.t, want) {
		require.JSONEq(r.t, string(value), r.member(name), name)
	}
	return r
}

func (r reply) items() (items []reply) {
	r.t.Helper()
	for _, item := range decode[[]json.RawMessage](r.t, r.member("items")) {
		items = append(items, reply{t: r.t, body: string(item)})
	}
	return items
}

// problem requires the reply to be one, and returns the fields that it names.
func (r reply) problem() (names []string) {
	r.t.Helper()
	require.Equal(r.t, "application/problem+json", r.header.Get("Content-Type"))
	p := decode[struct {
		Title, Detail string
		Status        int
		Errors        []fault.Field
	}](r.t, r.body)
	require.Equal(r.t, r.status, p.Status)
	require.Equal(r.t, http.StatusText(r.status), p.Title)
	require.NotEmpty(r.t, p.Detail)
	for _, field := range p.Errors {
		require.NotRegexp(r.t, "^(expected|unexpected|invalid) ", field.Message, "huma's wording should be replaced")
		names = append(names, field.Name)
	}
	return names
}

func (f fixture) count(from string) (n int) {
	f.t.Helper()
	require.NoError(f.t, f.Store.Pool.QueryRow(f.t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// dump returns every row of every table as text.
func (f fixture) dump() (text string) {
	f.t.Helper()
	rows, _ := f.Store.Pool.Query(f.t.Context(), `SELECT format('ARRAY(SELECT r::text FROM %I r ORDER BY 1)', tablename)
		FROM pg_tables WHERE schemaname = current_schema() ORDER BY tablename`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(f.t, err)
	require.NoError(f.t, f.Store.Pool.QueryRow(f.t.Context(), "SELECT ("+strings.Join(tables, " || ")+")::text").Scan(&text))
	return text
}
