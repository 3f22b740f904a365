package auth_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

func TestTokenActsForItsOwnerUntilRevoked(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner, _ := f.invite("m@example.com", access.Manager)
	token, secret, err := f.CreateToken(t.Context(), admin, auth.NewToken{Name: " crm ", Role: access.Manager, OwnerID: &owner.ID})
	require.NoError(t, err)
	require.Equal(t, "crm", token.Name)
	require.Equal(t, secret[:8], token.Prefix)
	require.Equal(t, 1, f.count(fmt.Sprintf(`api_tokens WHERE hash = '\x%x'`, sha256.Sum256([]byte(secret)))))

	actor, err := f.Authenticate(t.Context(), secret)
	require.NoError(t, err)
	require.Equal(t, access.Actor{UserID: owner.ID, TokenID: token.ID, Role: access.Manager}, actor)

	created, err := change.Version(t.Context(), f.store.Pool)
	require.NoError(t, err)
	require.EqualValues(t, 1, created)
	for range 2 {
		token, err = f.RevokeToken(t.Context(), admin, token.ID)
		require.NoError(t, err)
		require.Equal(t, f.store.Now(), *token.RevokedAt)
	}
	changed, err := change.Since(t.Context(), f.store.Pool, created)
	require.NoError(t, err)
	require.Equal(t, map[change.Kind][]int64{change.Token: {token.ID}}, changed)
	require.Equal(t, 1, f.count("audit_log WHERE action = 'token.revoke'"))

	_, err = f.Authenticate(t.Context(), secret)
	requireFault(t, err, fault.Unauthenticated)
	tokens, err := f.Tokens(t.Context(), admin, 0, 10)
	require.NoError(t, err)
	require.Equal(t, []auth.Token{token}, tokens)
}

func TestCreateTokenRefusesBadInput(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.account("acme")
	partner, _ := f.invite("p@example.com", access.Partner, auth.Membership{Account: "acme", Role: access.Owner})
	for _, owner := range []int64{partner.ID, 999} {
		_, _, err := f.CreateToken(t.Context(), admin, auth.NewToken{Role: access.Partner, OwnerID: &owner})
		requireFault(t, err, fault.Invalid, "name", "role", "owner_id")
	}
	_, _, err := f.CreateToken(t.Context(), manager, auth.NewToken{Name: "mine", Role: access.Viewer})
	requireFault(t, err, fault.Forbidden)
	_, err = f.RevokeToken(t.Context(), admin, 999)
	requireFault(t, err, fault.NotFound)
	require.Zero(t, f.count("api_tokens"))
}
