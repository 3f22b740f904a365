package journey

import (
	"encoding/csv"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
)

func TestFromImportToTheBill(t *testing.T) {
	t.Parallel()
	node, b := start(t)

	b.press("Endpoints")
	b.press("Import OpenAPI")
	document, err := os.ReadFile("testdata/shop.yaml")
	require.NoError(t, err)
	b.upload("OpenAPI file", "shop.yaml", string(document))
	b.press("Preview")
	b.press("Import")
	assert.Contains(t, b.text(), "Read 4 operations under /v1: 4 added")
	b.fill("Cost of GET /v1/reports/{id}", "20")
	b.press("Save GET /v1/reports/{id}")

	b.press("Plans")
	b.press("New plan")
	b.fill("Name", "Pro", "Units per month", "110", "Currency", "USD", "Price per month", "499", "Price per overage unit", "0.25")
	b.do(chromedp.SetValue(labelled("Once it is spent"), "bill"))
	for name, value := range map[string]string{
		"0-name": "short", "0-limit": "100", "0-window_seconds": "10", "1-name": "hourly", "1-limit": "5,000", "1-window_seconds": "3 600",
	} {
		b.do(chromedp.SendKeys("#f-limits-"+name, value))
	}
	b.press("Create plan")

	b.press("Accounts")
	b.press("New account")
	b.fill("Name", "Acme", "Time zone", "Europe/Berlin")
	b.choose("Plan", "Pro")
	b.press("Create account")
	b.press("Issue a key")
	b.fill("Name", "production")
	b.press("Issue key")
	key := evaluate[string](b, `document.getElementById("secret").textContent`)

	call := func() apptest.Reply { return node.Forward(t, key, http.MethodGet, "/v1/reports/7") }
	for range 5 {
		require.Equal(t, http.StatusOK, call().Status)
	}
	refused := call()
	require.Equal(t, http.StatusTooManyRequests, refused.Status)
	assert.Equal(t, "short", refused.Header.Get("X-RateLimit-Window"))

	// From here on the pages run no script.
	b.withoutScripts()
	node.Put(t, "/tiers/small", `{"name":"Small burst","burst_tokens":20}`)
	become(t, node, b, person("manager"))
	b.open("/accounts/acme/grants")
	b.tick("Small burst")
	b.fill("Reason", "launch day")
	b.press("Grant")
	assert.Contains(t, b.text(), "Acme gets a one-time burst of 20 units above the short rate limits")
	require.Equal(t, http.StatusOK, call().Status)
	require.Equal(t, http.StatusTooManyRequests, call().Status)
	node.AwaitUnits(t, "acme", 120)

	become(t, node, b, person("partner", "acme"))
	assert.Contains(t, b.text(), "Units used 120 in 6 calls Units left 0 of 110")
	assert.Contains(t, b.text(), "Overage so far $2.50 for 10 units")
	assert.NotContains(t, b.text(), "launch day")

	become(t, node, b, person("billing"))
	b.press("Usage and cost")
	assert.Contains(t, b.text(), "110 0 10 $499.00 $0.00 $2.50 $501.50")
	download := b.download("Download CSV")
	assert.Equal(t, "attachment; filename=headroom-billing-current.csv", download.Header.Get("Content-Disposition"))
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(download.Body, "\uFEFF"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, 2)
	row := map[string]string{}
	for i, column := range records[0] {
		row[column] = records[1][i]
	}
	assert.Subset(t, row, map[string]string{
		"account": "acme", "requests": "6", "units": "120", "included": "110", "granted": "0", "overage": "10", "overage_amount": "2.50", "total_amount": "501.50",
	})
}
