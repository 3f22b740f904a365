package ui

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/usage"
)

// secrets returns, by hash, when each secret of every key ends.
func (s *site) secrets() map[[32]byte]*time.Time {
	all := map[[32]byte]*time.Time{}
	require.NoError(s.t, keys.Load(s.t.Context(), s.Store.Pool, nil, func(_ keys.Key, secrets []keys.Secret) {
		for _, secret := range secrets {
			all[secret.Hash] = secret.ValidUntil
		}
	}))
	return all
}

func TestIssueRotateAndRevokeAKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)
	const issue = "/accounts/acme/keys/new"
	values := manager.get(issue).form(issue, "name", "production", "cap", "5,000")
	first := textOf(find(manager.submit(issue, values).document(), "id", "secret"))
	assert.Contains(t, s.secrets(), keys.Hash(first))

	reloaded := manager.submit(issue, values).follow()
	assert.Contains(t, reloaded.text(), "can't be shown again")
	assert.Contains(t, reloaded.text(), "Active 0 of 5,000")
	assert.NotContains(t, reloaded.Body.String(), first)
	assert.Len(t, s.secrets(), 1)

	rotated := manager.fill("/keys/1/rotate", "grace_seconds", "3600")
	assert.Contains(t, rotated.text(), "The old secret stops working by 10 Mar 2027, 14:00 (Berlin).")
	assert.Contains(t, s.secrets(), keys.Hash(textOf(find(rotated.document(), "id", "secret"))))
	assert.WithinDuration(t, s.clock.Now().Add(time.Hour), *s.secrets()[keys.Hash(first)], 0)

	s.post("acme", 20, 0, usage.Origin{Key: 1})
	require.NoError(t, s.Series.RollUp(t.Context()))
	assert.Contains(t, manager.get("/keys/1/revoke").text(), "Every call that Acme makes with this key will get a 401 from now on. It has made 1 call")
	manager.fill("/keys/1/revoke").follow()
	assert.NotNil(t, must(s.Keys.Get(t.Context(), system, 1)).RevokedAt)
	assert.Equal(t, http.StatusConflict, manager.fill("/keys/1/rotate").Code)
}

func TestAdoptNeverSendsTheSecretBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)
	const adopt, secret = "/accounts/acme/keys/adopt", "an-existing-key-of-the-old-gateway"

	assert.Equal(t, "Secret or its SHA-256 is required.", manager.fill(adopt, "name", "old").problem("secret"))
	unnamed := manager.fill(adopt, "secret", secret)
	assert.Equal(t, "Name is required.", unnamed.problem("name"))
	assert.NotContains(t, unnamed.Body.String(), secret)
	assert.Empty(t, s.secrets())

	assert.NotContains(t, manager.fill(adopt, "name", "old", "secret", secret+"\n").follow().Body.String(), secret)
	assert.Contains(t, s.secrets(), keys.Hash(secret))
}

func TestEditingAKeyChangesOnlyWhatWasTouched(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager, expiry := s.as(access.Manager), time.Date(2027, 10, 31, 0, 30, 59, 0, time.UTC)
	must(s.Keys.Create(t.Context(), system, s.account("acme").ID, keys.Input{Name: "production", ExpiresAt: &expiry}))

	manager.fill("/keys/1/edit", "cap", "0").follow()
	key := must(s.Keys.Get(t.Context(), system, 1))
	assert.Equal(t, new(int64(0)), key.Cap)
	assert.Equal(t, &expiry, key.ExpiresAt)

	manager.fill("/keys/1/edit", "cap", "", "expires_at", "").follow()
	key = must(s.Keys.Get(t.Context(), system, 1))
	assert.Nil(t, key.Cap)
	assert.Nil(t, key.ExpiresAt)
}
