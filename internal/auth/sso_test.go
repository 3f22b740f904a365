package auth_test

import (
	"log/slog"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/auth/ssotest"
	"github.com/headroom/headroom/internal/fault"
)

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	f, provider, ctx := newFixture(t), ssotest.Start(t), t.Context()
	sso := auth.NewSSO(f.Service, auth.SSOConfig{Issuer: provider.URL, ClientID: ssotest.ClientID, Logger: slog.New(slog.DiscardHandler)})
	signIn := func(who ssotest.Person, alter ...func(*auth.Attempt)) (auth.Session, error) {
		provider.Person.Store(&who)
		attempt, address, err := sso.Begin(ctx)
		require.NoError(t, err)
		there, _ := url.Parse(address)
		back, _ := url.Parse(provider.Answer(there))
		for _, change := range alter {
			change(&attempt)
		}
		return sso.Finish(ctx, attempt, back.Query().Get("state"), back.Query().Get("code"))
	}
	refused := func(why string, who ssotest.Person, alter ...func(*auth.Attempt)) {
		_, err := signIn(who, alter...)
		requireFault(t, err, fault.Unauthenticated)
		require.ErrorContains(t, err, why)
	}
	user, link := f.invite("one@example.com", access.Manager)
	one := ssotest.Person{Subject: "1", Email: "One@Example.com", Verified: true}

	provider.Down.Store(true)
	_, _, err := sso.Begin(ctx)
	requireFault(t, err, fault.Unavailable)
	provider.Down.Store(false)

	refused("another browser", one, func(a *auth.Attempt) { a.State = "other" })
	refused("could not be verified", one, func(a *auth.Attempt) { a.Nonce = "other" })
	refused("could not be verified", one, func(a *auth.Attempt) { a.Verifier = "other" })
	refused("no verified email", ssotest.Person{Subject: "1", Email: one.Email})
	refused("has not been invited", ssotest.Person{Subject: "2", Email: "two@example.com", Verified: true})
	require.Zero(t, f.count("sessions"))

	for _, who := range []ssotest.Person{one, {Subject: "1", Email: "renamed@example.com", Verified: true, Thin: true}} {
		session, err := signIn(who)
		require.NoError(t, err)
		require.Equal(t, user.ID, session.User.ID)
	}
	_, err = f.CheckPasswordLink(ctx, link.Secret)
	requireFault(t, err, fault.Gone)

	successor := ssotest.Person{Subject: "3", Email: one.Email, Verified: true}
	refused("bound to another identity", successor)
	f.edit(user.ID, auth.UserEdit{UnbindSSO: true})
	_, err = signIn(successor)
	require.NoError(t, err)
	f.edit(user.ID, auth.UserEdit{Active: new(false)})
	refused("deactivated", successor)
}
