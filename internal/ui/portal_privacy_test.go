package ui

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/api"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/portal"
	"github.com/headroom/headroom/internal/usage"
)

// private is in every text that a partner of acme must never get.
const private = "staffonly"

// reader signs in a reader of acme.
func (s *site) reader() *visitor {
	v := s.as(access.Partner, "acme", "rival")
	id := must(s.Auth.UserByEmail(s.t.Context(), system, "partneracmerival@example.com")).ID
	require.NoError(s.t, s.Auth.SetMembership(s.t.Context(), system, id, auth.Membership{Account: "acme", Role: access.Reader}))
	require.NoError(s.t, s.Auth.RemoveMembership(s.t.Context(), system, id, "rival"))
	return v
}

func (s *site) plantPrivateTexts() {
	ctx, acme := s.t.Context(), s.account("acme")
	s.addAccount("rival", private)
	must(s.Keys.Create(ctx, system, s.account("rival").ID, keys.Input{Name: private}))
	user, _, err := s.Auth.CreateUser(ctx, system, auth.NewUser{Email: private + "@example.com", Name: private, Role: access.Manager})
	require.NoError(s.t, err)
	manager := access.Actor{UserID: user.ID, Role: access.Manager}
	must(s.Grants.Submit(ctx, manager, acme.ID, grants.Input{Reason: private, ExtraUnits: 7, Price: new("1.00")}))
	require.NotNil(s.t, must(s.Grants.Submit(ctx, manager, acme.ID, grants.Input{Reason: private, BurstTokens: 7})).Request)
	_, _, err = s.Grants.PutTier(ctx, system, "offered", grants.TierInput{Name: "Offered", Description: private, ExtraUnits: 1, Offered: true})
	require.NoError(s.t, err)
	_, _, err = s.Grants.PutTier(ctx, system, "kept", grants.TierInput{Name: private, ExtraUnits: 1})
	require.NoError(s.t, err)
	for _, answer := range []func(int64) (grants.Request, error){
		func(id int64) (grants.Request, error) {
			return s.Grants.Approve(ctx, manager, id, grants.Answer{Note: private})
		},
		func(id int64) (grants.Request, error) {
			return s.Grants.Decline(ctx, manager, id, grants.Answer{Note: private, Reply: "Not this month."})
		},
	} {
		must(answer(must(s.Grants.Ask(ctx, manager, acme.ID, grants.Wish{Tier: "offered", Reason: "sale"})).ID))
	}
	pro := must(s.Plans.Get(ctx, system, "pro"))
	in := pro.Input()
	in.Limits = append(in.Limits, plans.Limit{Name: private, Limit: 5, WindowSeconds: 1, Shadow: true})
	must(s.Plans.Put(ctx, system, "pro", in))
	s.post("acme", 0, 0, usage.Origin{Key: 1, Outcome: usage.Shadowed, Reason: client.RateLimited, Limit: private})
	s.post("acme", 0, 0, usage.Origin{Key: 1, Outcome: usage.Refused, Reason: client.RateLimited, Limit: "burst"})
	require.NoError(s.t, s.Series.RollUp(ctx))
}

// TestEveryRouteAsEveryRole has an owner of acme, each member of staff and
// somebody who is signed out. These are the partners that it leaves.
func TestPrivacyOfEveryRoute(t *testing.T) {
	t.Parallel()
	s := newFullSite(t)
	s.plantPrivateTexts()
	owner, reader, stranger, both := s.as(access.Partner, "acme"), s.reader(), s.as(access.Partner, "rival"), s.as(access.Partner, "rival", "acme")
	inPortal := slices.DeleteFunc(s.routes(), func(r *echo.Route) bool { return !strings.HasPrefix(r.Path, "/portal/:slug") })
	send := func(v *visitor, route *echo.Route, slug string) reply {
		delete(v.cookies, noticeCookie)
		return v.send(route.Method, strings.Replace(address(route.Path), "/acme", "/"+slug, 1), echo.MIMEApplicationForm, nil)
	}

	t.Log("No page holds what is for staff, and staff who view as a partner get the owner's page.")
	viewer := s.as(access.Viewer)
	for _, route := range inPortal {
		for _, query := range []string{"", "?split=key", "?split=limit&step=hour"} {
			if route.Method == http.MethodGet {
				for _, v := range []*visitor{owner, reader, viewer} {
					assert.NotContains(t, v.get(address(route.Path)+query).Body.String(), private, route.Path+query)
				}
			}
		}
	}
	for _, page := range []string{"", "/usage", "/refusals", "/limits", "/keys", "/bursts"} {
		_, want, _ := strings.Cut(owner.get("/portal/acme"+page).text(), "Sign out")
		_, got, found := strings.Cut(viewer.get("/portal/acme"+page).text(), "Back to the console")
		require.True(t, found, page)
		assert.Equal(t, want, got, page)
	}
	must(s.Store.Pool.Exec(t.Context(), "UPDATE webhooks SET url = 'https://hooks.example.com/ownersonly'"))
	for _, page := range []string{"", "/webhooks/1/edit", "/webhooks/1/unsubscribe"} {
		assert.Contains(t, owner.get("/portal/acme/alerts"+page).Body.String(), "ownersonly", page)
		for _, v := range []*visitor{reader, viewer} {
			assert.NotContains(t, v.get("/portal/acme/alerts"+page).Body.String(), "ownersonly", page)
		}
	}
	assert.Contains(t, owner.get("/portal/acme/bursts").text(), "Not this month.")
	visits := func() int {
		return strings.Count(viewer.get("/accounts/acme/timeline").text(), "Portal viewed as a partner Test viewer")
	}
	assert.Equal(t, 1, visits())
	s.clock.Advance(portal.VisitLength)
	viewer.get("/portal/acme/live")
	assert.Equal(t, 2, visits())

	t.Log("Another's account is the same as none, and its ids are not found under one's own.")
	for _, route := range inPortal {
		what := route.Method + " " + route.Path
		other, missing := send(stranger, route, "acme"), send(stranger, route, "nobody")
		assert.Equal(t, http.StatusNotFound, other.Code, what)
		assert.Equal(t, missing.Body.String(), other.Body.String(), what)
		if strings.Count(route.Path, ":") > 1 {
			assert.Equal(t, http.StatusNotFound, send(stranger, route, "rival").Code, what)
			assert.Equal(t, http.StatusNotFound, send(both, route, "rival").Code, what)
		}
	}

	t.Log("The console refuses a reader and a stranger, and the portal lets a reader do only what members may.")
	for _, route := range s.routes() {
		allowed, _ := whoMay(route)
		what, portal := route.Method+" "+route.Path, slices.Contains(inPortal, route)
		switch {
		case allowed == nil:
		case !slices.Contains(allowed, access.Partner):
			assert.Equal(t, http.StatusForbidden, send(stranger, route, "acme").Code, what)
			fallthrough
		case slices.Contains(allowed, ownersOnly):
			assert.Equal(t, http.StatusForbidden, send(reader, route, "acme").Code, what)
		case portal:
			assert.Contains(t, []int{200, 303, 422}, send(reader, route, "acme").Code, what)
		}
	}

	t.Log("A partner has no token, and their session opens nothing of the API.")
	handler, _ := must(api.New(api.Config{Set: s.Set, Logger: s.Logger})).(*echo.Echo)
	inAPI := *s
	inAPI.router = handler
	bearer := visitor{site: &inAPI, cookies: owner.cookies, header: http.Header{"Authorization": {"Bearer " + owner.cookies[sessionCookie]}}}
	for _, route := range inAPI.routes() {
		if !strings.HasSuffix(route.Path, "/openapi.json") {
			assert.Equal(t, http.StatusUnauthorized, send(&bearer, route, "acme").Code, route.Path)
		}
	}
}

func TestAPartnerCannotEscapeAStaffCap(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	acme, owner, manager := s.account("acme"), s.as(access.Partner, "acme"), s.as(access.Manager)
	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{acme.ID: access.Owner}}
	issue := func() reply { return owner.fill("/portal/acme/keys/new", "name", "mine", "cap", "10") }
	setCap := func(units string) reply { return owner.fill("/portal/acme/keys/1/edit", "cap", units) }

	assert.Contains(t, issue().text(), "hr_")
	setCap("").follow()
	_, err := s.Keys.Create(ctx, partner, acme.ID, keys.Input{Name: "old", Secret: new("a secret from somewhere else")})
	require.ErrorContains(t, err, "Only your account manager can adopt")

	manager.fill("/keys/1/edit", "cap", "100", "expires_at", "2027-04-01T00:00").follow()
	setCap("50").follow()
	setCap("100").follow()
	for _, units := range []string{"101", ""} {
		assert.Contains(t, setCap(units).problem("cap"), "at most 100")
	}
	assert.Contains(t, owner.fill("/portal/acme/keys/1/edit", "expires_at", "").problem("expires_at"), "can't be put off")
	assert.Contains(t, owner.fill("/portal/acme/keys/1/rotate").text(), "The old secret stops working")
	assert.Equal(t, new(int64(100)), must(s.Keys.Get(ctx, system, 1)).Cap)
	assert.Contains(t, issue().text(), "only they can add keys")
	owner.submit("/portal/acme/keys/1/revoke", url.Values{}).follow()
	assert.Equal(t, http.StatusConflict, issue().Code, "revoking it lifts nothing")

	assert.Contains(t, manager.get("/accounts/acme/keys").text(), "Lift the cap")
	manager.fill("/keys/1/edit", "cap", "").follow()
	assert.Equal(t, http.StatusOK, issue().Code)
	must(s.Keys.Revoke(ctx, system, must(s.Keys.Create(ctx, system, acme.ID, keys.Input{Name: "trial", Cap: new(int64(1))})).ID))
	assert.Equal(t, http.StatusOK, issue().Code, "a cap ends with a key that staff revoke")
}
