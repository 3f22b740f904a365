package accounts_test

import (
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
)

func TestCreateFillsDefaults(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.clock.Advance(750 * time.Millisecond)
	saved := f.put("acme", `{"name":" Acme ","plan":"pro"}`)
	assert.True(t, saved.Created)
	encoded, err := json.Marshal(saved)
	require.NoError(t, err)
	assert.JSONEq(t, `{"id":"1","slug":"acme","name":"Acme","plan":"pro","plan_name":"The pro",
		"billing_anchor":"2027-03-10T12:00:00Z","time_zone":"UTC","manager_id":null,"starts_at":"2027-03-10T12:00:00Z","ends_at":null,
		"suspended":false,"observe":false,"archived":false,"created_at":"2027-03-10T12:00:00.75Z"}`, string(encoded))
	changed, err := change.Since(t.Context(), f.store.Pool, 0)
	require.NoError(t, err)
	assert.Equal(t, []int64{saved.ID}, changed[change.Account])
}

func TestPutKeepsWhatItDoesNotName(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	body := fmt.Sprintf(`{"name":"Acme","plan":"pro","billing_anchor":"2027-01-31T00:00:00.5+01:00","time_zone":"Europe/Berlin",
		"manager_id":"%d","starts_at":"2027-01-31T00:00:00.5+01:00","ends_at":"2028-01-01T00:00:00.1234567+01:00","suspended":true}`, f.user(access.Manager))
	f.asAdmin = true
	want := f.put("acme", body).Account
	f.asAdmin = false
	require.NotNil(t, want.ManagerID)
	require.NotNil(t, want.EndsAt)

	f.clock.Advance(90 * day)
	for _, same := range []string{body, `{}`, `{"name":null,"time_zone":null}`} {
		again := f.put("acme", same)
		assert.False(t, again.Created)
		assert.Equal(t, want, again.Account)
	}
	assert.Equal(t, []string{"account.create"}, f.actions())

	want.Name = "Acme Ltd"
	assert.Equal(t, want, f.put("acme", `{"name":"Acme Ltd"}`).Account)
	want.ManagerID, want.EndsAt, want.Suspended = nil, nil, false
	assert.Equal(t, want, f.put("acme", `{"manager_id": null ,"ends_at":null,"suspended":false}`).Account)
	assertFault(t, f.tryPut("acme", `{"name":"Other","plan":"scale"}`), fault.Conflict, "plan")
	assert.Equal(t, &want, f.get("acme"))
	assert.Equal(t, []string{"account.create", "account.update", "account.update"}, f.actions())
}

func TestPutRefusesBadInput(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	assertFault(t, f.tryPut("A\x00\xff", `{}`), fault.Invalid, "slug", "name", "plan")
	for field, values := range map[string][]string{
		"name":           {" ", `a\u0000`},
		"plan":           {"", "none", `\u0000`},
		"billing_anchor": {"0001-01-01T00:00:00Z", "9999-01-01T00:00:00Z"},
		"time_zone":      {"", "Local", "Europe/Nowhere"},
		"manager_id":     {"", "x", "999", "99999999999999999999", fmt.Sprint(f.user(access.Partner)), fmt.Sprint(f.user(access.Viewer))},
		"starts_at":      {"1999-01-01T00:00:00Z"},
		"ends_at":        {"2200-01-01T00:00:00Z", "2027-03-10T11:59:59Z"},
	} {
		for _, value := range values {
			assertFault(t, f.tryPut("acme", fmt.Sprintf(`{"name":"Acme","plan":"pro","%s":"%s"}`, field, value)), fault.Invalid, field)
		}
	}
	assert.Empty(t, f.actions())
	f.put("acme", `{"name":"Acme","plan":"pro","ends_at":"2027-04-01T00:00:00Z"}`)
	assertFault(t, f.tryPut("acme", `{"starts_at":"2027-04-02T00:00:00Z"}`), fault.Invalid, "starts_at")
}

func TestOnlyAdminsChangeObserve(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	const observing = `{"name":"Acme","plan":"pro","observe":true}`
	assertFault(t, f.tryPut("acme", observing), fault.Forbidden, "observe")
	_, err := f.Put(t.Context(), admin, "acme", f.input(observing))
	require.NoError(t, err)
	assertFault(t, f.tryPut("acme", `{"observe":false}`), fault.Forbidden, "observe")
	assert.True(t, f.put("acme", `{"name":"Acme Ltd","observe":true}`).Observe)
}

func TestConcurrentCreatesMakeOneAccount(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	created := make(chan bool, 8)
	var callers sync.WaitGroup
	for range cap(created) {
		callers.Go(func() {
			saved, err := f.Put(t.Context(), manager, "acme", f.input(onPro))
			assert.NoError(t, err)
			assert.Equal(t, "acme", saved.Slug)
			if saved.Created {
				created <- true
			}
		})
	}
	callers.Wait()
	assert.Len(t, created, 1)
	assert.Equal(t, []string{"account.create"}, f.actions())
}

func TestCalendarChanges(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	ends := func() (ends []time.Time) {
		periods, err := f.Periods(t.Context(), admin, "acme", date(3, 10, 0), date(6, 1, 0))
		require.NoError(t, err)
		for _, p := range periods {
			ends = append(ends, p.End)
		}
		return ends
	}
	f.put("acme", `{"name":"Acme","plan":"pro","billing_anchor":"2027-01-01T00:00:00Z"}`)
	f.put("acme", `{"billing_anchor":"2027-01-10T00:00:00Z"}`)
	assert.Equal(t, []time.Time{date(4, 1, 0), date(5, 10, 0), date(6, 10, 0)}, ends())
	f.put("acme", `{"billing_anchor":"2027-01-01T00:00:00Z"}`)
	assert.Equal(t, []time.Time{date(4, 1, 0), date(5, 1, 0), date(6, 1, 0)}, ends())
	f.put("acme", `{"billing_anchor":"2027-01-20T00:00:00Z"}`)
	assert.Equal(t, []time.Time{date(4, 1, 0), date(4, 20, 0), date(5, 20, 0), date(6, 20, 0)}, ends())

	f.clock.Set(date(4, 5, 0))
	account := f.put("acme", `{"time_zone":"Europe/Berlin"}`)
	assert.Equal(t, date(1, 20, 0), account.BillingAnchor)
	assert.Equal(t, []time.Time{date(4, 1, 0), date(4, 20, 0), date(5, 19, 23), date(6, 19, 23)}, ends())
	assert.EqualValues(t, 1900, account.Calendar.At(f.clock.Now()).Prorate(3100))
}

func TestPeriodsRange(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.put("acme", onPro)
	now := f.clock.Now()
	for _, to := range []time.Time{{}, date(4, 10, 12)} {
		periods, err := f.Periods(t.Context(), admin, "acme", time.Time{}, to)
		require.NoError(t, err)
		assert.Equal(t, []period.Period{{Start: now, End: date(4, 10, 12)}}, periods)
	}
	periods, err := f.Periods(t.Context(), admin, "acme", now, now.AddDate(100, 0, 0))
	require.NoError(t, err)
	assert.Len(t, periods, 1200)
	for _, to := range []time.Time{now, now.AddDate(100, 0, 1)} {
		_, err = f.Periods(t.Context(), admin, "acme", now, to)
		assertFault(t, err, fault.Invalid, "to")
	}
}

func TestDatesLeaveFinalPeriodsAlone(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.asAdmin = true
	f.put("acme", onPro)
	f.clock.Set(date(4, 10, 13))
	f.put("acme", `{"starts_at":"2026-12-01T00:00:00Z"}`)

	f.clock.Set(date(4, 10, 14))
	assertFault(t, f.tryPut("acme", `{"starts_at":"2027-01-01T00:00:00Z"}`), fault.Conflict, "starts_at")
	assertFault(t, f.tryPut("acme", `{"ends_at":"2027-04-10T11:59:59Z"}`), fault.Conflict, "ends_at")
	assert.Nil(t, f.get("acme").EndsAt)
	f.put("acme", `{"ends_at":"2027-04-10T12:00:00Z"}`)
	f.put("acme", `{"ends_at":null}`)
	f.put("acme", `{"ends_at":"2027-04-20T00:00:00Z"}`)

	f.clock.Set(date(5, 11, 0))
	assertFault(t, f.tryPut("acme", `{"ends_at":null}`), fault.Conflict, "ends_at")
	f.put("acme", `{"name":"Former partner"}`)
}

func TestOnlyAnAdminMovesDatesAcrossThePast(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.put("acme", onPro)
	f.clock.Advance(day)
	asManager := func(in accounts.Input) error {
		_, err := accounts.New(f.store).Put(t.Context(), access.Actor{Role: access.Manager}, "acme", in)
		return err
	}
	earlier := f.clock.Now().Add(-time.Hour)
	assertFault(t, asManager(accounts.Input{EndsAt: &earlier}), fault.Forbidden, "ends_at")
	assertFault(t, asManager(accounts.Input{StartsAt: &earlier}), fault.Forbidden, "starts_at")
	assert.NoError(t, asManager(accounts.Input{EndsAt: new(f.clock.Now().Add(-time.Minute))}))
}

func TestReopeningChecksThePlanAgain(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	f.asAdmin = true
	f.put("acme", `{"name":"Acme","plan":"pro","ends_at":"2027-03-11T00:00:00Z"}`)
	f.put("other", `{"name":"Other","plan":"scale","ends_at":"2027-03-11T00:00:00Z"}`)
	f.clock.Advance(day)
	_, err := f.plans.Archive(t.Context(), admin, "pro")
	require.NoError(t, err)
	f.price("scale", &plans.Price{Currency: "EUR"})

	assertFault(t, f.tryPut("other", `{"ends_at":null}`), fault.Conflict, "plan")
	assertFault(t, f.tryPut("acme", `{"ends_at":null}`), fault.Conflict, "plan")
	f.move("acme", "free", "now")
	assert.Nil(t, f.put("acme", `{"ends_at":null}`).EndsAt)
}
