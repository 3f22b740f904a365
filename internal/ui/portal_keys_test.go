package ui

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/keys"
)

func TestStaffMakeAPartnersCapTheirOwnAndNoExpiredKeyComesBack(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	must(s.Keys.Create(ctx, system, s.account("acme").ID, keys.Input{Name: "old", ExpiresAt: new(s.clock.Now().Add(time.Minute))}))
	s.clock.Advance(time.Hour)
	owner, manager := s.as(access.Partner, "acme"), s.as(access.Manager)
	owner.fill("/portal/acme/keys/new", "name", "mine", "cap", "100")

	assert.Contains(t, manager.get("/keys/2/edit").text(), "capped this key at 100 units themselves")
	manager.fill("/keys/2/edit", "name", "renamed").follow()
	assert.Equal(t, new(int64(100)), must(s.Keys.Get(ctx, system, 2)).Cap)
	manager.fill("/keys/2/edit", "cap", "100").follow()
	assert.Contains(t, owner.fill("/portal/acme/keys/2/edit", "cap", "").problem("cap"), "at most 100")
	owner.fill("/portal/acme/keys/2/edit", "cap", "50").follow()
	assert.Contains(t, manager.get("/accounts/acme/keys").text(), "Lowered by the partner from 100")

	assert.Contains(t, owner.fill("/portal/acme/keys/1/edit", "expires_at", "").problem("expires_at"), "only they can bring one back")
	manager.fill("/keys/1/edit", "expires_at", "").follow()
}

func TestAnOwnersRotationsAreRationed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	owner := s.as(access.Partner, "acme")
	owner.fill("/portal/acme/keys/new", "name", "mine")
	for range 20 {
		require.Equal(t, http.StatusOK, owner.fill("/portal/acme/keys/1/rotate").Code)
	}
	assert.Contains(t, owner.fill("/portal/acme/keys/1/rotate").text(), "rotated 20 times in a day")
	must(s.Keys.Rotate(t.Context(), system, 1, keys.Rotation{}))
	owner.fill("/portal/acme/keys/1/revoke").follow()
}

func TestOnlyALocalReaderIsSentToTheEnforcementListener(t *testing.T) {
	t.Parallel()
	owner := newSite(t).as(access.Partner, "acme")
	assert.Contains(t, owner.get("/portal/acme/limits").text(), "YOUR_KEY' API_ADDRESS/")
	assert.Contains(t, owner.get("http://127.0.0.1:8080/portal/acme/limits").text(), "/v1/ping")
}
