package ui

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

func TestAccountsListSaysHowEachStands(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	for _, name := range []string{"Low", "Over", "Fast", "Gift", "Off", "Out"} {
		s.addAccount(strings.ToLower(name), name)
	}
	must(s.Plans.Put(ctx, system, "hard", plans.Input{Name: "Hard", Quota: &plans.Quota{Units: 10}}))
	must(s.Accounts.ChangePlan(ctx, system, "out", accounts.PlanChangeInput{Plan: "hard", Effective: "now"}))
	s.post("acme", 799, 0, usage.Origin{})
	s.post("low", 999, 0, usage.Origin{})
	s.post("over", 1000, 250, usage.Origin{})
	s.post("out", 10, 0, usage.Origin{})
	s.post("fast", 0, 0, usage.Origin{Outcome: usage.Refused, Reason: client.RateLimited, Limit: "burst"})
	s.post("gift", 1000, 700, usage.Origin{})
	must(s.Grants.Submit(ctx, system, s.account("gift").ID, grants.Input{Reason: "launch", ExtraUnits: 500}))
	must(s.Accounts.Put(ctx, system, "off", accounts.Input{Suspended: new(true)}))
	require.NoError(t, s.Series.RollUp(ctx))

	viewer := s.as(access.Viewer)
	text := viewer.get("/accounts").text()
	for _, row := range []string{
		"Acme Pro Within limits 799 1,000 79% 31 days", "Low Pro Within limits 999 1,000 99%", "Over Pro In overage 1,250 1,000 125%",
		"Fast Pro Throttled now 0", "Gift Pro On a grant 1,700 1,500 66%", "Off Pro Suspended", "Out Hard Out of units 10 10 100%",
	} {
		assert.Contains(t, text, row)
	}
	assert.Contains(t, viewer.get("/accounts/over").text(), "Overage so far $2.50 for 250 units")
	assert.Contains(t, viewer.get("/accounts/fast").text(), "Over a rate limit rate_limited 1 1")
	assert.Contains(t, viewer.get("/billing/periods").text(), "Over Pro 10 Mar to 10 Apr 2027 Berlin · open 1,000 0 250 $499.00 $0.00 $2.50 $501.50")
}

func TestBadgesAgreeWithToday(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addAccount("fast", "Fast")
	// Acme has used only half of its units, but at a pace that they will not last.
	for range 5 {
		s.post("acme", 100, 0, usage.Origin{})
		s.clock.Advance(24 * time.Hour)
	}
	s.post("fast", 0, 0, usage.Origin{Outcome: usage.Refused, Reason: client.RateLimited, Limit: "burst"})
	require.NoError(t, s.Series.RollUp(t.Context()))
	viewer := s.as(access.Viewer)
	expect := func(label string, want bool, slug string) {
		t.Helper()
		require.NoError(t, s.Insight.Review(t.Context()))
		for _, path := range []string{"/today", "/accounts", "/accounts/" + slug, "/accounts/" + slug + "/keys"} {
			assert.Equal(t, want, strings.Contains(viewer.get(path).text(), label), "%s on %s", label, path)
		}
	}
	expect("Will run out", true, "acme")
	expect("Throttled now", true, "fast")
	s.clock.Advance(20 * time.Minute)
	expect("Throttled now", false, "fast")
}

func TestAccountsListSearchesAndPagesInAFixedNumberOfQueries(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	viewer := s.as(access.Viewer)
	queries := func() int64 {
		before := s.Store.Pool.Stat().AcquireCount()
		require.Equal(t, http.StatusOK, viewer.get("/accounts").Code)
		return s.Store.Pool.Stat().AcquireCount() - before
	}
	few := queries()
	for i := range pageSize + 1 {
		s.addAccount(fmt.Sprintf("shop-%02d", i), fmt.Sprintf("Shop %02d", i))
	}
	assert.Equal(t, few, queries())

	first := viewer.get("/accounts?q=+SHOP")
	assert.NotContains(t, first.text(), "Acme")
	assert.NotContains(t, first.text(), "Shop 50")
	const next = "/accounts?after=shop-49&q=+SHOP"
	assert.Equal(t, "Next", textOf(find(first.document(), "href", next)))
	assert.Contains(t, viewer.get(next).text(), "Resets in Shop 50")
	assert.Contains(t, viewer.get("/accounts?q=nobody").text(), "No account matches")
}

func TestChartEndsAtTheLedgersTotalBeforeAnyRollup(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.post("acme", 100, 0, usage.Origin{})
	require.NoError(t, s.Series.RollUp(t.Context()))
	s.clock.Advance(48 * time.Hour)
	s.post("acme", 40, 0, usage.Origin{})

	text := s.as(access.Viewer).get("/accounts/acme").text()
	assert.Contains(t, text, "Units used 140 in 2 calls Units left 860 of 1,000 Resets in 29 days 10 Apr 2027, 13:00 (Berlin)")
	assert.Contains(t, text, "12 Mar: 40 units, 140 so far")
	assert.Contains(t, text, "Refused 12 Mar 40 140 0 11 Mar 0 100 0 10 Mar 100 100 0")
}

func TestPartnerSeesOnlyTheirOwnAccountsAndNoStaffNotes(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	s.addAccount("second", "Second")
	s.addAccount("rival", "Rival")
	pro := must(s.Plans.Get(ctx, system, "pro"))
	in := pro.Input()
	in.Limits = append(in.Limits, plans.Limit{Name: "stricter", Limit: 5, WindowSeconds: 1, Shadow: true})
	must(s.Plans.Put(ctx, system, "pro", in))
	key := must(s.Keys.Create(ctx, system, s.account("acme").ID, keys.Input{Name: "production"}))
	s.as(access.Manager).fill("/accounts/acme/grants", "extra_units", "500", "starts_at", "2027-03-20T09:00", "reason", "may churn").follow()

	single := s.as(access.Partner, "acme")
	text := single.get("/portal").follow().text() + single.get("/portal/acme/limits").text() + single.get("/portal/acme/keys").text()
	for _, shown := range []string{"100 units per 10 seconds", "Coming 500 extra units. From 20 Mar 2027, 09:00 (Berlin)", "production " + key.Prefix + "…"} {
		assert.Contains(t, text, shown)
	}
	for _, hidden := range []string{"may churn", "Test manager", "stricter", *key.Secret} {
		assert.NotContains(t, text, hidden)
	}

	other, missing := single.get("/portal/rival"), single.get("/portal/nobody")
	assert.Equal(t, http.StatusNotFound, other.Code)
	assert.Equal(t, missing.text(), strings.ReplaceAll(other.text(), "rival", "nobody"))

	both := s.as(access.Partner, "acme", "second").get("/portal").text()
	assert.Contains(t, both, "Second")
	assert.NotContains(t, both, "Rival")
}

func TestNewAccount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)

	taken := manager.fill("/accounts/-/new", "name", "ACME", "plan", "pro")
	assert.Equal(t, "Slug “acme” belongs to another account.", taken.problem("slug"))
	assert.Equal(t, "Acme", s.account("acme").Name)

	wrong := manager.fill("/accounts/-/new", "name", "Café Zürich, Inc.", "time_zone", "Zurich", "billing_anchor", "2027-03-01T00:00")
	assert.Equal(t, "Plan is required.", wrong.problem("plan"))
	assert.Contains(t, wrong.problem("time_zone"), "IANA")

	page := manager.submit("/accounts/-/new", wrong.form("/accounts/-/new", "plan", "pro", "time_zone", " Europe/Zurich ")).follow()
	assert.Contains(t, page.text(), "cafe-zurich-inc · managed by Test manager")
	assert.Contains(t, page.text(), "1 Apr 2027, 00:00 (Zurich)")
	assert.Contains(t, page.text(), "Created Café")
	assert.NotContains(t, manager.get("/accounts").text(), "Created Café", "a notice is shown once")

	assert.Contains(t, manager.fill("/accounts/-/new", "name", "New", "plan", "pro").follow().text(), "Pro plan · new")
}

func TestChangePlanSuspendAndResume(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	must(s.Plans.Put(t.Context(), system, "free", plans.Input{Name: "Free"}))
	manager := s.as(access.Manager)
	const path = "/accounts/acme/plan"

	assert.Contains(t, manager.fill(path, "plan", "free", "effective", "2027-03-20T09:00").problem("effective"), "must be empty")
	assert.Equal(t, "Time is required.", manager.fill(path, "plan", "free", "when", "time").problem("effective"))
	page := manager.fill(path, "plan", "free", "when", "time", "effective", "2027-03-20T09:00").follow()
	assert.Contains(t, page.text(), "Acme moves to Free on 20 Mar 2027, 09:00 (Berlin).")
	cancelled := manager.submit(path+"/1/cancel", page.form(path+"/1/cancel")).follow()
	assert.NotContains(t, cancelled.text(), "To Free on")
	assert.Len(t, s.account("acme").Stints, 1)

	assert.Contains(t, manager.fill(path, "plan", "free").follow().text(), "Units left Unlimited")
	assert.Contains(t, manager.fill("/accounts/acme/suspend").follow().text(), "Every call is refused")
	manager.fill("/accounts/acme/resume").follow()
	assert.False(t, s.account("acme").Suspended)
}
