package auth_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

func (f fixture) edit(id int64, in auth.UserEdit) {
	f.t.Helper()
	_, err := f.EditUser(f.t.Context(), admin, id, in)
	require.NoError(f.t, err)
}

func TestTheLastAdminStaysAlsoInARace(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	ids := []int64{f.join("one@example.com", access.Admin).User.ID, f.join("two@example.com", access.Admin).User.ID}
	f.invite("only-invited@example.com", access.Admin)
	for range 10 {
		var both sync.WaitGroup
		both.Go(func() { _, _ = f.EditUser(ctx, admin, ids[0], auth.UserEdit{Role: new(access.Viewer)}) })
		both.Go(func() { _, _ = f.EditUser(ctx, admin, ids[1], auth.UserEdit{Active: new(false)}) })
		both.Wait()
		require.Equal(t, 1, f.count("users WHERE role = 'admin' AND deactivated_at IS NULL AND signed_in_at IS NOT NULL"))
		for _, id := range ids {
			f.edit(id, auth.UserEdit{Role: new(access.Admin), Active: new(true)})
		}
	}
	_, err := f.EraseUser(ctx, admin, ids[0], auth.Handover{})
	require.NoError(t, err)
	_, err = f.EraseUser(ctx, admin, ids[1], auth.Handover{})
	requireFault(t, err, fault.Conflict)
}

func TestAccessEndsWithTheRoleAndWithDeactivation(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	heir := f.join("heir@example.com", access.Admin).User
	session := f.join("one@example.com", access.Admin)
	id, secrets := session.User.ID, map[access.Role]string{}
	for _, role := range []access.Role{access.Admin, access.Viewer} {
		_, secret, err := f.CreateToken(ctx, admin, auth.NewToken{Name: "ci", Role: role, OwnerID: &id})
		require.NoError(t, err)
		secrets[role] = secret
	}
	_, err := plans.New(f.store).Put(ctx, admin, "pro", plans.Input{Name: "Pro"})
	require.NoError(t, err)
	_, err = accounts.New(f.store).Put(ctx, admin, "acme", accounts.Input{Name: new("Acme"), Plan: new("pro")})
	require.NoError(t, err)
	_, err = f.store.Pool.Exec(ctx, "UPDATE accounts SET manager_id = $1", id)
	require.NoError(t, err)

	f.edit(id, auth.UserEdit{Role: new(access.Manager)})
	who, err := f.Identify(ctx, session.Secret)
	require.NoError(t, err)
	require.Equal(t, access.Manager, who.Actor.Role)
	_, err = f.Authenticate(ctx, secrets[access.Admin])
	requireFault(t, err, fault.Unauthenticated)
	viewer, err := f.Authenticate(ctx, secrets[access.Viewer])
	require.NoError(t, err)
	_, _, err = f.CreateToken(ctx, admin, auth.NewToken{Name: "ci", Role: access.Billing, OwnerID: &id})
	requireFault(t, err, fault.Invalid, "role")

	link, err := f.PasswordLink(ctx, admin, id)
	require.NoError(t, err)
	_, err = f.EditUser(ctx, admin, id, auth.UserEdit{Email: new("HEIR@example.com")})
	requireFault(t, err, fault.Conflict, "email")
	_, err = f.EditUser(ctx, admin, id, auth.UserEdit{Active: new(false), Handover: auth.Handover{ReassignTo: &id}})
	requireFault(t, err, fault.Invalid, "reassign_to")
	version, err := change.Version(ctx, f.store.Pool)
	require.NoError(t, err)
	f.edit(id, auth.UserEdit{Active: new(false), Handover: auth.Handover{ReassignTo: &heir.ID}})
	touched, err := change.Since(ctx, f.store.Pool, version)
	require.NoError(t, err)
	require.Equal(t, []int64{viewer.TokenID}, touched[change.Token])
	managed, err := f.ManagedAccounts(ctx, admin, heir.ID)
	require.NoError(t, err)
	require.EqualValues(t, 1, managed)
	credentials := auth.Credentials{Email: "one@example.com", Password: password}
	_, err = f.SignIn(ctx, credentials)
	requireFault(t, err, fault.Unauthenticated)

	f.edit(id, auth.UserEdit{Active: new(true)})
	_, err = f.Identify(ctx, session.Secret)
	requireFault(t, err, fault.Unauthenticated)
	_, err = f.Authenticate(ctx, secrets[access.Viewer])
	requireFault(t, err, fault.Unauthenticated)
	_, err = f.CheckPasswordLink(ctx, link.Secret)
	requireFault(t, err, fault.Gone)
	_, err = f.SignIn(ctx, credentials)
	require.NoError(t, err)
}

func TestChangingAPasswordEndsOtherSessions(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	old := f.join("one@example.com", access.Viewer)
	_, err := f.ChangePassword(ctx, old.User.ID, auth.Credentials{Email: old.User.Email, Password: "wrong"}, "another long password")
	requireFault(t, err, fault.Invalid, "current_password")
	_, err = f.ChangePassword(ctx, old.User.ID, auth.Credentials{Email: old.User.Email, Password: password}, "another long password")
	require.NoError(t, err)
	_, err = f.Identify(ctx, old.Secret)
	requireFault(t, err, fault.Unauthenticated)
	_, err = f.SignIn(ctx, auth.Credentials{Email: old.User.Email, Password: "another long password"})
	require.NoError(t, err)
}

func TestAPartnerWhoJoinsTheStaffNeedsANewLink(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	session := f.join("one@example.com", access.Viewer)
	f.edit(session.User.ID, auth.UserEdit{Role: new(access.Partner)})
	_, err := f.store.Pool.Exec(ctx, "UPDATE users SET sso_issuer = 'issuer', sso_subject = 'subject' WHERE id = $1", session.User.ID)
	require.NoError(t, err)
	link, err := f.PasswordLink(ctx, admin, session.User.ID)
	require.NoError(t, err)

	user, err := f.EditUser(ctx, admin, session.User.ID, auth.UserEdit{Role: new(access.Admin)})
	require.NoError(t, err)
	require.Equal(t, auth.Invited, user.State)
	require.False(t, user.HasPassword)
	require.False(t, user.HasSSO)
	require.Zero(t, f.count("sessions"))
	_, err = f.CheckPasswordLink(ctx, link.Secret)
	requireFault(t, err, fault.Gone)
}

func TestLinksEndWithTheirIssuersAccess(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.join("stays@example.com", access.Admin)
	issuer := access.Actor{UserID: f.join("leaves@example.com", access.Admin).User.ID, Role: access.Admin}
	_, unrelated := f.invite("other@example.com", access.Viewer)
	user, link, err := f.CreateUser(ctx, issuer, auth.NewUser{Email: "new@example.com", Name: "New", Role: access.Admin})
	require.NoError(t, err)
	for _, edit := range []auth.UserEdit{{Role: new(access.Manager)}, {Active: new(false)}} {
		f.edit(issuer.UserID, auth.UserEdit{Role: new(access.Admin)})
		_, err = f.CheckPasswordLink(ctx, link.Secret)
		require.NoError(t, err)
		f.edit(issuer.UserID, edit)
		_, err = f.CheckPasswordLink(ctx, link.Secret)
		requireFault(t, err, fault.Gone)
		link, err = f.PasswordLink(ctx, issuer, user.ID)
		require.NoError(t, err)
	}
	_, err = f.CheckPasswordLink(ctx, unrelated.Secret)
	require.NoError(t, err)
}
