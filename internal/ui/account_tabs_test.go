package ui

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/usage"
)

func TestAccountForecastIsOnTheChartAndInToday(t *testing.T) {
	t.Parallel()
	s, ctx := newSite(t), t.Context()
	for range 5 {
		s.post("acme", 100, 0, usage.Origin{})
		s.clock.Advance(24 * time.Hour)
	}
	viewer := s.as(access.Viewer)
	assert.Contains(t, viewer.get("/accounts/acme").text(), "There is too little history for a forecast.")
	require.NoError(t, s.Series.RollUp(ctx))

	text := viewer.get("/accounts/acme").text()
	assert.Contains(t, text, "The allowance runs out around Sat 20 Mar")
	assert.Contains(t, text, "This is rough: 4 days of usage")
	assert.Contains(t, viewer.get("/today").text(), "Acme Pro Overage from around Sat 20 Mar 500 of 1,000 units left; resets 10 Apr")
	assert.Contains(t, viewer.get("/today?accounts=mine").text(), "Nobody needs you right now")

	must(s.Grants.Submit(ctx, system, s.account("acme").ID, grants.Input{Reason: "sale", ExtraUnits: 50_000, StartsAt: new(s.clock.Now().Add(time.Hour))}))
	text = viewer.get("/accounts/acme").text()
	assert.Contains(t, text, "The allowance will last.")
	assert.Contains(t, text, "Allowance to come Time of a grant")
	assert.NotContains(t, viewer.get("/today").text(), "Acme")
}

func TestAccountTabsCopeWithManyKeys(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for n := range keysPageSize + 1 {
		key := must(s.Keys.Create(t.Context(), system, s.account("acme").ID, keys.Input{Name: fmt.Sprint("key-", n)}))
		if n < 15 {
			s.post("acme", int64(20-n), 0, usage.Origin{Key: key.ID})
		}
	}
	require.NoError(t, s.Series.RollUp(t.Context()))
	viewer := s.as(access.Viewer)

	assert.NotContains(t, viewer.get("/accounts/acme/keys").text(), "key-0 ")
	assert.Contains(t, viewer.get("/accounts/acme/keys?keys=2").text(), "key-0 ")
	assert.Contains(t, viewer.get("/accounts/acme/usage").text(), "key-9 1 0 11 5% 5 others 5 0 40 20%")
	assert.Equal(t, http.StatusUnprocessableEntity, viewer.get("/accounts/acme/usage?at=soon").Code)
}

func TestAccountIsEditedClosedAndArchived(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	must(s.Accounts.Put(t.Context(), system, "acme", accounts.Input{Observe: new(true), BillingAnchor: new(s.clock.Now().Add(7 * time.Second))}))
	manager, before := s.as(access.Manager), s.account("acme")
	const settings = "/accounts/acme/settings"

	assert.Contains(t, manager.fill(settings, "time_zone", "Berlin").problem("time_zone"), "IANA")
	assert.Contains(t, manager.fill(settings, "name", "Acme Ltd", "manager_id", "1").follow().text(), "managed by Test manager")
	assert.True(t, s.account("acme").Observe, "a manager's form leaves observe alone")
	assert.Equal(t, before.BillingAnchor, s.account("acme").BillingAnchor)

	s.as(access.Admin).fill(settings, "observe", "", "time_zone", "Asia/Tokyo", "billing_anchor", "2027-05-01T00:00").follow()
	assert.False(t, s.account("acme").Observe)
	assert.Equal(t, "2027-04-30T15:00:00Z", s.account("acme").BillingAnchor.UTC().Format(time.RFC3339))

	manager.fill("/accounts/acme/close").follow()
	assert.Equal(t, new(before.Calendar.At(s.clock.Now()).End), s.account("acme").EndsAt)
	manager.submit("/accounts/acme/reopen", nil).follow()
	assert.Nil(t, s.account("acme").EndsAt)
	assert.Contains(t, manager.fill("/accounts/acme/close", "when", "time", "ends_at", "2020-01-01T00:00").problem("ends_at"), "before the account starts")
	assert.Contains(t, manager.fill("/accounts/acme/close", "when", "now").follow().text(), "Its calls are refused.")
	assert.Contains(t, manager.fill("/accounts/acme/archive").follow().text(), "No accounts yet")
}
