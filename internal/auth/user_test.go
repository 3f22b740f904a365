package auth_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

// account creates an account on a plan of its own, and returns its id.
func (f fixture) account(slug string) int64 {
	f.t.Helper()
	_, err := plans.New(f.store).Put(f.t.Context(), admin, slug, plans.Input{Name: slug})
	require.NoError(f.t, err)
	account, err := accounts.New(f.store).Put(f.t.Context(), admin, slug, accounts.Input{Name: &slug, Plan: &slug})
	require.NoError(f.t, err)
	return account.ID
}

func TestCreateUserRefusesBadInput(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.account("acme")
	f.invite("Taken@example.com", access.Viewer)
	partner := func(accounts ...auth.Membership) func(*auth.NewUser) {
		return func(u *auth.NewUser) { u.Role, u.Accounts = access.Partner, accounts }
	}
	acme := auth.Membership{Account: "acme", Role: access.Owner}
	for _, c := range []struct {
		field string
		edit  func(*auth.NewUser)
	}{
		{"email", func(u *auth.NewUser) { u.Email = "" }},
		{"email", func(u *auth.NewUser) { u.Email = "nobody" }},
		{"email", func(u *auth.NewUser) { u.Email = "A <a@example.com>" }},
		{"email", func(u *auth.NewUser) { u.Email = "a\x00@example.com" }},
		{"email", func(u *auth.NewUser) { u.Email = strings.Repeat("a", 250) + "@example.com" }},
		{"name", func(u *auth.NewUser) { u.Name = "\xff" }},
		{"role", func(u *auth.NewUser) { u.Role = access.Service }},
		{"role", func(u *auth.NewUser) { u.Role = "root" }},
		{"accounts", func(u *auth.NewUser) { u.Accounts = []auth.Membership{acme} }},
		{"accounts", partner()},
		{"accounts[1].account", partner(acme, acme)},
		{"accounts[1].account", partner(acme, auth.Membership{Account: "none", Role: access.Owner})},
		{"accounts[0].role", partner(auth.Membership{Account: "acme"})},
	} {
		in := auth.NewUser{Email: "new@example.com", Name: "New", Role: access.Viewer}
		c.edit(&in)
		_, _, err := f.CreateUser(t.Context(), admin, in)
		requireFault(t, err, fault.Invalid, c.field)
	}
	_, _, err := f.CreateUser(t.Context(), admin, auth.NewUser{Email: " tAKEN@EXAMPLE.com ", Name: "New", Role: access.Admin})
	requireFault(t, err, fault.Conflict, "email")
	require.Equal(t, 1, f.count("users"))
	require.Zero(t, f.count("memberships"))
}

func TestManagersLetInOnlyNewPartners(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	acme, globex := f.account("acme"), f.account("globex")
	f.account("other")
	in := auth.NewUser{Email: "p@example.com", Name: "Partner", Role: access.Manager}
	_, _, err := f.CreateUser(t.Context(), manager, in)
	requireFault(t, err, fault.Forbidden)

	in.Role = access.Partner
	in.Accounts = []auth.Membership{{Account: "acme", Role: access.Owner}, {Account: "globex", Role: access.Reader}}
	user, _, err := f.CreateUser(t.Context(), manager, in)
	require.NoError(t, err)
	link, err := f.PasswordLink(t.Context(), manager, user.ID)
	require.NoError(t, err)
	session, err := f.SetPassword(t.Context(), link.Secret, password)
	require.NoError(t, err)
	who, err := f.Identify(t.Context(), session.Secret)
	require.NoError(t, err)
	require.Equal(t, access.Actor{
		UserID: user.ID, Role: access.Partner,
		Accounts: map[int64]access.Membership{acme: access.Owner, globex: access.Reader},
	}, who.Actor)

	invitedAdmin, _ := f.invite("admin@example.com", access.Admin)
	for _, id := range []int64{user.ID, invitedAdmin.ID} {
		_, err = f.PasswordLink(t.Context(), manager, id)
		requireFault(t, err, fault.Forbidden)
	}
	_, err = f.Users(t.Context(), who.Actor, auth.UserFilter{Limit: 10})
	requireFault(t, err, fault.Forbidden)
	_, err = f.Names(t.Context(), who.Actor, []int64{invitedAdmin.ID})
	requireFault(t, err, fault.Forbidden)
}

func TestUsersAreListedInPages(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	a, _ := f.invite("a@example.com", access.Manager)
	b, _ := f.invite("b@example.com", access.Viewer)
	c, _ := f.invite("c@example.com", access.Manager)
	list := func(filter auth.UserFilter) []auth.User {
		users, err := f.Users(t.Context(), manager, filter)
		require.NoError(t, err)
		return users
	}
	require.Equal(t, []auth.User{a, b}, list(auth.UserFilter{Limit: 2}))
	require.Equal(t, []auth.User{c}, list(auth.UserFilter{After: b.ID, Limit: 2}))
	require.Equal(t, []auth.User{a, c}, list(auth.UserFilter{Roles: []access.Role{access.Manager}, Limit: 9}))

	names, err := f.Names(t.Context(), manager, []int64{b.ID, 999})
	require.NoError(t, err)
	require.Equal(t, map[int64]string{b.ID: "Test person"}, names)
}
