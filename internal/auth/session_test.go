package auth_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/fault"
)

// race runs n calls at once, and counts their outcomes; 0 is success.
func race(n int, call func(i int) error) map[fault.Code]int {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { errs[i] = call(i) })
	}
	wg.Wait()
	outcomes := map[fault.Code]int{}
	for _, err := range errs {
		if err == nil {
			outcomes[0]++
		} else {
			outcomes[fault.From(err).Code]++
		}
	}
	return outcomes
}

func TestSessionsAreSeparateAndEnd(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.join("Person@example.com", access.Billing)
	second, err := f.SignIn(t.Context(), auth.Credentials{Email: " person@EXAMPLE.com ", Password: password})
	require.NoError(t, err)
	require.NotEqual(t, first.Secret, second.Secret)

	require.NoError(t, f.SignOut(t.Context(), first.Secret))
	_, err = f.Identify(t.Context(), first.Secret)
	requireFault(t, err, fault.Unauthenticated)

	f.clock.Advance(auth.SessionLifetime - time.Second)
	who, err := f.Identify(t.Context(), second.Secret)
	require.NoError(t, err)
	require.Equal(t, auth.Identity{User: first.User, Actor: access.Actor{UserID: first.User.ID, Role: access.Billing}}, who)

	f.clock.Advance(time.Second)
	_, err = f.Identify(t.Context(), second.Secret)
	requireFault(t, err, fault.Unauthenticated)
}

func TestFailedSignInsLookAlike(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.join("known@example.com", access.Viewer)
	f.invite("invited@example.com", access.Viewer)
	for _, email := range []string{"known@example.com", "invited@example.com", "unknown@example.com"} {
		for _, guess := range []string{"", "wrong\x00\xff"} {
			_, err := f.SignIn(t.Context(), auth.Credentials{Email: email, Password: guess})
			requireFault(t, err, fault.Unauthenticated)
			require.EqualError(t, err, "The email or the password is wrong.")
		}
	}
	_, err := f.SignIn(t.Context(), auth.Credentials{Email: "\x00\xff", Password: password})
	requireFault(t, err, fault.Invalid, "email")
}

func TestPasswordMatchesHoweverItsAccentsAreComposed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	user, link := f.invite("a@example.com", access.Viewer)
	_, err := f.SetPassword(t.Context(), link.Secret, "un caf\u00e9 au lait")
	require.NoError(t, err)
	_, err = f.SignIn(t.Context(), auth.Credentials{Email: user.Email, Password: "un cafe\u0301 au lait"})
	require.NoError(t, err)
}

func TestThrottlingHoldsOneNetworkForOneWindow(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.join("a@example.com", access.Viewer)
	signIn := func(guess, address string) error {
		_, err := f.SignIn(t.Context(), auth.Credentials{Email: "a@example.com", Password: guess, Address: address})
		return err
	}
	outcomes := race(14, func(i int) error { return signIn("wrong", fmt.Sprintf("[2001:db8::%d]:%d", i, 1000+i)) })
	require.Equal(t, map[fault.Code]int{fault.Unauthenticated: 10, fault.TooMany: 4}, outcomes)
	require.NoError(t, signIn(password, "192.0.2.7:1234"))

	f.clock.Advance(4 * time.Minute)
	require.EqualError(t, signIn(password, "2001:db8::99"), "Too many attempts to sign in. Try again in 1 min.")
	f.clock.Advance(time.Minute)
	require.NoError(t, signIn(password, "2001:db8::99"))
	require.Equal(t, 2, f.count("sign_in_attempts"), "only the counts of the two networks are left")
}

func TestOneNetworkIsLimitedAcrossEmails(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.join("one@example.com", access.Viewer)
	try := func(email, address string) error {
		_, err := f.SignIn(t.Context(), auth.Credentials{Email: email, Password: password, Address: address})
		return err
	}
	require.NoError(t, try("one@example.com", "192.0.2.1"))
	_, err := f.store.Pool.Exec(t.Context(), "UPDATE sign_in_attempts SET attempts = attempts + 99")
	require.NoError(t, err)
	requireFault(t, try("two@example.com", "192.0.2.1"), fault.Unauthenticated)
	requireFault(t, try("three@example.com", "192.0.2.1"), fault.TooMany)
	require.NoError(t, try("one@example.com", "192.0.2.2"))
}
