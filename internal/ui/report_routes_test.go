package ui

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/usage"
)

var reportArea = area{
	whoMay: func() map[string][]access.Role {
		routes := map[string][]access.Role{
			"/billing/reports":                 staff,
			"/billing/reconciliation":          staff,
			"/billing/reconciliation/latest":   staff,
			"/billing/reconciliation/start":    billers,
			"/billing/exports":                 staff,
			"/billing/exports/:id":             staff,
			"/billing/exports/act":             billers,
			"/billing/exports/statements.csv":  staff,
			"/billing/exports/statements.xlsx": staff,
			"/billing/exports/stripe":          staff,
			"/billing/exports/stripe/customer": billers,
		}
		for _, report := range reports.All() {
			for _, ending := range []string{"", "/part", ".csv", ".xlsx"} {
				routes["/billing/reports/"+report.Describe().Name+ending] = staff
			}
		}
		return routes
	}(),
	fill: func(s *site) { must(s.Exports.SetCustomer(s.t.Context(), system, "acme", "cus_1")) },
}

func TestReportsAndFailedExportsOnThePages(t *testing.T) {
	t.Parallel()
	s := newFullSite(t)
	finance := s.as(access.Billing)
	s.post("acme", 100, 25, usage.Origin{})

	assert.Contains(t, finance.get("/billing/reports/overage").text(), "March 2027 USD 1 25")
	refused := finance.get("/billing/reports/overage?from=2027-03&to=2027-01")
	assert.Equal(t, http.StatusUnprocessableEntity, refused.Code)
	assert.Equal(t, "First month must not be after the last month, 2027-01.", refused.problem("from"))
	assert.Contains(t, finance.get("/billing/reports/overage?search=nobody").text(), "Nothing to report")
	assert.Equal(t, http.StatusUnprocessableEntity, finance.get("/billing/reports/overage.xlsx?plan=none").Code)

	must(s.Store.Pool.Exec(t.Context(), `
		INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, starts_at, created_at)
		SELECT 'n' || n, name, first_plan_id, first_anchor, first_zone, starts_at, created_at FROM accounts, generate_series(1, 100) n WHERE slug = 'acme'`))
	assert.Contains(t, finance.get("/billing/reports/utilisation").text(), "Working it out")
	assert.NoError(t, s.Reports.MakeWanted(t.Context()))
	assert.Contains(t, finance.get("/billing/reports/utilisation/part").Body.String(), `href="/billing/reports/utilisation?cursor=50"`)

	month := must(s.Exports.Status(t.Context(), system, 1)).Month
	must(s.Store.Pool.Exec(t.Context(), "INSERT INTO statement_exports VALUES (1, $1, 'failed', '{cus_old}', 0, $2, now())", month, "Stripe refused it: "+markup))
	assert.Contains(t, finance.get("/billing?month="+month).text(), "1 statement not taken by Stripe")
	assert.Contains(t, finance.get("/billing/exports").text(), "Stripe refused it: "+markup)
	assert.Contains(t, finance.get("/billing/exports/1").text(), "This statement was meant for cus_old")
	marked := finance.submit("/billing/exports/act", url.Values{"action": {"mark"}, "statement_id": {"1"}}).follow()
	assert.Contains(t, marked.text(), "Marked 1 statement as sent.")

	typo := finance.submit("/billing/exports/stripe/customer", url.Values{"account": {"acme inc"}, "customer_id": {"cus_2"}})
	assert.Contains(t, typo.problem("account"), "must be the slug of an account")
}
