package ui

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
)

// ownersOnly marks a route that an account's readers may not use.
const ownersOnly access.Role = "owners only"

const markup = `<b id="planted">"&'</b>`

var (
	admins   = []access.Role{access.Admin}
	managers = []access.Role{access.Admin, access.Manager}
	staff    = []access.Role{access.Admin, access.Manager, access.Billing, access.Viewer}
	partners = []access.Role{access.Partner}
	people   = slices.Concat(staff, partners)
	// members and owners are for routes under /portal/:slug, which staff may only read.
	members = people
	owners  = slices.Concat(people, []access.Role{ownersOnly})

	areas = []area{statusArea, peopleArea, accountArea, grantArea, planArea, endpointArea, billingArea, portalArea, alertArea, reportArea}
)

// area is what the walk over all routes expects of one part of the site.
type area struct {
	// whoMay holds every route, after its method where that matters. Nil is anyone, signed in or not.
	whoMay map[string][]access.Role
	// fill, if set, adds the records that its routes name, with markup in their text.
	fill func(*site)
}

func whoMay(route *echo.Route) ([]access.Role, bool) {
	for _, a := range areas {
		for _, name := range []string{route.Method + " " + route.Path, route.Path} {
			if roles, ok := a.whoMay[name]; ok {
				return roles, true
			}
		}
	}
	return nil, false
}

// newFullSite has one of every record, each with the id 1 and with markup in its text.
func newFullSite(t *testing.T) *site {
	s, ctx := newSite(t), t.Context()
	acme := must(s.Accounts.Put(ctx, system, "acme", accounts.Input{Name: new(markup)}))
	endpoint := must(s.Endpoints.Add(ctx, system, endpoints.Input{Method: "GET", Path: "/<b>"}))
	pro := must(s.Plans.Get(ctx, system, "pro"))
	in := pro.Input()
	in.Name, in.Overrides = markup, []plans.Override{{Method: endpoint.Method, Path: endpoint.Path, Blocked: true}}
	must(s.Plans.Put(ctx, system, "pro", in))
	must(s.Plans.Put(ctx, system, "free", plans.Input{Name: markup}))
	must(s.Accounts.ChangePlan(ctx, system, "acme", accounts.PlanChangeInput{Plan: "free", Effective: accounts.EffectiveNextPeriod}))
	must(s.Keys.Create(ctx, system, acme.ID, keys.Input{Name: markup}))
	must(s.Grants.Submit(ctx, system, acme.ID, grants.Input{Reason: markup, ExtraUnits: 5, KeyID: new("1")}))
	for _, a := range areas {
		if a.fill != nil {
			a.fill(s)
		}
	}
	return s
}

// routes returns every route, those that only read first and signing out last.
func (s *site) routes() []*echo.Route {
	all := slices.DeleteFunc(s.router.Routes(), func(r *echo.Route) bool { return r.Method == echo.RouteNotFound })
	order := func(r *echo.Route) string { return r.Method + strings.Replace(r.Path, "/sign-out", "~", 1) }
	slices.SortFunc(all, func(a, b *echo.Route) int { return strings.Compare(order(a), order(b)) })
	return all
}

func address(route string) string {
	return strings.NewReplacer("/bursts/:id", "/bursts/"+askedID, "/plans/:slug", "/plans/pro", ":slug", "acme", ":id", "1", ":file", "app.js").Replace(route)
}

func TestEveryRouteAsEveryRole(t *testing.T) {
	t.Parallel()
	for _, role := range append([]access.Role{""}, people...) {
		t.Run(string(role), func(t *testing.T) {
			t.Parallel()
			s := newFullSite(t)
			v := s.visitorOf(role)
			for _, route := range s.routes() {
				allowed, expected := whoMay(route)
				require.True(t, expected, "say who may use %s", route.Path)
				delete(v.cookies, noticeCookie)
				got, what := v.send(route.Method, address(route.Path), echo.MIMEApplicationForm, nil), route.Method+" "+route.Path
				switch {
				case allowed == nil:
					assert.Contains(t, []int{200, 303, 410, 422}, got.Code, what)
				case role == "":
					assert.Equal(t, http.StatusSeeOther, got.Code, what)
					assert.True(t, strings.HasPrefix(got.location(), "/sign-in"), what)
				case !slices.Contains(allowed, role), role != access.Partner && route.Method == http.MethodPost && strings.HasPrefix(route.Path, "/portal/"):
					assert.Equal(t, http.StatusForbidden, got.Code, what)
					assert.NotContains(t, got.Body.String(), "planted", what)
				case route.Method != http.MethodPost:
					assert.Contains(t, []int{200, 303}, got.Code, what)
				default:
					assert.Contains(t, []int{303, 422}, got.Code, what)
				}
			}
		})
	}
}

func (s *site) visitorOf(role access.Role) *visitor {
	switch role {
	case "":
		return s.signedOut()
	case access.Partner:
		return s.as(role, "acme")
	default:
		return s.as(role)
	}
}

// Following every link proves that a role is offered nothing that it may not use.
func TestEachRoleSeesOnlyWhatItMayUseAndTextStaysText(t *testing.T) {
	t.Parallel()
	s := newFullSite(t)
	landing := map[access.Role]string{
		access.Admin: "/start", access.Manager: "/today", access.Viewer: "/accounts", access.Billing: "/billing", access.Partner: "/portal",
	}
	for _, role := range people {
		v := s.visitorOf(role)
		assert.Equal(t, landing[role], v.get("/").location())
		seen, queue, shown := map[string]bool{}, []string{"/"}, false
		for ; len(queue) > 0; queue = queue[1:] {
			path, _, _ := strings.Cut(queue[0], "#")
			if path == "" || seen[path] {
				continue
			}
			seen[path] = true
			got := v.get(path)
			if got.Code == http.StatusSeeOther {
				queue = append(queue, got.location())
				continue
			}
			require.Equal(t, http.StatusOK, got.Code, "%s opens %s", role, path)
			if strings.HasPrefix(got.Header().Get("Content-Type"), "text/html") {
				queue, shown = append(queue, checkPage(t, role, path, got)...), shown || strings.Contains(got.text(), markup)
			}
		}
		assert.True(t, shown, role)
	}
}

// checkPage returns the page's links.
func checkPage(t *testing.T, role access.Role, path string, got reply) (links []string) {
	t.Helper()
	assert.Equal(t, "no-store", got.Header().Get("Cache-Control"), path)
	assert.Contains(t, got.Header().Get("Content-Security-Policy"), "default-src 'none'", path)
	ids := map[string]bool{}
	for n := range got.document().Descendants() {
		_, styled := attribute(n, "style")
		assert.False(t, styled, path)
		assert.NotEqual(t, "b", n.Data, "text became markup on %s", path)
		if id, ok := attribute(n, "id"); ok {
			assert.False(t, ids[id], "%s has the id %s twice", path, id)
			ids[id] = true
		}
		for _, name := range []string{"href", "src"} {
			if to, ok := attribute(n, name); ok {
				assert.Regexp(t, `^(/[^/]|/$|#)`, to, path)
				links = append(links, to)
			}
		}
		button := find(n, "class", "button primary")
		_, disabled := attribute(button, "disabled")
		writes := slices.Contains(managers, role) || role == access.Billing && strings.HasPrefix(path, "/accounts/") && strings.Contains(path, "/adjustments")
		if strings.HasPrefix(path, "/portal/") {
			writes = role == access.Partner
		}
		if action, _ := attribute(n, "action"); !writes && textOf(n) != "" && button.Data != "" && !disabled {
			assert.Empty(t, action, "%s is offered a form on %s", role, path)
		}
	}
	return links
}

func TestWritesFromAnotherSiteAreRefused(t *testing.T) {
	t.Parallel()
	s := newFullSite(t)
	admin := s.as(access.Admin)
	for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://other.example"}}} {
		admin.header = header
		for _, route := range s.routes() {
			if route.Method == http.MethodPost {
				assert.Equal(t, http.StatusForbidden, admin.submit(address(route.Path), nil).Code, route.Path)
			}
		}
	}
	assert.False(t, s.account("acme").Suspended)
	admin.header = http.Header{"Sec-Fetch-Site": {"same-origin"}}
	admin.submit("/accounts/acme/suspend", nil).follow()
	assert.True(t, s.account("acme").Suspended)
}
