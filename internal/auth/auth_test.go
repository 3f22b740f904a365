package auth_test

import (
	"encoding/hex"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const password = "correct horse battery"

var (
	admin   = access.System()
	manager = access.Actor{Role: access.Manager}
)

type fixture struct {
	*auth.Service
	t     *testing.T
	store *change.Store
	clock *testenv.Clock
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	return fixture{Service: auth.New(store), t: t, store: store, clock: clock}
}

func (f fixture) invite(email string, role access.Role, accounts ...auth.Membership) (auth.User, auth.Link) {
	f.t.Helper()
	user, link, err := f.CreateUser(f.t.Context(), admin, auth.NewUser{Email: email, Name: "Test person", Role: role, Accounts: accounts})
	require.NoError(f.t, err)
	return user, link
}

func (f fixture) join(email string, role access.Role) auth.Session {
	f.t.Helper()
	_, link := f.invite(email, role)
	session, err := f.SetPassword(f.t.Context(), link.Secret, password)
	require.NoError(f.t, err)
	return session
}

func (f fixture) count(table string) (n int) {
	f.t.Helper()
	require.NoError(f.t, f.store.Pool.QueryRow(f.t.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func requireFault(t *testing.T, err error, code fault.Code, fields ...string) {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, code, fault.From(err).Code, err.Error())
	var named []string
	for _, field := range fault.From(err).Fields {
		named = append(named, field.Name)
	}
	require.Equal(t, fields, named)
}

func TestNoSecretIsStoredAndNoPersonIsAudited(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	session := f.join("one@example.com", access.Admin)
	_, link := f.invite("two@example.com", access.Viewer)
	_, token, err := f.CreateToken(t.Context(), admin, auth.NewToken{Name: "ci", Role: access.Admin})
	require.NoError(t, err)
	path, err := url.Parse(link.Path)
	require.NoError(t, err)
	require.Equal(t, link.Secret, path.Query().Get(auth.LinkParameter))

	var stored string
	require.NoError(t, f.store.Pool.QueryRow(t.Context(), `SELECT concat(
		ARRAY(SELECT r FROM users r), ARRAY(SELECT r FROM sessions r), ARRAY(SELECT r FROM links r),
		ARRAY(SELECT r FROM api_tokens r), ARRAY(SELECT r FROM audit_log r))`).Scan(&stored))
	for _, secret := range []string{password, session.Secret, link.Secret, token} {
		require.NotContains(t, stored, secret)
		require.NotContains(t, stored, hex.EncodeToString([]byte(secret)))
	}
	require.Contains(t, stored, "$argon2id$v=19$m=19456,t=2,p=1$")
	require.Equal(t, 4, f.count("audit_log"))
	require.Zero(t, f.count("audit_log a WHERE a::text ~ 'example.com|Test person'"))
}

func TestCleanupDeletesOnlyWhatHasExpired(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	fill := func(name string) {
		f.join(name+"@example.com", access.Viewer)
		f.invite(name+"-invited@example.com", access.Viewer)
		_, err := f.SignIn(t.Context(), auth.Credentials{Email: name + "@example.com", Password: "wrong"})
		requireFault(t, err, fault.Unauthenticated)
	}
	fill("old")
	f.clock.Advance(auth.SessionLifetime)
	fill("new")

	require.NoError(t, f.Cleanup(t.Context()))
	// An attempt counts for its email and for its network.
	for table, left := range map[string]int{"sessions": 1, "links": 1, "sign_in_attempts": 2} {
		require.Equal(t, left, f.count(table), table)
	}
}
