package journey

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
)

// throttledAcme adds an account of 100 units per 10 seconds, and returns a call that costs 100.
func throttledAcme(t *testing.T, node *apptest.Node) (call func() int) {
	t.Helper()
	node.Put(t, "/endpoints", `{"default_cost":100,"endpoints":[]}`)
	node.Put(t, "/plans/pro", `{"name":"Pro","limits":[{"name":"short","limit":100,"window_seconds":10}],"quota":{"units":100000}}`)
	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"pro","time_zone":"Europe/Berlin"}`)
	key := node.Post(t, "/accounts/acme/keys", `{"name":"production"}`)
	call = func() int { return node.Forward(t, key.Secret, http.MethodGet, "/v1/orders").Status }
	require.Equal(t, []int{http.StatusOK, http.StatusTooManyRequests}, []int{call(), call()})
	return call
}

func TestAManagerGrantsATierInThreeClicksFromToday(t *testing.T) {
	t.Parallel()
	node, b := start(t)
	call := throttledAcme(t, node)
	become(t, node, b, person("manager"))

	b.press("Today")
	b.reloadUntil("Throttled now")
	b.press("Grant a burst for Acme")
	assert.NotContains(t, b.text(), "Burst size")
	b.tick("Launch day")
	b.await("Acme can burst to 600 units at once from now until Thursday 11 Mar 2027, 13:00 (Berlin), then returns to 100 units per 10 seconds.")
	b.fill("Reason", "their launch")
	b.press("Grant")

	require.Equal(t, []int{http.StatusOK, http.StatusOK}, []int{call(), call()})
	node.AwaitUnits(t, "acme", 300)
	b.open("/accounts/acme")
	assert.Contains(t, b.text(), "Launch day: bursts of up to 500 units")
	assert.Contains(t, b.text(), "200 burst units used · 2 calls saved from a 429 · 200 of 100,000 extra units used · served 2 calls")
	b.open("/budgets")
	assert.Contains(t, b.text(), "1,000,000 100,000 900,000")
}

func TestAnAdminShapesTiersAndBudgetsAndAnswersRequests(t *testing.T) {
	t.Parallel()
	node, admin := start(t)
	call := throttledAcme(t, node)
	manager := join(t, node, person("manager"))

	admin.press("Settings")
	admin.open("/tiers")
	admin.press("New tier")
	admin.fill("Name", "Big sale", "Burst size", "300", "Extra units", "5,000", "Duration", "2")
	admin.press("Save tier")
	admin.open("/budgets")
	admin.press("Change the budget of Test manager")
	admin.fill("Free extra units a month", "4,000")
	admin.press("Save budget")

	for _, reason := range []string{"a mistake", "too early", "the sale"} {
		manager.open("/accounts/acme/grants")
		manager.tick("Big sale")
		manager.await("This will wait for an admin, because it is beyond this month's budget.")
		manager.fill("Reason", reason)
		manager.press("Grant")
	}
	assert.Contains(t, manager.text(), "Acme gets nothing until it is approved.")
	require.Equal(t, http.StatusTooManyRequests, call())

	admin.open("/approvals")
	admin.press("Review the request for Acme")
	assert.Contains(t, admin.text(), "“the sale”")
	admin.press("Approve")
	require.Equal(t, http.StatusOK, call())
	admin.press("Review the request for Acme")
	admin.pressRefused("Decline", http.StatusUnprocessableEntity)
	admin.fill("Note", "ask next week")
	admin.press("Decline")

	manager.open("/approvals")
	manager.press("View the request for Acme")
	manager.press("Withdraw request")
	assert.Contains(t, manager.text(), "Nothing is waiting")
	manager.press("Answered")
	assert.Contains(t, manager.text(), "answer: “ask next week”")
}
