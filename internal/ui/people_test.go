package ui

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
)

func TestInvitingAPartnerAgainAddsAnAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addAccount("other", "Other")
	partner, manager := s.as(access.Partner, "acme"), s.as(access.Manager)
	assert.Contains(t, manager.fill("/people/new?account=none", "name", "New", "email", "new@example.com").problem("account"), "not the slug")
	assert.Equal(t, http.StatusNotFound, partner.get("/portal/other").Code)
	manager.fill("/people/new?account=other", "email", "PartnerAcme@example.com").follow()
	assert.Equal(t, http.StatusOK, partner.get("/portal/other").Code)
	manager.submit("/people/1/memberships/remove", url.Values{"account": {"other"}}).follow()
	assert.Equal(t, http.StatusNotFound, partner.get("/portal/other").Code)
}

func TestSearchKeepsAWholeKeyOutOfAddresses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	viewer, key := s.as(access.Viewer), must(s.Keys.Create(t.Context(), system, s.account("acme").ID, keys.Input{Name: "prod"}))
	find := func(term string) reply { return viewer.submit("/search", url.Values{"term": {term}}) }
	assert.Contains(t, find(" CM ").follow().text(), "acme · Pro")
	assert.Contains(t, find("VIEWER@").follow().text(), "viewer@example.com")
	assert.Contains(t, find(key.Prefix[:6]).follow().text(), "prod, of Acme")
	assert.Contains(t, find("%").follow().text(), "Nothing found")
	assert.Equal(t, http.StatusUnprocessableEntity, find("a\x00").follow().Code)
	for _, pasted := range []string{*key.Secret, *key.Secret + "x"} {
		found := find(pasted)
		assert.Empty(t, found.location())
		assert.Contains(t, found.text(), "prod, of Acme")
		assert.NotContains(t, found.Body.String(), *key.Secret)
	}
}

func TestAuditLogFiltersPagesAndExports(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	admin.fill("/people/1/edit", "name", "=1+1").follow()
	s.clock.Advance(24 * time.Hour)
	for n := range int64(pageSize + 1) {
		must(s.Plans.Put(t.Context(), system, "pro", plans.Input{Name: "Pro", Limits: []plans.Limit{{Name: "burst", Limit: 1000 + n, WindowSeconds: 10}}}))
	}
	first := admin.get("/audit?action=plan.update")
	assert.Contains(t, first.text(), "limits › burst › limit was 1,049 → now 1,050")
	assert.NotContains(t, first.text(), "was 100 ")
	assert.Contains(t, first.Body.String(), "after=6")
	assert.Contains(t, admin.get("/audit?action=plan.update&after=6").text(), "was 100 → now 1,000")
	for query, entries := range map[string]int{"to=2027-03-10": 4, "account=acme": 1, "user_id=1": 1, "from=2027-03-12": 0} {
		assert.Len(t, readRecords(admin.get("/audit.csv?"+query)), 1+entries, query)
	}
	assert.Equal(t, "'=1+1", readRecords(admin.get("/audit.csv?user_id=1"))[1][3])
	assert.Contains(t, admin.get("/audit?from=soon").problem("from"), "must be a date")
}

func readRecords(r reply) [][]string { return must(csv.NewReader(r.Body).ReadAll()) }
