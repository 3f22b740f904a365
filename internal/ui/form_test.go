package ui

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/keys"
)

func TestAStaleFormKeepsWhatOthersChanged(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	admin := s.as(access.Admin)
	// stale opens a form, lets another change happen, and then renames.
	stale := func(path string, meanwhile ...string) {
		values := admin.get(path).form(path, "name", "Renamed")
		admin.fill(path, meanwhile...).follow()
		admin.submit(path, values).follow()
	}

	user, _, err := s.Auth.CreateUser(ctx, system, auth.NewUser{Email: "other@example.com", Name: "Other", Role: access.Admin})
	user = must(user, err)
	stale(fmt.Sprintf("/people/%d/edit", user.ID), "role", "viewer")
	user = must(s.Auth.User(ctx, system, user.ID))
	assert.Equal(t, "Renamed", user.Name)
	assert.Equal(t, access.Viewer, user.Role)

	must(s.Keys.Create(ctx, system, s.account("acme").ID, keys.Input{Name: "production"}))
	stale("/keys/1/edit", "cap", "500")
	assert.Equal(t, new(int64(500)), must(s.Keys.Get(ctx, system, 1)).Cap)

	stale("/accounts/acme/settings", "observe", "on", "time_zone", "Asia/Tokyo")
	assert.Equal(t, "Renamed", s.account("acme").Name)
	assert.True(t, s.account("acme").Observe)
	assert.Equal(t, "Asia/Tokyo", s.account("acme").TimeZone)

	endpoint := must(s.Endpoints.Add(ctx, system, endpoints.Input{Method: "GET", Path: "/stale"}))
	path := fmt.Sprintf("/endpoints/%d", endpoint.ID)
	values := admin.get("/endpoints").form(path)
	values.Set("cost", fmt.Sprint(endpoint.Cost))
	values.Set("public", "on")
	admin.submit(path, url.Values{"cost": {"77"}}).follow()
	admin.submit(path, values).follow()
	endpoint = must(s.Endpoints.Update(ctx, system, endpoint.ID, endpoints.Update{}))
	assert.EqualValues(t, 77, endpoint.Cost)
	assert.True(t, endpoint.Public)
}

func TestATokenIsItsMakersByDefault(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.as(access.Admin).fill("/tokens/new", "name", "script")
	assert.Equal(t, new(int64(1)), must(s.Auth.Token(t.Context(), system, 1)).OwnerID)
}

func TestSearchFindsAnAdoptedKeyByMoreThanItsPrefix(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)
	manager.fill("/accounts/acme/keys/adopt", "name", "legacy", "secret", "abcdefghijklmnopqrstuvwx").follow()
	assert.Equal(t, "abcd", must(s.Keys.Get(t.Context(), system, 1)).Prefix)
	assert.Contains(t, manager.get("/search?q=abcdefghi").text(), "legacy")
	assert.NotContains(t, manager.get("/search?q=abXdefghi").text(), "legacy")
}

func TestAnEmptySlugIsNotBlamedForAMissingName(t *testing.T) {
	t.Parallel()
	admin := newSite(t).as(access.Admin)
	for _, path := range []string{"/accounts/-/new", "/plans/-/new", "/tiers/-/new"} {
		page := admin.submit(path, admin.get(path).form(path))
		assert.Contains(t, page.problem("name"), "is required", path)
		assert.Empty(t, page.problem("slug"), path)
	}
}
