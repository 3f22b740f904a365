package auth_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
)

func TestSetupMakesOneAdminHoweverManyNodesRace(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var nodes []*auth.Service
	var links []*auth.Link
	for range 4 {
		node := auth.New(f.store)
		link, err := node.SetupLink(t.Context())
		require.NoError(t, err)
		nodes, links = append(nodes, node), append(links, link)
	}
	_, err := f.Setup(t.Context(), links[0].Secret, auth.FirstAdmin{Email: "nobody", Name: "Admin", Password: "short"})
	requireFault(t, err, fault.Invalid, "email", "password")
	requireFault(t, f.CheckSetupLink(t.Context(), "guess"), fault.Gone)

	outcomes := race(len(nodes), func(i int) error {
		_, err := nodes[i].Setup(t.Context(), links[i].Secret, auth.FirstAdmin{
			Email: fmt.Sprintf("admin%d@example.com", i), Name: "Admin", Password: password,
		})
		return err
	})
	require.Equal(t, map[fault.Code]int{0: 1, fault.Gone: 3}, outcomes)
	require.Equal(t, 1, f.count("users"))
	require.Equal(t, 1, f.count("sessions JOIN users ON users.id = user_id WHERE role = 'admin'"))

	link, err := f.SetupLink(t.Context())
	require.NoError(t, err)
	require.Nil(t, link)
}

func TestLinksExpire(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	setup, err := f.SetupLink(t.Context())
	require.NoError(t, err)
	require.NoError(t, f.CheckSetupLink(t.Context(), setup.Secret))
	f.clock.Set(setup.ExpiresAt)
	requireFault(t, f.CheckSetupLink(t.Context(), setup.Secret), fault.Gone)

	_, link := f.invite("a@example.com", access.Viewer)
	f.clock.Set(link.ExpiresAt)
	_, err = f.SetPassword(t.Context(), link.Secret, password)
	requireFault(t, err, fault.Gone)
}

func TestPasswordLinkWorksOnceAndEndsWhatCameBefore(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	old := f.join("a@example.com", access.Viewer)
	replaced, err := f.PasswordLink(t.Context(), admin, old.User.ID)
	require.NoError(t, err)
	link, err := f.PasswordLink(t.Context(), admin, old.User.ID)
	require.NoError(t, err)
	_, err = f.CheckPasswordLink(t.Context(), replaced.Secret)
	requireFault(t, err, fault.Gone)
	_, err = f.SetPassword(t.Context(), link.Secret, "short")
	requireFault(t, err, fault.Invalid, "password")

	outcomes := race(3, func(int) error {
		_, err := auth.New(f.store).SetPassword(t.Context(), link.Secret, "another long password")
		return err
	})
	require.Equal(t, map[fault.Code]int{0: 1, fault.Gone: 2}, outcomes)
	_, err = f.Identify(t.Context(), old.Secret)
	requireFault(t, err, fault.Unauthenticated)
	_, err = f.SignIn(t.Context(), auth.Credentials{Email: "a@example.com", Password: password})
	requireFault(t, err, fault.Unauthenticated)
	_, err = f.SignIn(t.Context(), auth.Credentials{Email: "a@example.com", Password: "another long password"})
	require.NoError(t, err)
}

func TestDemoLinksWorkRepeatedlyAndOnlyInADemo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	setDemo := func(on bool) {
		_, err := f.store.Pool.Exec(t.Context(), "UPDATE install SET demo = $1", on)
		require.NoError(t, err)
	}
	user, passwordLink := f.invite("a@example.com", access.Manager)
	_, err := f.DemoLink(t.Context(), admin, user.ID)
	requireFault(t, err, fault.Gone)

	setDemo(true)
	link, err := f.DemoLink(t.Context(), admin, user.ID)
	require.NoError(t, err)
	for range 2 {
		session, err := f.SignInDemo(t.Context(), link.Secret)
		require.NoError(t, err)
		require.Equal(t, user.ID, session.User.ID)
		require.Equal(t, auth.Active, session.User.State)
	}
	_, err = f.SignInDemo(t.Context(), passwordLink.Secret)
	requireFault(t, err, fault.Gone)
	_, err = f.SetPassword(t.Context(), link.Secret, password)
	requireFault(t, err, fault.Gone)

	setDemo(false)
	_, err = f.SignInDemo(t.Context(), link.Secret)
	requireFault(t, err, fault.Gone)
}
