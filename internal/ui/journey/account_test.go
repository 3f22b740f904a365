package journey

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAManagerGoesFromTodayThroughAnAccount(t *testing.T) {
	t.Parallel()
	node, b := start(t)
	node.Put(t, "/plans/pro", `{"name":"Pro","limits":[{"name":"short","limit":3,"window_seconds":10}],"price":{"currency":"USD","base":"499"}}`)
	node.Put(t, "/plans/lite", `{"name":"Lite","quota":{"units":1000},"price":{"currency":"USD","base":"49"}}`)
	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"pro"}`)
	key := node.Post(t, "/accounts/acme/keys", `{"name":"production"}`).Secret
	become(t, node, b, person("manager"))

	b.open("/accounts/acme")
	assert.Contains(t, b.text(), "3 left of 3")
	for _, status := range []int{http.StatusOK, http.StatusOK, http.StatusOK, http.StatusTooManyRequests} {
		require.Equal(t, status, node.Ping(t, key).Status)
	}
	b.await("0 left of 3")

	b.withoutScripts()
	b.press("Today")
	b.reloadUntil("Throttled now")
	assert.Contains(t, b.text(), "1 call refused by “short”")
	b.press("Acme")
	b.press("Usage")
	assert.Contains(t, b.text(), "production 3 1 3")

	b.press("What if")
	assert.Contains(t, b.text(), "Lite Cheapest")
	b.press("Move to Lite")
	b.press("Change plan")
	b.press("Today")
	assert.Contains(t, b.text(), "Nobody needs you right now")

	b.open("/accounts/acme")
	b.press("Keys")
	b.press("Rotate production")
	b.press("Rotate key")
	b.press("Done")
	b.press("Revoke production")
	b.press("Revoke key")
	assert.Equal(t, http.StatusUnauthorized, node.Ping(t, key).Status)

	b.press("Manage")
	b.press("Close")
	b.choose("Ends", "Now")
	b.press("Close account")
	assert.Contains(t, b.text(), "Its calls are refused.")
	b.press("Timeline")
	assert.Contains(t, b.text(), "Test manager")
}
