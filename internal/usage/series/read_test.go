package series

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/usage"
)

func TestDaysAndHoursFollowTheAccountsClocks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	account := f.account(t, "acme", "Asia/Kathmandu", at("2027-03-01T00:00:00+05:45"))
	f.rollUp(t,
		allowed(account, at("2027-03-08T23:59:00+05:45"), 1), allowed(account, at("2027-03-09T00:00:00+05:45"), 2),
		allowed(account, at("2027-03-09T00:59:00+05:45"), 4), allowed(account, at("2027-03-09T01:00:00+05:45"), 8))

	days, err := f.Days(f.ctx, admin, account, Range{})
	require.NoError(t, err)
	assert.Len(t, days, 31)
	assert.Equal(t, map[string]int64{"2027-03-08T00:00:00+05:45": 1, "2027-03-09T00:00:00+05:45": 14}, busy(days))

	hours, err := f.Hours(f.ctx, admin, account, Range{From: at("2027-03-08T23:20:00+05:45"), To: at("2027-03-09T00:10:00+05:45")})
	require.NoError(t, err)
	assert.Len(t, hours, 2)
	assert.Equal(t, map[string]int64{"2027-03-08T23:00:00+05:45": 1, "2027-03-09T00:00:00+05:45": 6}, busy(hours))
}

func TestClockChanges(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	berlin := f.account(t, "berlin", "Europe/Berlin", at("2027-03-01T00:00:00+01:00"))
	havana := f.account(t, "havana", "America/Havana", at("2027-03-01T00:00:00-05:00"))
	f.rollUp(t, allowed(berlin, at("2027-10-31T02:30:00+02:00"), 1), allowed(berlin, at("2027-10-31T02:30:00+01:00"), 2),
		allowed(havana, at("2027-03-14T09:00:00-04:00"), 4))

	hours, err := f.Hours(f.ctx, admin, berlin, Range{From: at("2027-10-31T00:00:00+02:00"), To: at("2027-11-01T00:00:00+01:00")})
	require.NoError(t, err)
	assert.Len(t, hours, 25)
	assert.Equal(t, map[string]int64{"2027-10-31T02:00:00+02:00": 1, "2027-10-31T02:00:00+01:00": 2}, busy(hours))

	days, err := f.Days(f.ctx, admin, havana, Range{})
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"2027-03-14T01:00:00-04:00": 4}, busy(days), "this day has no midnight")
}

func TestADayThatTwoPeriodsShare(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	boundary := at("2027-03-05T10:07:00Z")
	account := f.account(t, "acme", "UTC", boundary)
	f.rollUp(t, allowed(account, boundary.Add(-time.Minute), 1), allowed(account, boundary, 2))
	for units, r := range map[int64]Range{1: {At: boundary.Add(-time.Second)}, 2: {At: boundary}, 3: {From: boundary, To: boundary.Add(time.Hour)}} {
		days, err := f.Days(f.ctx, admin, account, r)
		require.NoError(t, err)
		assert.Equal(t, map[string]int64{"2027-03-05T00:00:00Z": units}, busy(days))
	}
}

func TestBreakdownNamesItsPartsLargestFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	now := f.clock.Now()
	account := f.account(t, "acme", "UTC", now)
	key, err := keys.New(f.db).Create(f.ctx, admin, account.ID, keys.Input{Name: "prod"})
	require.NoError(t, err)
	endpoint, err := endpoints.New(f.db).Add(f.ctx, admin, endpoints.Input{Method: "GET", Path: "/reports/{id}"})
	require.NoError(t, err)
	named, cancelled := allowed(account, now, 20), allowed(account, now, 9)
	named.Key, named.Endpoint, cancelled.Key, cancelled.Endpoint = key.ID, endpoint.ID, 99, 99
	f.rollUp(t, allowed(account, now, 1), named, cancelled)
	cancelled.Negate()
	f.rollUp(t, cancelled)

	breakdown, err := f.Breakdown(f.ctx, admin, account, Range{})
	require.NoError(t, err)
	call := func(units int64) Figures {
		return Figures{Requests: 1, Units: units, Classes: usage.Classes{Included: units}}
	}
	assert.Equal(t, []Part{{key.ID, "prod", call(20)}, {0, "recorded usage", call(1)}}, breakdown.Keys)
	assert.Equal(t, []Part{{endpoint.ID, "GET /reports/{id}", call(20)}, {0, "other", call(1)}}, breakdown.Endpoints)
}

func TestRecentRefusals(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	now := f.clock.Now()
	acme, calm, other := f.account(t, "acme", "UTC", now), f.account(t, "calm", "UTC", now), f.account(t, "other", "UTC", now)
	f.rollUp(t,
		limited(acme, now, usage.Refused, "burst", 3), limited(acme, now.Add(-time.Hour), usage.Refused, "burst", 4),
		limited(acme, now.Add(-61*time.Minute), usage.Refused, "burst", 100), limited(acme, now, usage.Shadowed, "trial", 9),
		allowed(calm, now, 1), limited(other, now, usage.Refused, "burst", 1))
	recent, err := f.RecentRefusals(f.ctx, admin, []int64{acme.ID, calm.ID})
	require.NoError(t, err)
	assert.Equal(t, map[int64][]Refusal{acme.ID: {
		{Reason: client.RateLimited, Limit: "burst", Refused: 7}, {Reason: client.RateLimited, Limit: "trial", Shadowed: 9},
	}}, recent)
}

func TestOnlyThoseWhoMayReadAnAccountSeeItsSeries(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	own, other := f.account(t, "own", "UTC", f.clock.Now()), f.account(t, "other", "UTC", f.clock.Now())
	partner := access.Actor{Role: access.Partner, Accounts: map[int64]access.Membership{own.ID: access.Reader}}
	_, err := f.Days(f.ctx, partner, own, Range{})
	require.NoError(t, err)
	for code, actor := range map[fault.Code]access.Actor{fault.NotFound: partner, fault.Forbidden: {Role: access.Service}, fault.Unauthenticated: {}} {
		_, days := f.Days(f.ctx, actor, other, Range{})
		_, hours := f.Hours(f.ctx, actor, other, Range{})
		_, breakdown := f.Breakdown(f.ctx, actor, other, Range{})
		_, recent := f.RecentRefusals(f.ctx, actor, []int64{own.ID, other.ID})
		for _, err := range []error{days, hours, breakdown, recent} {
			assert.True(t, fault.Is(err, code), "%v", err)
		}
	}
}

func TestBadRangesNameTheirField(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	now := f.clock.Now()
	account, far := f.account(t, "acme", "UTC", now), now.AddDate(7000, 0, 0)
	for message, r := range map[string]Range{
		"at must be in the years":    {At: far},
		"at can't be given together": {At: now, From: now, To: now.Add(time.Hour)},
		"from is required":           {To: now},
		"to is required":             {From: now},
		"to must be after from":      {From: now, To: now},
		"to must be at most 62 days": {From: now, To: far},
		"from must be in the years":  {From: far, To: far.Add(time.Hour)},
	} {
		_, err := f.Hours(f.ctx, admin, account, r)
		assert.True(t, fault.Is(err, fault.Invalid))
		assert.ErrorContains(t, err, message)
	}
}
