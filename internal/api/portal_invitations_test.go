package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
)

func TestAnInvitationByTokenWorksUntilItIsCancelled(t *testing.T) {
	t.Parallel()
	const invitations = " /accounts/acme/invitations"
	f := newFixture(t).withAccount()
	f.must(201, "PUT /accounts/rival", `{"name":"Rival","plan":"pro"}`)
	require.Equal(t, []string{"email"}, f.must(422, "POST"+invitations, `{"email":"nobody","role":"reader"}`).problem())

	made := f.must(201, "POST"+invitations, `{"email":" new@example.com ","role":"reader"}`).has(`{"email":"new@example.com"}`)
	secret := strings.TrimPrefix(made.text("join_link"), auth.JoinPath+"?token=")
	_, err := f.Auth.CheckInvitation(t.Context(), secret)
	require.NoError(t, err)
	require.Len(t, f.must(200, "GET"+invitations, "").items(), 1)

	cancel := "/" + made.text("id") + "/cancel"
	f.must(404, "POST /accounts/rival/invitations"+cancel, "")
	require.Empty(t, f.must(200, "POST"+invitations+cancel, "").items())
	_, err = f.Auth.CheckInvitation(t.Context(), secret)
	require.True(t, fault.Is(err, fault.Gone), err)
}
