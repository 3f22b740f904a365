package auth_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

const sharedEmail = "shared@example.com"

// guestOf makes an account, with an owner who is a guest under sharedEmail.
func (f fixture) guestOf(slug string) auth.User {
	f.t.Helper()
	ctx := f.t.Context()
	_, err := plans.New(f.store).Put(ctx, admin, slug, plans.Input{Name: slug})
	require.NoError(f.t, err)
	account, err := accounts.New(f.store).Put(ctx, admin, slug, accounts.Input{Name: new(slug), Plan: new(slug)})
	require.NoError(f.t, err)
	guest, link := f.invite(slug+"@example.com", access.Partner, auth.Membership{Account: slug, Role: access.Owner})
	_, err = f.SetPassword(ctx, link.Secret, password)
	require.NoError(f.t, err)
	_, err = f.store.Pool.Exec(ctx, "UPDATE users SET email = $1, guest_of = $2 WHERE id = $3", sharedEmail, account.ID, guest.ID)
	require.NoError(f.t, err)
	return guest
}

func TestAGuestsAccountGoesToTheUserWithTheSameEmailAndPassword(t *testing.T) {
	t.Parallel()
	const other = "another long password"
	f, ctx := newFixture(t), t.Context()
	twin, stranger := f.guestOf("acme"), f.guestOf("acorn")
	user, link := f.invite(sharedEmail, access.Partner, auth.Membership{Account: "acme", Role: access.Reader})
	_, err := f.SetPassword(ctx, link.Secret, password)
	require.NoError(t, err)
	shared := auth.Credentials{Email: sharedEmail, Password: password}

	session, err := f.ChangePassword(ctx, stranger.ID, shared, other)
	require.NoError(t, err)
	require.Equal(t, stranger.ID, session.User.ID)
	_, err = f.ChangePassword(ctx, stranger.ID, shared, other)
	requireFault(t, err, fault.Invalid, "current_password")

	session, err = f.SignIn(ctx, shared)
	require.NoError(t, err)
	require.Equal(t, user.ID, session.User.ID)
	held, err := f.Memberships(ctx, admin, user.ID)
	require.NoError(t, err)
	require.Len(t, held, 1)
	require.Equal(t, auth.Membership{Account: "acme", Role: access.Owner}, held[0].Membership)
	held, err = f.Memberships(ctx, admin, twin.ID)
	require.NoError(t, err)
	require.Empty(t, held)
	require.Equal(t, 1, f.count("users WHERE deactivated_at IS NOT NULL"))

	session, err = f.SignIn(ctx, auth.Credentials{Email: sharedEmail, Password: other})
	require.NoError(t, err)
	require.Equal(t, stranger.ID, session.User.ID)
}

func TestErasingReachesGuestsButNotFromThem(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	guest := f.guestOf("acme")
	f.guestOf("acorn")
	user, _ := f.invite(sharedEmail, access.Viewer)
	_, err := f.store.Pool.Exec(ctx, `INSERT INTO invitations (account_id, email, role, hash, mailed, expires_at)
		SELECT id, $1, 'reader', sha256(slug::bytea), false, 'infinity' FROM accounts`, sharedEmail)
	require.NoError(t, err)

	_, err = f.EraseUser(ctx, admin, guest.ID, auth.Handover{})
	require.NoError(t, err)
	require.Equal(t, 2, f.count("users WHERE email = '"+sharedEmail+"'"))
	require.Equal(t, 1, f.count("invitations"))

	_, err = f.EraseUser(ctx, admin, user.ID, auth.Handover{})
	require.NoError(t, err)
	require.Zero(t, f.count("users WHERE email = '"+sharedEmail+"'"))
	require.Equal(t, 3, f.count("users WHERE name = 'Erased person'"))
	require.Zero(t, f.count("invitations"))
}
