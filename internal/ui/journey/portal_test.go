package journey

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/mail/mailtest"
)

const publicURL = "https://partners.example.com"

// mailedPath returns where a message leads, which must be under the public URL.
func mailedPath(t *testing.T, m mailtest.Message) string {
	t.Helper()
	found := regexp.MustCompile(regexp.QuoteMeta(publicURL) + `(/\S+)`).FindStringSubmatch(m.Text)
	require.NotNil(t, found, m.Text)
	return found[1]
}

func TestAPartnerFromInvitationThroughA429ToABurst(t *testing.T) {
	t.Parallel()
	smtp := mailtest.Start(t)
	node, admin := startOn(t, newStores(t), "--smtp-url="+smtp.URL, "--mail-from="+mailtest.From, "--public-url="+publicURL)
	node.Put(t, "/plans/pro", `{"name":"Pro","limits":[{"name":"burst","limit":2,"window_seconds":10}],"quota":{"units":1000}}`)
	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"pro"}`)

	admin.press("Settings")
	admin.press("Portal")
	admin.fill("Company name", "Example API", "Accent colour", "#FFD400")
	admin.press("Save")
	var logo bytes.Buffer
	require.NoError(t, png.Encode(&logo, image.NewGray(image.Rect(0, 0, 80, 40))))
	admin.upload("The file", "logo.png", logo.String())
	admin.press("Upload logo")
	admin.open("/people/new?account=acme")
	admin.fill("Name", "Test owner", "Email", "owner@example.com")
	admin.choose("Role in the account", "Owner")
	admin.press("Invite")
	assert.NotContains(t, admin.text(), "token=")

	b := newBrowser(t, node.URL)
	b.open(mailedPath(t, smtp.Await(t, "owner@example.com", "You are invited to Example API")))
	b.fill("New password", password)
	b.press("Save and sign in")
	assert.Equal(t, 80, evaluate[int](b, `document.querySelector(".logo").naturalWidth`))
	b.press("Keys")
	b.press("Issue a key")
	b.fill("Name", "production")
	b.press("Issue key")
	secret := regexp.MustCompile(`hr_\w+`).FindString(b.text())
	b.press("Done")
	b.press("Limits")
	line := regexp.MustCompile(`curl -i -H '(\S+): YOUR_KEY' (\S+)`).FindStringSubmatch(b.text())
	require.NotNil(t, line, b.text())
	call := func() int { return apptest.Send(t, http.MethodGet, line[2], "", line[1], secret).Status }

	b.press("Overview")
	assert.Equal(t, []int{200, 200, 429}, []int{call(), call(), call()})
	b.await("0 left of 2")
	b.await("Over a rate limit")
	b.press("Why was I refused?")
	b.reloadUntil("Over the “burst” limit: 1 call")
	b.inspect("journey/partner-refusals-in-yellow")
	b.press("Ask for a burst")
	b.tick("Quick boost")
	b.fill("Reason", "Our launch")
	b.press("Send request")

	admin.press("Today")
	assert.Contains(t, admin.text(), "“Our launch”")
	admin.press("Review for Acme")
	admin.fill("Reply", "Good luck.", "Note", "may churn")
	admin.press("Approve")
	b.press("Bursts")
	assert.Contains(t, b.text(), "Answer: “Good luck.”")
	assert.NotContains(t, b.text(), "may churn")
	assert.Equal(t, http.StatusOK, call())
	b.press("Usage")
	assert.Contains(t, b.download("Download CSV").Body, "day,requests,refused")

	b.press("Team")
	b.fill("Email", "reader@example.com")
	b.press("Invite")
	assert.NotContains(t, b.text(), "token=")
	b.press("Sign out")
	b.open(mailedPath(t, smtp.Await(t, "reader@example.com", "Join Acme")))
	b.inspect("journey/anyone-join")
	b.fill("Your name", "Test reader", "Password", password)
	b.press("Join")
	b.press("Keys")
	assert.NotContains(t, b.text(), "Rotate")

	b.press("Sign out")
	var answers []string
	for _, email := range []string{"nobody@example.com", "Reader@example.com"} {
		b.press("Forgot your password?")
		b.fill("Email", email)
		b.press("Send me a link")
		answers = append(answers, b.text())
	}
	assert.Equal(t, answers[0], answers[1])
	b.open(mailedPath(t, smtp.Await(t, "reader@example.com", "Reset your password")))
	b.fill("New password", password+" again")
	b.press("Save and sign in")
	assert.Contains(t, b.text(), "Units used")

	admin.open("/accounts/acme")
	admin.press("View as partner")
	assert.Contains(t, admin.text(), "Viewing as a partner")
}

func TestAPartnerChoosesTheKeyToMeter(t *testing.T) {
	t.Parallel()
	node, b := start(t)
	node.Put(t, "/plans/pro", `{"name":"Pro","limits":[{"name":"each","limit":5,"window_seconds":60,"scope":"key"}]}`)
	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"pro"}`)
	node.Post(t, "/accounts/acme/keys", `{"name":"production"}`)
	staging := node.Post(t, "/accounts/acme/keys", `{"name":"staging"}`)
	become(t, node, b, person("partner", "acme"))

	for _, name := range []string{"production", "staging"} {
		b.choose("Key to meter", name)
		b.press("Show")
		assert.Contains(t, b.text(), "for the key “"+name+"” 5 left of 5")
	}
	assert.Equal(t, "meters", evaluate[string](b, `document.querySelector(":target").id`))
	require.Equal(t, http.StatusOK, node.Ping(t, staging.Secret).Status)
	b.await("for the key “staging” 4 left of 5")
}
