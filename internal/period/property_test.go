package period_test

import (
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/period"
)

const day = 24 * time.Hour

var zoneNames = []string{
	"UTC", "Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Asia/Kathmandu",
	"Australia/Lord_Howe", "Pacific/Apia", "Pacific/Kiritimati", "Pacific/Pago_Pago", "Africa/Casablanca", "Antarctica/Troll",
}

// drawRule favours the small hours, when clocks change, and the ends of months.
func drawRule(t *rapid.T) period.Rule {
	r := rule(t, time.Time{}, rapid.SampledFrom(zoneNames).Draw(t, "zone"))
	r.Anchor = time.Date(
		rapid.IntRange(2005, 2040).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")),
		31-rapid.IntRange(0, 30).Draw(t, "day"), 0, rapid.IntRange(0, 47).Draw(t, "half hours")*30, 0,
		rapid.IntRange(0, 2e9).Draw(t, "nanoseconds"), r.Zone)
	return r
}

func TestPeriodsTileTime(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		calendar := period.New(drawRule(t))
		from := time.Date(rapid.IntRange(2005, 2035).Draw(t, "from"), 1, 1, 0, 0, 0, 0, time.UTC)
		first, now := calendar.Latest().Rule, from
		for range rapid.IntRange(0, 12).Draw(t, "changes") {
			now = now.Add(time.Duration(rapid.Int64Range(0, 200*24).Draw(t, "hours later")) * time.Hour)
			if rapid.Bool().Draw(t, "on a boundary") {
				now = calendar.At(now).End
			}
			begun := calendar.Between(from, now.Add(1))
			calendar = calendar.With(drawRule(t), now)
			require.Equal(t, begun, calendar.Between(from, now.Add(1)), "a change alters no period that has begun")
		}

		periods := calendar.Between(from, from.AddDate(8, 0, 0))
		require.True(t, periods[0].Contains(from))
		require.Equal(t, periods, period.New(first, calendar.Changes()...).Between(from, from.AddDate(8, 0, 0)))
		units := rapid.Int64Range(0, 1e12).Draw(t, "units")
		for i, p := range periods {
			if i > 0 {
				require.Equal(t, periods[i-1].End, p.Start)
			}
			require.Zero(t, p.End.Nanosecond())
			require.Equal(t, p, calendar.At(p.Start))
			require.Equal(t, p, calendar.At(p.End.Add(-1)))

			seconds, month := p.Share()
			require.GreaterOrEqual(t, p.End.Sub(p.Start), 15*day)
			require.Less(t, p.End.Sub(p.Start), 47*day)
			require.InDelta(t, 29.5, float64(month)/day.Seconds(), 2.5)
			exact := new(big.Int).Mul(big.NewInt(units), big.NewInt(seconds))
			require.Equal(t, exact.Div(exact, big.NewInt(month)).Int64(), p.Prorate(units))
		}
	})
}

func TestBoundariesKeepTheAnchorsDayAndTime(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		r := drawRule(t)
		anchor := r.Anchor.Truncate(time.Second)
		periods := period.New(r).Between(anchor.AddDate(-4, 0, 0), anchor.AddDate(4, 0, 0))
		require.InDelta(t, 96, len(periods), 2)
		for _, p := range periods {
			_, offsetBefore := p.Start.Add(-day).In(r.Zone).Zone()
			keeps := func(start time.Time) bool {
				lastOfMonth := time.Date(start.Year(), start.Month(), start.Day()+1, 0, 0, 0, 0, time.UTC).Day() == 1
				return start.Format(time.TimeOnly) == anchor.Format(time.TimeOnly) &&
					(start.Day() == anchor.Day() || start.Day() < anchor.Day() && lastOfMonth)
			}
			// In a gap, it is clocks that had not changed that would show it.
			require.True(t, keeps(p.Start.In(r.Zone)) || keeps(p.Start.In(time.FixedZone("", offsetBefore))), "%s from %s", p.Start, anchor)
		}
	})
}
