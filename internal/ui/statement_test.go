package ui

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/usage"
)

func TestStatementsInTheConsoleAndThePortal(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addAccount("acorn", "Acorn Labs")
	s.post("acme", 1000, 250, usage.Origin{})
	s.clock.Set(s.clock.Now().AddDate(0, 1, 1))
	s.freeze()
	clerk, partner := s.as(access.Billing), s.as(access.Partner, "acme", "acorn")

	assert.Contains(t, clerk.get("/billing").text(), "All are frozen")
	assert.Contains(t, clerk.get("/billing").text(), "USD 2 $998.00 $0.00 $2.50 $0.00 $1,000.50")
	assert.Contains(t, clerk.get("/billing/statements?account=AC").text(), "Which account?")
	assert.Contains(t, clerk.get("/billing/statements?account=nobody").text(), "No such account")
	byName := clerk.get("/billing/statements?account=+labs").text()
	assert.Contains(t, byName, "S-000002")
	assert.NotContains(t, byName, "S-000001")

	const form = "/accounts/acme/adjustments"
	assert.Equal(t, "Amount must have at most 2 decimals in USD.", clerk.fill(form, "amount", "0.505", "reason", "Outage").problem("amount"))
	assert.Equal(t, "Reason is required.", clerk.fill(form, "amount", "1").problem("reason"))
	credit := clerk.get(form+"?at=2027-03-10T12:00:00Z").form(form, "amount", ".50", "reason", "Outage")
	assert.Contains(t, clerk.submit(form, credit).follow().text(), "Credit added: −$0.50 goes on the next statement of Acme.")
	assert.Contains(t, clerk.submit(form, credit).follow().text(), "counted once")

	assert.Contains(t, clerk.get("/billing/statements/1").text(), "Test billing")
	theirs := partner.get("/portal/acme/statements/1").text()
	assert.Contains(t, theirs, "Pro: overage, units 1 to 250 250 units $0.01 $2.50 Total $501.50")
	assert.Contains(t, theirs, "Credit: Outage")
	assert.NotContains(t, theirs, "Test billing")
	assert.Equal(t, http.StatusNotFound, partner.get("/portal/acorn/statements/1").Code)

	for _, path := range []string{
		"/billing?month=", "/billing?after=", "/billing/statements?month=", "/billing/statements?account=", "/billing/statements?currency=",
		"/billing/statements?after=", "/billing/statements/1?line=", "/billing/statements/", "/billing/adjustments?after=", form + "?at=",
	} {
		for _, odd := range []string{"\x00", "\xff", "-1", "3", "99999999999999999999", "0000-01", "00000101T000000_1"} {
			assert.Less(t, clerk.get(path+url.QueryEscape(odd)).Code, http.StatusInternalServerError, "%s%q", path, odd)
		}
	}
}
