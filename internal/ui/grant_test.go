package ui

import (
	"maps"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
)

const grantsPath = "/accounts/acme/grants"

func (s *site) grants() []grants.Status {
	return must(s.Grants.List(s.t.Context(), system, s.account("acme").ID, 0, 100))
}

func TestGrantIsSaidBackAndCanBeRevoked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)
	page := s.as(access.Admin).fill(grantsPath,
		"burst_tokens", "1,500", "refill_per_second", "2.5", "extra_units", "1 000 000", "price", "1,250.00",
		"ends_at", "2027-03-12T18:00", "reason", " launch ").follow()

	assert.Contains(t, page.text(), "Acme gets bursts of up to 1,500 units (refilling at 2.5 a second) above the short rate limits, "+
		"and 1,000,000 extra units, from now until 12 Mar 2027, 18:00 (Berlin).")
	assert.Contains(t, page.text(), "The price is $1,250.00. 0 burst units used")
	assert.Contains(t, page.text(), "0 of 1,000,000 extra units used · served 0 calls · “launch” · by Test admin")
	assert.Equal(t, time.Date(2027, 3, 12, 17, 0, 0, 0, time.UTC), *s.grants()[0].EndsAt)

	assert.Contains(t, manager.get("/grants/1/revoke").text(), "Acme will no longer have bursts of up to 1,500 units")
	assert.Contains(t, manager.fill("/grants/1/revoke").follow().text(), "Units left 1,000 of 1,000")
	assert.Equal(t, grants.Revoked, s.grants()[0].State)
}

func TestGrantFormKeepsWhatWasTypedAndPutsErrorsByTheirFields(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)

	unreadable := admin.fill(grantsPath, "burst_tokens", "1.500", "refill_per_second", "5", "lifts", "all", "ends_at", "2027-03-28T02:30")
	assert.Equal(t, http.StatusUnprocessableEntity, unreadable.Code)
	assert.Contains(t, unreadable.problem("burst_tokens"), "Burst size is ambiguous")
	assert.Contains(t, unreadable.problem("ends_at"), "the clocks go forward")
	assert.Equal(t, "1.500", unreadable.form(grantsPath).Get("burst_tokens"))

	refused := admin.submit(grantsPath, unreadable.form(grantsPath, "burst_tokens", "1500", "ends_at", ""))
	assert.Equal(t, "Reason is required.", refused.problem("reason"))
	assert.Contains(t, refused.problem("ends_at"), "End is required for a bucket that refills")
	assert.Empty(t, s.grants())

	admin.submit(grantsPath, refused.form(grantsPath, "reason", "launch", "ends_at", "2027-03-28T03:30")).follow()
	require.Len(t, s.grants(), 1)
	assert.Equal(t, grants.LiftsAll, s.grants()[0].Lifts)
}

func TestDoubleSubmitGrantsOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)
	values := manager.get(grantsPath).form(grantsPath, "extra_units", "100", "reason", "top-up")
	var clicks sync.WaitGroup
	for range 4 {
		click := s.signedOut()
		click.cookies = maps.Clone(manager.cookies)
		clicks.Go(func() { assert.Equal(t, "/accounts/acme", click.submit(grantsPath, values).location()) })
	}
	clicks.Wait()
	assert.Len(t, s.grants(), 1)

	values.Set("extra_units", "200")
	manager.submit(grantsPath, values).follow()
	assert.Len(t, s.grants(), 2, "going back and changing the form is another grant")
	manager.fill(grantsPath, "extra_units", "100", "reason", "top-up").follow()
	assert.Len(t, s.grants(), 3, "so is typing the same into a new form")
}

func TestATierEditedUnderTheFormIsAskedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)
	values := manager.get(grantsPath).form(grantsPath, "tier", "top-up")
	_, _, err := s.Grants.PutTier(t.Context(), system, "top-up", grants.TierInput{Name: "Top-up", ExtraUnits: 5, Price: new("900.00"), Currency: "USD"})
	require.NoError(t, err)

	noReason := manager.submit(grantsPath, values)
	asked := manager.submit(grantsPath, noReason.form(grantsPath, "tier", "top-up", "reason", "r"))
	assert.Contains(t, asked.text(), "This tier was changed after you opened the form.")
	assert.Contains(t, asked.text(), "$900.00 is billed once")
	assert.Empty(t, s.grants())
	assert.Contains(t, manager.submit(grantsPath, asked.form(grantsPath, "tier", "top-up")).follow().text(), "The price is $900.00.")
	assert.Len(t, s.grants(), 1)
}

func TestGrantFormRefusesAStartInThePast(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)
	start := func(at string) reply {
		return manager.fill(grantsPath, "extra_units", "1", "reason", "r", "starts_at", at)
	}
	assert.Contains(t, start("2027-03-10T12:54").problem("starts_at"), "Start is in the past")
	assert.Empty(t, s.grants())
	start("2027-03-10T12:55").follow()
	assert.Len(t, s.grants(), 1)
}

func TestALiveGrantIsNotBuriedByPastOnes(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	acme := s.account("acme")
	must(s.Grants.Submit(ctx, system, acme.ID, grants.Input{Reason: "standing", ExtraUnits: 1}))
	for range grantsPageSize + 1 {
		must(s.Grants.Revoke(ctx, system, must(s.Grants.Submit(ctx, system, acme.ID, grants.Input{Reason: "old", ExtraUnits: 1})).Grant.ID))
	}
	page := s.as(access.Viewer).get("/accounts/acme")
	assert.Contains(t, page.text(), "“standing”")
	assert.Equal(t, "Next", textOf(find(page.document(), "href", "/accounts/acme?grants=3#grants")))
}

func TestPreviewSaysWhatAGrantAllows(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	manager := s.as(access.Manager)
	preview := func(pairs ...string) string {
		return manager.submit(grantsPath+"/preview", manager.get(grantsPath).form(grantsPath, pairs...)).text()
	}
	assert.Equal(t, "Acme can burst to 600 units at once from Saturday 27 Mar 2027, 18:00 (Berlin) until Sunday 28 Mar 2027, 19:00 (Berlin), "+
		"then returns to 100 units per 10 seconds. The 500 burst units refill at 5 a second. It also gets 100,000 extra units on top of the quota. "+
		"It takes 100,000 units of your budget, and leaves 900,000.",
		preview("tier", "launch-day", "starts_at", "2027-03-27T18:00", "extra_units", "hidden, so ignored"))
	assert.Contains(t, preview("burst_tokens", "5"), "This will wait for an admin, because it is a custom burst.")
	assert.Contains(t, preview("extra_units", "many"), "Extra units must be a whole number")

	values := manager.get(grantsPath).form(grantsPath, "tier", "top-up", "reason", "r")
	values.Set("preview", "on")
	assert.Contains(t, manager.submit(grantsPath, values).text(), "Acme gets 50,000 extra units on top of the quota from now until Friday 9 Apr")
	assert.Empty(t, s.grants())
}

func TestTierFormSavesWhatItShowsAndNeverOverwritesUnseen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	admin := s.as(access.Admin)
	want := must(s.Grants.Tier(t.Context(), system, "quick-boost"))
	values := admin.get("/tiers/quick-boost").form("/tiers/quick-boost")
	admin.submit("/tiers/quick-boost", values).follow()
	*want.Revision++
	assert.Equal(t, want, must(s.Grants.Tier(t.Context(), system, "quick-boost")))
	assert.Contains(t, admin.submit("/tiers/quick-boost", values).text(), "Somebody changed this tier")
	assert.Equal(t, "Slug belongs to another tier.", admin.fill("/tiers/-/new", "name", "Launch day", "extra_units", "1").problem("slug"))
	assert.Contains(t, admin.fill("/tiers/-/new", "name", "Long", "extra_units", "1", "duration_seconds", "9223372036854775807").problem("duration_seconds"), "3660 days")
}
