package journey

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFinanceReportsReconcilesAndSendsAMonth(t *testing.T) {
	t.Parallel()
	stores := newStores(t)
	node, b := startOn(t, stores)
	node.Put(t, "/plans/pro", `{"name":"Pro","quota":{"units":1,"overage":"bill"},"price":{"currency":"USD","base":"499","overage_per_unit":"2"}}`)
	node.Put(t, "/accounts/acme", `{"name":"Acme","plan":"pro","starts_at":"2027-02-01T00:00:00Z","billing_anchor":"2027-02-01T00:00:00Z"}`)
	key := node.Post(t, "/accounts/acme/keys", `{"name":"prod"}`)
	for range 4 {
		require.Equal(t, http.StatusOK, node.Ping(t, key.Secret).Status)
	}
	node.AwaitUnits(t, "acme", 4)
	become(t, node, b, person("billing"))

	b.open("/billing/reports/overage")
	b.choose("First month", "January 2027")
	b.press("Show")
	assert.Contains(t, b.text(), "$6.00")
	assert.Contains(t, b.download("Download CSV").Body, ",3,USD,6.00\n")

	b.open("/billing/exports")
	b.reloadUntil("Statements of February 2027")
	assert.Contains(t, b.download("Download CSV").Body, ",USD,499.00\n")
	b.press("Mark as sent")
	assert.Contains(t, b.text(), "Marked 1 statement as sent.")

	_, err := stores.Pool.Exec(t.Context(), `
		UPDATE usage_counters SET total = 2 WHERE kind = 9;
		UPDATE statement_exports SET state = 'failed', customers = '{cus_1}', error = 'Stripe refused it: no such customer'`)
	require.NoError(t, err)
	b.open("/billing/exports")
	b.inspect("exports-failing")
	b.press("S-000001")
	b.inspect("export-failed")

	b.open("/billing/reconciliation")
	b.press("Reconcile now")
	b.await("Found 1 difference")
	assert.Contains(t, b.text(), "Overage units by price")
	b.inspect("reconciliation-difference")
}
