package ui

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/static"
)

var oddInputs = []string{"\x00", "\xff", "99999999999999999999", "9223372036854775807", "9999-12-31T23:59"}

func TestOddAddressesAreNeverAServerError(t *testing.T) {
	t.Parallel()
	s := newFullSite(t)
	admin, partner := s.as(access.Admin), s.as(access.Partner, "acme")
	for _, odd := range oddInputs {
		odd = url.QueryEscape(odd)
		for _, route := range s.routes() {
			v := admin
			if strings.HasPrefix(route.Path, "/portal/") {
				v = partner
			}
			if named := strings.NewReplacer(":slug", odd, ":id", odd, ":file", odd).Replace(route.Path); named != route.Path {
				assert.Contains(t, []int{400, 404}, v.send(route.Method, named, "", nil).Code, "%s %s", route.Method, named)
			}
		}
		for _, query := range []string{
			"/accounts?q=", "/accounts?after=", "/accounts/acme?keys=", "/accounts/acme?grants=", "/plans?after=", "/plans/pro?page=",
			"/plans/pro/overrides?endpoint=", "/endpoints?q=", "/endpoints?page=", "/billing?month=", "/billing?q=", "/billing?after=",
			"/billing.csv?month=", "/sign-in?next=", "/setup?token=", "/password?token=", "/demo?token=",
		} {
			assert.Less(t, admin.get(query+odd).Code, 500, query+odd)
		}
	}
}

func TestOddFormsAreNeverAServerError(t *testing.T) {
	t.Parallel()
	admin := newFullSite(t).as(access.Admin)
	for _, path := range []string{
		"/sign-in", "/accounts/-/new", "/accounts/acme/plan", "/accounts/acme/grants", "/accounts/acme/keys/new", "/accounts/acme/keys/adopt",
		"/keys/1/edit", "/keys/1/rotate", "/plans/-/new", "/plans/pro/edit", "/plans/pro/overrides", "/endpoints/new", "/endpoints/default", "/endpoints/1",
	} {
		page := admin.get(path)
		for _, odd := range oddInputs {
			values := page.form(path)
			for name := range values {
				values.Set(name, odd)
			}
			unreadable := admin.submit(path, values)
			assert.Less(t, unreadable.Code, 500, "%s with %q", path, odd)
			// An unreadable number or time keeps a form from its service, so try without those too.
			for name := range values {
				if strings.Contains(unreadable.problem(name), "such as") {
					values.Set(name, page.form(path).Get(name))
				}
			}
			assert.Less(t, admin.submit(path, values).Code, 500, "%s with %q", path, odd)
		}
	}
}

func TestFailuresArePages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)

	missing := admin.get("/no/such/page")
	assert.Equal(t, http.StatusNotFound, missing.Code)
	assert.Contains(t, missing.text(), "Sign out Error 404 Page not found")

	large := admin.submit("/plans/-/new", url.Values{"name": {strings.Repeat("x", maxFormBytes)}})
	assert.Equal(t, http.StatusRequestEntityTooLarge, large.Code)
	assert.Contains(t, large.text(), "at most 64 KB")

	must(s.Store.Pool.Exec(t.Context(), "ALTER TABLE accounts RENAME TO gone"))
	for _, path := range []string{"/accounts", "/billing.csv"} {
		broken := admin.get(path)
		assert.Equal(t, http.StatusInternalServerError, broken.Code)
		assert.Empty(t, broken.Header().Get("Content-Disposition"))
		assert.Contains(t, broken.text(), "Something went wrong")
		assert.NotContains(t, broken.text(), "relation")
	}
}

func TestAssetsAreKeptOnlyUnderTheirOwnVersion(t *testing.T) {
	t.Parallel()
	v := newEmptySite(t).signedOut()
	assert.Contains(t, v.get(static.URL("tokens.css")).Header().Get("Cache-Control"), "immutable")
	assert.Equal(t, "no-store", v.get("/static/tokens.css?v=older").Header().Get("Cache-Control"))
}

func TestAPostgresThatIsDownIsNoServerError(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	s.Store.Pool = must(pgxpool.New(t.Context(), "postgres:///absent?host="+t.TempDir()))
	t.Cleanup(s.Store.Pool.Close)
	page := admin.get("/accounts")
	assert.Equal(t, http.StatusServiceUnavailable, page.Code)
	assert.Contains(t, page.text(), "The database cannot be reached")
}
