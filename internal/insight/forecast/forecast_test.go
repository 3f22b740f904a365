package forecast_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/insight/forecast"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

var (
	monday = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	steady = slices.Repeat([]int64{100}, 28)
	office = slices.Repeat([]int64{100, 100, 100, 100, 100, 0, 0}, 4)
)

func after(days float64) time.Time { return monday.Add(time.Duration(days * 24 * float64(time.Hour))) }

// days starts on a Monday.
func days(units ...[]int64) (history []series.Day) {
	for n, used := range slices.Concat(units...) {
		history = append(history, series.Day{Weekday: after(float64(n)).Weekday(), Units: used, Requests: used})
	}
	return history
}

// input has 20 days to go from a Monday, and 650 units left.
func input(past []series.Day) forecast.Input {
	return forecast.Input{
		Now: monday, End: after(20), Zone: time.UTC, Past: past,
		Used: usage.Classes{Included: 350}, Terms: []forecast.Terms{{Quota: 1000}},
	}
}

func TestWhenTheAllowanceRunsOut(t *testing.T) {
	t.Parallel()
	grant := func(from, until float64, units int64) func(*forecast.Input) {
		return func(in *forecast.Input) {
			in.Extras = []forecast.Extra{{From: after(from), Until: after(until), Units: units}}
		}
	}
	plan := func(from float64, quota int64) func(*forecast.Input) {
		return func(in *forecast.Input) { in.Terms = append(in.Terms, forecast.Terms{From: after(from), Quota: quota}) }
	}
	// Times are in days from now, and 0 is never.
	for name, c := range map[string]struct {
		edit             func(*forecast.Input)
		runsOut, refused float64
		overage          int64
	}{
		"steady":                   {func(*forecast.Input) {}, 6.5, 6.5, 0},
		"idle weekends":            {func(in *forecast.Input) { in.Past = days(office) }, 8.5, 8.5, 0},
		"a grant in time":          {grant(3, 40, 200), 8.5, 8.5, 0},
		"a grant too late":         {grant(8, 40, 5000), 6.5, 6.5, 0},
		"a grant that ends unused": {grant(1, 2, 5000), 7.5, 7.5, 0},
		"an upgrade":               {plan(5, 5000), 0, 0, 0},
		"a downgrade":              {plan(2, 100), 2, 2, 0},
		"a ceiling":                {func(in *forecast.Input) { in.Terms[0].Ceiling = 300 }, 6.5, 9.5, 300},
		"no ceiling":               {func(in *forecast.Input) { in.Terms[0].Ceiling = usage.Unlimited }, 6.5, 0, 1350},
		"days that were refused": {func(in *forecast.Input) {
			for i := 21; i < 28; i++ {
				in.Past[i].Units, in.Past[i].Requests, in.Past[i].Refused = 0, 0, 100
			}
		}, 6.5, 6.5, 0},
	} {
		in := input(days(steady))
		c.edit(&in)
		f := forecast.Make(in)
		for got, want := range map[**time.Time]float64{&f.RunsOutAt: c.runsOut, &f.RefusedAt: c.refused} {
			if want == 0 {
				assert.Nil(t, *got, name)
			} else if assert.NotNil(t, *got, name) {
				assert.WithinDuration(t, after(want), **got, time.Minute, name)
			}
		}
		assert.Equal(t, c.overage, f.Overage, name)
		assert.Equal(t, in.End, f.Last().At, name)
	}
}

func TestLittleHistoryIsSaid(t *testing.T) {
	t.Parallel()
	for length, want := range map[int]forecast.Basis{0: forecast.TooLittle, 3: forecast.TooLittle, 4: forecast.Rough, 14: forecast.Rough, 15: forecast.Weekdays} {
		f := forecast.Make(input(days(make([]int64, 30), steady[:length])))
		require.Equal(t, want, f.Basis, length)
		assert.Equal(t, want == forecast.TooLittle, f.RunsOutAt == nil && len(f.Points) == 0, length)
	}
}

func TestShifts(t *testing.T) {
	t.Parallel()
	shift, found := forecast.Jumped(days(steady, []int64{400, 10}))
	assert.True(t, found)
	assert.Equal(t, forecast.Shift{DaysAgo: 1, Units: 400, Usual: 100}, shift)
	shift, found = forecast.Stopped(days(office, []int64{0, 0}))
	assert.True(t, found)
	assert.Equal(t, forecast.Shift{DaysAgo: 3, Usual: 100}, shift)

	for name, history := range map[string][]series.Day{
		"a weekend":       days(office, []int64{0}),
		"a weekly batch":  days(slices.Repeat([]int64{900, 100, 100, 100, 100, 100, 100}, 4), []int64{950}),
		"a new account":   days([]int64{100, 100, 100, 100, 900, 0, 0}),
		"a stop long ago": days(steady, make([]int64, 12)),
		"nothing ever":    days(make([]int64, 57)),
	} {
		_, jumped := forecast.Jumped(history)
		_, stopped := forecast.Stopped(history)
		assert.False(t, jumped || stopped, name)
	}
}
