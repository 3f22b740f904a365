package ui

import (
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
)

const password = " a long made-up password "

func TestFirstAdminSetsUpSignsOutAndSignsIn(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	v, link := s.signedOut(), must(s.Auth.SetupLink(t.Context()))
	assert.Contains(t, v.get("/").follow().text(), "There are no users yet")

	short := v.fill(link.Path, "name", "Test admin", "email", "admin@example.com", "password", "too short")
	assert.Contains(t, short.problem("password"), "12")
	assert.NotContains(t, short.Body.String(), "too short")
	page := v.submit("/setup", short.form("/setup", "password", password)).follow()
	assert.Contains(t, page.text(), "First steps")
	assert.NotContains(t, page.text(), "Made-up data")
	assert.Equal(t, http.StatusGone, s.signedOut().get(link.Path).Code)

	copied := s.signedOut()
	copied.cookies = maps.Clone(v.cookies)
	v.submit("/sign-out", nil).follow()
	assert.Empty(t, v.cookies)
	assert.Equal(t, "/sign-in?next=%2Fbilling%3Fq%3Da", copied.get("/billing?q=a").location(), "signing out ends the session itself")

	wrong := v.fill("/sign-in?next=%2Fbilling%3Fq%3Da", "email", "Admin@example.com", "password", "not the password")
	assert.Equal(t, http.StatusUnauthorized, wrong.Code)
	assert.Contains(t, wrong.text(), "The email or the password is wrong.")
	assert.Equal(t, "/billing?q=a", v.submit("/sign-in", wrong.form("/sign-in", "password", password)).location())
}

func TestPasswordLinkWorksOnce(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	_, link, err := s.Auth.CreateUser(t.Context(), system, auth.NewUser{Email: "billing@example.com", Name: "Test billing", Role: access.Billing})
	require.NoError(t, err)
	v := s.signedOut()
	assert.Contains(t, v.fill(link.Path, "password", password).follow().text(), "Nothing is frozen yet")
	again := v.get(link.Path)
	assert.Equal(t, http.StatusGone, again.Code)
	assert.Contains(t, again.text(), "Ask whoever sent it")
}

func TestSessionCookie(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.as(access.Viewer)
	link := must(s.Auth.DemoLink(t.Context(), system, 1))
	for scheme, name := range map[string]string{"http": "headroom_session", "https": "__Host-headroom_session"} {
		v := s.signedOut()
		v.header.Set("X-Forwarded-Proto", scheme)
		entered := v.get(link.Path)
		c := must(http.ParseSetCookie(entered.Header().Get("Set-Cookie")))
		assert.Equal(t, name, c.Name)
		assert.Equal(t, scheme == "https", c.Secure)
		assert.True(t, c.HttpOnly)
		assert.Equal(t, http.SameSiteLaxMode, c.SameSite)
		assert.Equal(t, http.StatusOK, entered.follow().Code)

		s.clock.Advance(auth.SessionLifetime)
		assert.Equal(t, "/sign-in", v.get("/").location())
	}
}

func TestNextStaysOnThisSite(t *testing.T) {
	t.Parallel()
	for _, next := range []string{"/", "/accounts/acme", "/endpoints?page=2&q=%2Fv1"} {
		assert.Equal(t, next, local(next, "/start"))
	}
	for _, next := range []string{
		"", "accounts", "https://other.example", "//other.example", "///other.example", `/\other.example`,
		"/\t/other.example", "/.//other.example", "/%2Fother.example", "javascript:alert(1)",
	} {
		assert.Equal(t, "/start", local(next, "/start"), next)
	}
}
