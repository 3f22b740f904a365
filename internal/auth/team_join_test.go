package auth_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
)

func TestAGuestDoesNothingForTheOwnerOfItsEmail(t *testing.T) {
	t.Parallel()
	const email = "a@example.com"
	f, ctx := newFixture(t), t.Context()
	exec := func(sql string, args ...any) {
		_, err := f.store.Pool.Exec(ctx, sql, args...)
		require.NoError(t, err)
	}
	guest := f.join("guest@example.com", access.Viewer).User
	owner, _ := f.invite(email, access.Viewer)
	exec("UPDATE users SET email = $1, role = 'partner', guest_of = 1 WHERE id = $2", email, guest.ID)

	guess := auth.Credentials{Email: email, Password: "a guess"}
	_, err := f.SignIn(ctx, guess)
	requireFault(t, err, fault.Unauthenticated)
	exec("UPDATE sign_in_attempts SET attempts = 9")
	_, err = f.SignIn(ctx, auth.Credentials{Email: email, Password: password})
	require.NoError(t, err)
	_, err = f.SignIn(ctx, guess)
	requireFault(t, err, fault.Unauthenticated)
	_, err = f.SignIn(ctx, guess)
	requireFault(t, err, fault.TooMany)

	exec("UPDATE users SET deactivated_at = created_at WHERE id = $1", owner.ID)
	require.NoError(t, f.ForgotPassword(ctx, email, "", func(_ context.Context, to auth.User, _ auth.Link) error {
		t.Errorf("a link was mailed for user %d", to.ID)
		return nil
	}))
}

func TestOnlyALinkThatWentToTheirEmailAloneConfirmsAGuest(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	guest, link := f.invite("guest@example.com", access.Viewer)
	_, err := f.store.Pool.Exec(ctx, "UPDATE users SET role = 'partner', guest_of = 1")
	require.NoError(t, err)
	_, err = f.SetPassword(ctx, link.Secret, password)
	require.NoError(t, err)
	require.Equal(t, 1, f.count("users WHERE guest_of <> 0"))

	require.NoError(t, f.ForgotPassword(ctx, guest.Email, "", func(_ context.Context, _ auth.User, mailed auth.Link) error {
		link = mailed
		return nil
	}))
	_, err = f.SetPassword(ctx, link.Secret, password)
	require.NoError(t, err)
	require.Zero(t, f.count("users WHERE guest_of <> 0"))
}
