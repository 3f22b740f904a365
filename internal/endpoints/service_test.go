package endpoints_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

func setUp(t *testing.T) (*endpoints.Service, *change.Store) {
	t.Helper()
	store, _ := testenv.Store(t)
	return endpoints.New(store), store
}

func get(path string, cost int64) endpoints.Input {
	return endpoints.Input{Method: "GET", Path: path, Cost: &cost}
}

func replace(t *testing.T, s *endpoints.Service, rules ...endpoints.Input) []endpoints.Endpoint {
	t.Helper()
	catalog, err := s.Replace(t.Context(), admin, endpoints.CatalogInput{Endpoints: rules})
	require.NoError(t, err)
	return catalog.Endpoints
}

func TestReplaceKeepsIDs(t *testing.T) {
	t.Parallel()
	s, store := setUp(t)
	first := replace(t, s, get("/a/{id}", 2), get("/b", 3))
	a, b := first[0].ID, first[1].ID

	second := replace(t, s, endpoints.Input{Method: " get ", Path: " /A/{name}/ "})
	assert.Equal(t, []endpoints.Endpoint{{ID: a, Method: "GET", Path: "/A/{name}/", Cost: 1}}, second)
	names, err := endpoints.Names(t.Context(), store.Pool, []int64{b})
	require.NoError(t, err)
	assert.Equal(t, map[int64]string{0: "other", b: "GET /b"}, names)

	assert.Equal(t, []endpoints.Endpoint{{ID: b, Method: "GET", Path: "/b", Cost: 0}}, replace(t, s, get("/b", 0)))

	var entries int
	require.NoError(t, store.Pool.QueryRow(t.Context(), "SELECT count(*) FROM audit_log").Scan(&entries))
	assert.Equal(t, 3, entries)
	touched, err := change.Since(t.Context(), store.Pool, 2)
	require.NoError(t, err)
	assert.Equal(t, map[change.Kind][]int64{change.Endpoints: {0}}, touched)
}

func TestBadRulesNameTheFieldAndChangeNothing(t *testing.T) {
	t.Parallel()
	s, _ := setUp(t)
	before := replace(t, s, get("/kept", 2))
	refused := func(in endpoints.CatalogInput, field string) {
		t.Helper()
		_, err := s.Replace(t.Context(), admin, in)
		require.True(t, fault.Is(err, fault.Invalid), "%s: %v", field, err)
		assert.Equal(t, field, fault.From(err).Fields[0].Name)
	}
	second := func(rule endpoints.Input) endpoints.CatalogInput {
		return endpoints.CatalogInput{DefaultCost: new(int64(9)), Endpoints: []endpoints.Input{get("/a/{id}", 1), rule}}
	}
	for _, path := range []string{
		"", "orders", "/a?b", "/a#b", "/{", "/{}", "/{a/b}", "/{{a}}", "/*/a", "/a*", "/b/:id", "/\x00", "/%00", "/\xff", "/%ff",
		"/" + strings.Repeat("a", 1024), "/A//{other}/", "/x/../%61/{id};v=1",
	} {
		refused(second(get(path, 1)), "endpoints[1].path")
	}
	refused(second(endpoints.Input{Method: "GET,POST", Path: "/b"}), "endpoints[1].method")
	refused(second(get("/b", -1)), "endpoints[1].cost")
	refused(second(get("/b", fault.MaxUnits+1)), "endpoints[1].cost")
	refused(endpoints.CatalogInput{}, "endpoints")
	refused(endpoints.CatalogInput{DefaultCost: new(int64(-1)), Endpoints: []endpoints.Input{}}, "default_cost")

	after, err := s.List(t.Context(), admin)
	require.NoError(t, err)
	assert.Equal(t, endpoints.Catalog{DefaultCost: 1, Endpoints: before}, after)
}

func TestEditOneRule(t *testing.T) {
	t.Parallel()
	s, store := setUp(t)
	ctx := t.Context()
	require.NoError(t, s.SetDefaultCost(ctx, admin, 4))
	e, err := s.Add(ctx, admin, endpoints.Input{Method: "options", Path: "*", Public: true})
	require.NoError(t, err)
	assert.Equal(t, endpoints.Endpoint{ID: e.ID, Method: "OPTIONS", Path: "*", Cost: 4, Public: true}, e)

	_, err = s.Add(ctx, admin, endpoints.Input{Method: "OPTIONS", Path: "/*"})
	assert.True(t, fault.Is(err, fault.Conflict), err)

	e, err = s.Update(ctx, admin, e.ID, endpoints.Update{Cost: new(int64(fault.MaxUnits))})
	require.NoError(t, err)
	assert.True(t, e.Public)
	assert.EqualValues(t, fault.MaxUnits, e.Cost)
	table, err := endpoints.Load(ctx, store.Pool)
	require.NoError(t, err)
	assert.Equal(t, []*endpoints.Endpoint{&e}, table.Match("OPTIONS", "/x", nil))

	require.NoError(t, s.Archive(ctx, admin, e.ID))
	table, err = endpoints.Load(ctx, store.Pool)
	require.NoError(t, err)
	assert.Equal(t, []*endpoints.Endpoint{{Cost: 4}}, table.Match("OPTIONS", "/x", nil))
	_, err = s.Update(ctx, admin, e.ID, endpoints.Update{})
	assert.True(t, fault.Is(err, fault.NotFound), err)
}

func TestOnlyAdminsChangeEndpoints(t *testing.T) {
	t.Parallel()
	s, _ := setUp(t)
	_, err := s.Add(t.Context(), access.Actor{Role: access.Manager}, get("/a", 1))
	assert.True(t, fault.Is(err, fault.Forbidden), err)
	_, err = s.List(t.Context(), access.Actor{Role: access.Service})
	assert.True(t, fault.Is(err, fault.Forbidden), err)
}

func TestAddMissingKeepsWhatBroadRulesCharge(t *testing.T) {
	t.Parallel()
	s, _ := setUp(t)
	replace(t, s, get("/pets/{id}", 20), get("/reports/*", 30), endpoints.Input{Method: "OPTIONS", Path: "*", Public: true})
	merged, err := s.AddMissing(t.Context(), admin, []endpoints.Route{
		{Method: "GET", Path: "/pets/{petId}"},
		{Method: "GET", Path: "/pets/search"},
		{Method: "GET", Path: "/pets/SEARCH"},
		{Method: "HEAD", Path: "/pets/{id}"},
		{Method: "GET", Path: "/reports/{id}"},
		{Method: "OPTIONS", Path: "/pets"},
	}, false)
	require.NoError(t, err)
	assert.Equal(t, endpoints.Merged{Added: 4, Kept: 2}, merged)

	catalog, err := s.List(t.Context(), admin)
	require.NoError(t, err)
	var got []string
	for _, e := range catalog.Endpoints {
		got = append(got, fmt.Sprint(e.Name(), " ", e.Cost, e.Public))
	}
	assert.Equal(t, []string{
		"GET /pets/{id} 20 false", "GET /reports/* 30 false", "OPTIONS * 1 true",
		"GET /pets/search 1 false", "HEAD /pets/{id} 20 false", "GET /reports/{id} 30 false", "OPTIONS /pets 1 true",
	}, got)
}

func TestAddMissingLeavesABlockedFamilyBlocked(t *testing.T) {
	t.Parallel()
	s, store := setUp(t)
	before := replace(t, s, get("/admin/*", 1))
	_, err := plans.New(store).Put(t.Context(), admin, "free", plans.Input{
		Name: "Free", Overrides: []plans.Override{{Method: "GET", Path: "/admin/*", Blocked: true}},
	})
	require.NoError(t, err)

	merged, err := s.AddMissing(t.Context(), admin, []endpoints.Route{{Method: "GET", Path: "/admin/users"}}, false)
	require.NoError(t, err)
	assert.Equal(t, endpoints.Merged{Kept: 1}, merged)
	catalog, err := s.List(t.Context(), admin)
	require.NoError(t, err)
	assert.Equal(t, before, catalog.Endpoints)
}

func TestConcurrentReplacementsDoNotMix(t *testing.T) {
	t.Parallel()
	s, _ := setUp(t)
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error {
			_, err := s.Replace(t.Context(), admin, endpoints.CatalogInput{Endpoints: []endpoints.Input{get(fmt.Sprint("/", i), 1)}})
			return err
		})
	}
	require.NoError(t, group.Wait())
	catalog, err := s.List(t.Context(), admin)
	require.NoError(t, err)
	assert.Len(t, catalog.Endpoints, 1)
}

func TestNumberOfEndpointsIsLimited(t *testing.T) {
	t.Parallel()
	s, _ := setUp(t)
	rules := make([]endpoints.Input, endpoints.MaxEndpoints)
	for i := range rules {
		rules[i] = get(fmt.Sprint("/", i), 1)
	}
	assert.Len(t, replace(t, s, rules...), endpoints.MaxEndpoints)
	_, err := s.Add(t.Context(), admin, get("/more", 1))
	assert.ErrorContains(t, err, "at most 20000")
}
