package journey

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/alerts/webhook/webhooktest"
	"github.com/headroom/headroom/internal/mail/mailtest"
)

var webhookSecret = regexp.MustCompile(`whsec_\S+`)

func TestAPartnerIsWarnedByEmailAndBySignedWebhook(t *testing.T) {
	t.Parallel()
	smtp, receiver, stores := mailtest.Start(t), webhooktest.Start(t), newStores(t)
	flags := []string{"--smtp-url=" + smtp.URL, "--mail-from=" + mailtest.From, "--webhook-allow=" + receiver.Address}
	node, b := startOn(t, stores, flags...)
	stores.Start(t, flags...)
	node.Put(t, "/endpoints", `{"default_cost":50,"endpoints":[]}`)
	key := node.Partner(t, "acme", `{"name":"Pro","quota":{"units":100}}`)
	become(t, node, b, person("partner", "acme"))

	b.open("/portal/acme/alerts")
	assert.NotContains(t, b.text(), "Mail is off")
	b.press("Change thresholds")
	b.fill("Thresholds", "half")
	b.pressRefused("Save thresholds", http.StatusUnprocessableEntity)
	b.fill("Thresholds", " 100%, 50 ")
	b.press("Save thresholds")
	assert.Contains(t, b.text(), "when 50% and 100% of the allowance is used")
	b.press("Choose the emails of Test partner")
	b.tick("Grant started")
	b.press("Save emails")
	b.press("Send me a test")

	b.press("Add a webhook")
	b.fill("URL", "hooks.example.com", "Description", "Pager")
	b.pressRefused("Add webhook", http.StatusUnprocessableEntity)
	b.fill("URL", receiver.URL+"/hook")
	b.press("Add webhook")
	secret := webhookSecret.FindString(b.text())
	b.inspect("alerts/secret")
	b.press("Done")
	assert.NotContains(t, b.text(), "whsec_")

	receiver.Status.Store(http.StatusInternalServerError)
	b.press("Test Pager")
	b.await("Failed The receiver did not answer with 2xx.")
	assert.NotContains(t, b.text(), "own words")
	receiver.Status.Store(http.StatusOK)
	b.press("Redeliver Test")
	tests := receiver.Await(t, "test", 2)
	assert.Equal(t, tests[0].ID(), tests[1].ID())

	require.Equal(t, http.StatusOK, node.Ping(t, key.Secret).Status)
	node.Post(t, "/accounts/acme/grants", `{"reason":"a private reason","burst_tokens":5}`)
	assert.Contains(t, string(receiver.Await(t, "quota.threshold", 1)[0].Body), `"threshold":50`)
	receiver.Await(t, "grant.started", 1)
	smtp.Await(t, "partner@example.com", "a test of your alerts")
	letter := smtp.Await(t, "partner@example.com", "50% of the allowance is used")
	assert.Contains(t, letter.Text, "50 of 100 units are used. Once it runs out, calls are refused with 429.")
	assert.Contains(t, letter.HTML, "/portal/acme\"")

	b.open("/portal/acme/alerts")
	assert.Contains(t, b.text(), "All but: Grant started")
	assert.Contains(t, b.text(), "50% of the allowance used")
	b.inspect("alerts/deliveries")
	require.Len(t, receiver.Calls(), 4, "two nodes raised each event once")
	for _, call := range receiver.Calls() {
		assert.NoError(t, call.Verify(secret))
		assert.NotContains(t, string(call.Body), "private")
	}
	assert.Equal(t, 1, strings.Count(b.text(), "Grant started 10"), "only the webhook wants it")

	b.press("Rotate the secret of Pager")
	b.press("Rotate secret")
	assert.NotEqual(t, secret, webhookSecret.FindString(b.text()))
	b.press("Done")
	b.press("Edit Pager")
	b.tick("Switched on")
	b.press("Save webhook")
	assert.Contains(t, b.text(), "Every event Off")
	b.press("Remove Pager")
	b.press("Remove webhook")
	assert.Contains(t, b.text(), "No webhooks yet")
}
