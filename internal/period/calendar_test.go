package period_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/period"
)

func at(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func rule(t require.TestingT, anchor time.Time, zoneName string) period.Rule {
	zone, err := period.LoadZone(zoneName)
	require.NoError(t, err)
	return period.Rule{Anchor: anchor, Zone: zone}
}

// assertBoundaries checks that want are consecutive boundaries of the calendar.
func assertBoundaries(t *testing.T, calendar period.Calendar, want ...string) {
	t.Helper()
	periods := calendar.Between(at(want[0]), at(want[len(want)-1]))
	require.Len(t, periods, len(want)-1)
	for i, p := range periods {
		assert.Equal(t, at(want[i]).UTC(), p.Start)
		assert.Equal(t, at(want[i+1]).UTC(), p.End)
	}
}

func TestBoundaries(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, anchor, zone string
		want               []string
	}{
		{"the 31st is clamped and comes back", "2027-12-31T00:00:00Z", "UTC", []string{
			"2027-12-31T00:00:00Z", "2028-01-31T00:00:00Z", "2028-02-29T00:00:00Z", "2028-03-31T00:00:00Z", "2028-04-30T00:00:00Z"}},
		{"before the anchor", "2027-03-31T00:00:00Z", "UTC", []string{
			"2026-12-31T00:00:00Z", "2027-01-31T00:00:00Z", "2027-02-28T00:00:00Z", "2027-03-31T00:00:00Z"}},
		{"July has 31 days", "2027-01-01T00:00:00Z", "UTC", []string{"2027-07-01T00:00:00Z", "2027-08-01T00:00:00Z"}},
		{"the anchor loses its fraction", "2027-01-05T10:00:00.999Z", "UTC", []string{"2027-01-05T10:00:00Z", "2027-02-05T10:00:00Z"}},
		{"midnight stays midnight", "2027-02-28T23:00:00Z", "Europe/Berlin", []string{
			"2027-03-01T00:00:00+01:00", "2027-04-01T00:00:00+02:00", "2027-05-01T00:00:00+02:00"}},
		{"a gap east of Greenwich", "2027-01-28T02:30:00+01:00", "Europe/Berlin", []string{
			"2027-02-28T02:30:00+01:00", "2027-03-28T03:30:00+02:00", "2027-04-28T02:30:00+02:00"}},
		{"a gap west of Greenwich", "2027-01-14T02:30:00-05:00", "America/New_York", []string{
			"2027-02-14T02:30:00-05:00", "2027-03-14T03:30:00-04:00", "2027-04-14T02:30:00-04:00"}},
		{"an overlap east of Greenwich", "2027-01-31T02:30:00+01:00", "Europe/Berlin", []string{
			"2027-09-30T02:30:00+02:00", "2027-10-31T02:30:00+02:00", "2027-11-30T02:30:00+01:00"}},
		{"an overlap west of Greenwich", "2027-01-07T01:30:00-05:00", "America/New_York", []string{
			"2027-10-07T01:30:00-04:00", "2027-11-07T01:30:00-04:00", "2027-12-07T01:30:00-05:00"}},
		{"an anchor late in an overlap", "2027-10-31T02:30:00+01:00", "Europe/Berlin", []string{
			"2027-09-30T02:30:00+02:00", "2027-10-31T02:30:00+01:00", "2027-11-30T02:30:00+01:00"}},
		{"a day that never was", "2011-10-30T12:00:00-10:00", "Pacific/Apia", []string{
			"2011-11-30T12:00:00-10:00", "2011-12-31T12:00:00+14:00", "2012-01-30T12:00:00+14:00"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			assertBoundaries(t, period.New(rule(t, at(tt.anchor), tt.zone)), tt.want...)
		})
	}
}

func TestBridge(t *testing.T) {
	t.Parallel()
	calendar, now := period.New(rule(t, at("2027-01-01T00:00:00Z"), "UTC")), at("2027-03-10T12:00:00Z")
	for _, tt := range []struct {
		name, anchor, zone, end string
		// of is what 10^12 units are prorated to.
		of int64
	}{
		{"exactly 15 days of 31", "2027-01-16T00:00:00Z", "UTC", "2027-04-16T00:00:00Z", 483_870_967_741},
		{"a second short of 15 days runs on", "2027-01-15T23:59:59Z", "UTC", "2027-05-15T23:59:59Z", 1_499_999_614_197},
		{"39 days of 30", "2027-01-10T00:00:00Z", "UTC", "2027-05-10T00:00:00Z", 1_300_000_000_000},
		{"the same boundaries", "2026-06-01T00:00:00Z", "UTC", "2027-05-01T00:00:00Z", 1_000_000_000_000},
		{"719 hours of 720", "2027-01-01T00:00:00Z", "Europe/Berlin", "2027-04-30T23:00:00Z", 998_611_111_111},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			changed := calendar.With(rule(t, at(tt.anchor), tt.zone), now)
			assertBoundaries(t, changed, "2027-03-01T00:00:00Z", "2027-04-01T00:00:00Z", tt.end)
			bridge := changed.At(at("2027-04-01T00:00:00Z"))
			assert.Equal(t, tt.of, bridge.Prorate(1e12))
			assert.EqualValues(t, 7, changed.At(now).Prorate(7))
			assert.EqualValues(t, 7, changed.At(bridge.End).Prorate(7))
			assert.Equal(t, "UTC", changed.Zone(now).String())
			assert.Equal(t, tt.zone, changed.Zone(bridge.Start).String())
		})
	}
}

func TestSecondChange(t *testing.T) {
	t.Parallel()
	first, twentieth := rule(t, at("2027-01-01T00:00:00Z"), "UTC"), rule(t, at("2027-01-20T00:00:00Z"), "UTC")
	changed := period.New(first).With(rule(t, at("2027-01-10T00:00:00Z"), "UTC"), at("2027-03-10T00:00:00Z"))
	lastMoment := at("2027-03-31T23:59:59.999Z")

	assertBoundaries(t, changed.With(twentieth, lastMoment), "2027-04-01T00:00:00Z", "2027-04-20T00:00:00Z", "2027-05-20T00:00:00Z")
	assert.Empty(t, changed.With(first, lastMoment).Changes(), "changing back cancels")
	assertBoundaries(t, changed.With(twentieth, at("2027-04-01T00:00:00Z")), "2027-04-01T00:00:00Z", "2027-05-10T00:00:00Z", "2027-06-20T00:00:00Z")
	assertBoundaries(t, changed, "2027-04-01T00:00:00Z", "2027-05-10T00:00:00Z", "2027-06-10T00:00:00Z")
}

func TestLoadZone(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"", "Local", "localtime", "right/UTC", "Europe//Berlin", "Mars/Olympus", "Europe", "+02:00", "UTC\x00"} {
		_, err := period.LoadZone(name)
		assert.Error(t, err, "%q", name)
	}
	for _, name := range []string{"UTC", "Etc/GMT+5", "America/Port-au-Prince", "America/Argentina/Buenos_Aires"} {
		first := rule(t, time.Time{}, name).Zone
		assert.Same(t, first, rule(t, time.Time{}, name).Zone)
	}
}
