package journey

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFinanceClosesAMonthAndThePartnerReadsTheStatement(t *testing.T) {
	t.Parallel()
	stores := newStores(t)
	node, b := startOn(t, stores)
	node.Put(t, "/endpoints", `{"endpoints":[{"method":"GET","path":"/v1/reports","cost":60}]}`)
	node.Put(t, "/plans/pro", `{"name":"Pro","quota":{"units":100,"overage":"bill"},"price":{"currency":"EUR","base":"499","overage_per_unit":"0.25"}}`)
	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"pro"}`)
	key := node.Post(t, "/accounts/acme/keys", `{"name":"production"}`)
	for range 2 {
		require.Equal(t, http.StatusOK, node.Forward(t, key.Secret, http.MethodGet, "/v1/reports").Status)
		stores.Clock.Advance(24 * time.Hour)
	}
	stores.Clock.Set(time.Date(2027, 4, 10, 13, 0, 0, 0, time.UTC))

	b.withoutScripts()
	become(t, node, b, person("billing"))
	b.reloadUntil("Acme 10 Mar to 10 Apr 2027 Waiting 10 Apr 2027, 14:00 (UTC)")
	stores.Clock.Advance(time.Hour)
	b.reloadUntil("All are frozen")
	b.press("See the statements")
	b.press("S-000001")
	b.press("Pro: overage, units 1 to 20")
	b.reloadUntil("GET /v1/reports")
	assert.Contains(t, b.text(), "Thu 11 Mar 1 40 0 20 0 60")
	assert.NotContains(t, b.text(), "Wed 10 Mar")
	assert.Contains(t, b.text(), "production 2 100 0 20 0 120")

	b.press("Credit or debit")
	b.fill("Amount", "5", "Reason", "A retry storm of ours")
	b.press("Add to the next statement")
	assert.Contains(t, b.text(), "10 Mar to 10 Apr 2027 The next −€5.00")

	become(t, node, b, person("partner", "acme"))
	b.open("/portal/acme/statements")
	b.press("S-000001")
	assert.Contains(t, b.text(), "Total €504.00")
	assert.Contains(t, b.text(), "Credit: A retry storm of ours")
}
