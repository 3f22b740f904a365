package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/reports"
)

var exportArea = area{
	expectations: func() map[string]expectation {
		billers := []access.Role{access.Admin, access.Billing}
		all := map[string]expectation{
			"GET /exports/statements.csv":            {staff, 200, ""},
			"GET /exports/statements.xlsx":           {staff, 200, ""},
			"GET /exports/progress":                  {staff, 200, ""},
			"GET /exports/failing":                   {staff, 200, ""},
			"GET /exports/{id}":                      {staff, 200, ""},
			"POST /exports":                          {billers, 200, `{"action":"mark","statement_id":"1"}`},
			"GET /stripe-customers":                  {staff, 200, ""},
			"GET /accounts/{slug}/stripe-customer":   {staff, 200, ""},
			"PATCH /accounts/{slug}/stripe-customer": {billers, 200, `{"customer_id":"cus_1"}`},
			"POST /reconciliations":                  {billers, 202, ""},
			"GET /reconciliations/latest":            {staff, 200, ""},
			"GET /reconciliations/{id}":              {staff, 200, ""},
		}
		for _, report := range reports.All() {
			for _, ending := range []string{"", ".csv", ".xlsx"} {
				all["GET /reports/"+report.Describe().Name+ending] = expectation{staff, 200, ""}
			}
		}
		return all
	}(),
	fill: func(f fixture) []string {
		return []string{"/exports/{id}", "/exports/1", "/reconciliations/{id}", "/reconciliations/" + f.must(202, "POST /reconciliations", "").text("id")}
	},
}

func TestReportsAndExportsAsJSON(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.withStatement()
	assert.JSONEq(t, `{"summary":[],"items":[],"next_cursor":null,"made_at":"2027-03-10T12:00:00Z"}`, f.must(200, "GET /reports/overage", "").body)
	assert.Contains(t, f.must(200, "GET /reports/utilisation?month=2027-01&plan=priced", "").body, `"period_start":"2027-01-15T00:00:00Z"`)
	assert.Equal(t, []string{"from"}, f.must(422, "GET /reports/free-units.csv?from=soon", "").problem())
	assert.Equal(t, []string{"cursor"}, f.must(422, "GET /reports/overage?cursor=-1", "").problem())

	assert.Contains(t, f.must(200, "GET /exports/statements.csv?month=2027-01", "").body, ",1,499,USD,499.00\n")
	assert.Equal(t, []string{"statement_id"}, f.must(422, "POST /exports", `{"action":"mark","statement_id":"one"}`).problem())
	f.must(409, "POST /exports", `{"action":"send","month":"2027-01"}`)
	assert.JSONEq(t, `{"action":"mark","month":"2027-01","changed":1}`, f.must(200, "POST /exports", `{"action":"mark","month":"2027-01"}`).body)
	assert.Equal(t, "marked", f.must(200, "GET /exports/1", "").text("state"))
}
