package journey

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShapingAPlanAndCustomisingIt(t *testing.T) {
	t.Parallel()
	node, b := start(t)

	b.open("/plans/-/new")
	b.fill("Name", "Pro", "Units per month", "1,000,000", "Backend capacity", "200")
	b.press("Propose limits")
	assert.Contains(t, b.text(), "Sustained rate 1.7 a second")
	b.fill("Window in seconds", "7")
	b.await("window of 7 seconds doesn't divide the minute evenly")
	b.fill("Window in seconds", "10")
	b.load(chromedp.SendKeys(labelled("Name"), kb.Enter))
	assert.Contains(t, b.text(), "Created the Pro plan.")

	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"pro"}`)
	key := node.Post(t, "/accounts/acme/keys", `{"name":"prod"}`)
	for range 3 {
		require.Equal(t, http.StatusOK, node.Ping(t, key.Secret).Status)
	}
	node.AwaitUnits(t, "acme", 3)

	b.press("Edit plan")
	b.fill("Units per month", "3")
	node.Put(t, "/plans/pro", `{"name":"Professional","quota":{"units":1000000}}`)
	b.pressRefused("Save plan", http.StatusConflict)
	assert.Contains(t, b.text(), "Now: Professional Was: Pro")
	b.inspect("plan-overtaken")
	b.press("Save plan")
	assert.Contains(t, b.text(), "Already over, and refused at once")
	b.inspect("plan-review")
	b.press("Save anyway")
	assert.Contains(t, b.text(), "Saved the Professional plan.")
	assert.Equal(t, http.StatusTooManyRequests, node.Ping(t, key.Secret).Status)

	b.open("/plans/-/customise?account=acme")
	b.fill("Units per month", "5,000")
	b.press("Save and move the account")
	assert.Equal(t, http.StatusOK, node.Ping(t, key.Secret).Status)

	b.open("/plans/pro")
	b.press("Archive")
	b.tick("I understand that this can't be undone")
	b.press("Archive plan")
	assert.Contains(t, b.text(), "Archived the Professional plan.")
}
