package app_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/mail/mailtest"
	"github.com/headroom/headroom/internal/testenv"
)

func TestSigningInBelievesSettingsAndNotHeaders(t *testing.T) {
	t.Parallel()
	const email, password, forwardedFor = "admin@example.com", "a long made-up password", "X-Forwarded-For"
	stores, mail := apptest.NewStores(t), mailtest.Start(t)
	stores.Clock = testenv.NewClock(time.Now())
	flags := []string{"--public-url=https://headroom.example.com", "--smtp-url=" + mail.URL, "--mail-from=" + mailtest.From}
	exposed := stores.Start(t, append(flags, "--trusted-proxies=none")...)
	require.Eventually(t, func() bool { return strings.Contains(exposed.Output.String(), "/setup?") }, apptest.Patience, apptest.Tick)
	first := submit(t, exposed.URL+"/setup", firstAdmin(linkSecret(t, exposed.Output.String()), password), "X-Forwarded-Proto", "http").session(t)
	assert.True(t, first.Secure, "the public URL is https")
	proxied := stores.Start(t, flags...)

	second := submit(t, exposed.URL+"/sign-in", credentials(email, password), "Cookie", asHeader(first)).session(t)
	profile := func(session *http.Cookie) string {
		return apptest.Send(t, http.MethodGet, exposed.URL+"/status", "", "Cookie", asHeader(session)).Body
	}
	assert.Contains(t, profile(second), "Background work")
	assert.NotContains(t, profile(first), "Background work", "signing in ends the browser's earlier session")

	submit(t, exposed.URL+"/forgot-password", url.Values{"email": {email}}, "Host", "other.example", "X-Forwarded-Host", "other.example")
	letter := mail.Await(t, email, "")
	assert.Contains(t, letter.Text, "https://headroom.example.com/password?token=")
	assert.NotContains(t, letter.Text+letter.HTML, "other.example")

	for i := range 10 {
		guess := submit(t, exposed.URL+"/sign-in", credentials(email, "wrong"), forwardedFor, fmt.Sprint("192.0.2.", i))
		require.Contains(t, guess.body, "The email or the password is wrong.")
	}
	right := credentials(email, password)
	assert.Equal(t, http.StatusTooManyRequests, submit(t, exposed.URL+"/sign-in", right, forwardedFor, "192.0.2.99").status)
	submit(t, proxied.URL+"/sign-in", right, forwardedFor, "192.0.2.99").session(t)
	stores.Clock.Advance(5 * time.Minute)
	submit(t, exposed.URL+"/sign-in", right).session(t)
}
