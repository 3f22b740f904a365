package journey

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShapingEndpointCosts(t *testing.T) {
	t.Parallel()
	_, b := start(t)
	b.press("Endpoints")
	b.press("Import CSV")
	b.upload("CSV file", "costs.csv", "Our API\r\n\r\nVerb;Path;Cost;Public\r\nGET;/docs/*;;yes\r\nGET;/reports;1.000,00\r\nGET;/orders;1\r\nPOST;/orders;2\r\n")
	b.press("Preview")
	assert.Contains(t, b.text(), "GET /reports New 1,000 units")
	b.press("Import")

	b.tick("Tick GET /reports", "Tick GET /orders")
	b.press("Edit ticked")
	b.fill("Cost in units", "20")
	b.press("Change 2 endpoints")
	b.fill("Method or path", "orders")
	b.press("Search")
	b.press("Edit the 2 found")
	b.fill("Cost in units", "3")
	b.press("Change 2 endpoints")
	assert.Equal(t, "\uFEFFmethod,path,cost,public\nGET,/orders,3,false\nPOST,/orders,3,false\n", b.download("Download CSV").Body)

	b.fill("URL to try", "https://api.example.com/docs/../reports")
	b.press("Show cost")
	assert.Contains(t, b.text(), "It falls under GET /reports and costs 20 units.")
	assert.Contains(t, b.text(), "GET /docs/* /docs/../reports Public")
}

func TestMovingIn(t *testing.T) {
	t.Parallel()
	node, b := start(t)
	node.Put(t, "/plans/pro", `{"name":"Pro","quota":{"units":50000}}`)
	b.open("/move-in")
	assert.Contains(t, b.download("Download template").Body, "key_secret")

	const secret = "a-made-up-existing-secret"
	file := func(anchor string) string {
		return "\uFEFFSlug;Name;Plan;Billing date;Usage;API key\r\nacme;Acme;Pro;" + anchor + ";41 200;" + secret + "\r\n"
	}
	b.upload("CSV file", "partners.csv", file("01/02/2027"))
	b.pressRefused("Preview", http.StatusUnprocessableEntity)
	assert.Contains(t, b.text(), `Row 2, column D (billing_anchor) Holds "01/02/2027", which is ambiguous`)

	b.upload("CSV file", "partners.csv", file("2027-02-01"))
	b.press("Preview")
	assert.Contains(t, b.text(), "Acme New acme pro 1 Mar to 31 Mar 2027 (UTC) 1 41,200")
	assert.Equal(t, http.StatusUnauthorized, node.Ping(t, secret).Status)
	b.press("Import")
	assert.Contains(t, b.text(), "Moved in 1 account, 1 key and 41,200 units of usage.")
	assert.Equal(t, "8799", node.Ping(t, secret).Header.Get("X-Quota-Remaining"))

	b.open("/move-in")
	b.upload("CSV file", "partners.csv", file("2027-02-01"))
	b.press("Preview")
	assert.Contains(t, b.text(), "Nothing to import")
	assert.NotContains(t, node.Output.String(), secret)
}
