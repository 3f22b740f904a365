package views

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestPriceKeepsEveryDigit(t *testing.T) {
	t.Parallel()
	for given, want := range map[[2]string]string{
		{"499", "USD"}:                     "$499.00",
		{"0.000400", "EUR"}:                "€0.0004",
		{"1500", "JPY"}:                    "¥1,500",
		{"1234.5", "CHF"}:                  "CHF\u00a01,234.50",
		{"1.5", "KWD"}:                     "KWD\u00a01.500",
		{"99999999999999999999.01", "GBP"}: "£99,999,999,999,999,999,999.01",
	} {
		assert.Equal(t, want, price(given[0], given[1]))
	}
}

func TestPercentNeverRoundsUpToSpent(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "99%", percent(fault.MaxUnits-1, fault.MaxUnits))
	assert.Equal(t, "1,250%", percent(25, 2))
}

func TestChartEndsAtTheTotalAndStaysInItsPlot(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		const dayLength = 24 * time.Hour
		units := rapid.Int64Range(0, fault.MaxUnits)
		midnight := time.Date(2027, 3, 10, 0, 0, 0, 0, time.UTC)
		var s billing.Standing
		s.PeriodStart = midnight.Add(time.Duration(rapid.IntRange(0, 23).Draw(t, "hour")) * time.Hour)
		s.PeriodEnd = s.PeriodStart.AddDate(0, 1, 0)
		now := s.PeriodStart.Add(time.Duration(rapid.Int64Range(0, int64(31*dayLength)-1).Draw(t, "elapsed")))
		s.Units = units.Draw(t, "not rolled up")
		s.Allowance = &billing.Allowance{Quota: units.Draw(t, "quota")}
		s.Allowance.Total = s.Allowance.Quota + units.Draw(t, "granted")
		var days []series.Point
		for start := midnight; start.Before(s.PeriodEnd); start = start.Add(dayLength) {
			point := series.Point{Start: start}
			if !start.After(now) {
				point.Units = units.Draw(t, "units")
			}
			days, s.Units = append(days, point), s.Units+point.Units
		}

		c := newChart(Overview{Standing: s, Days: days}, now)
		require.Equal(t, s.Units, c.days[len(c.days)-1].total)
		require.Greater(t, c.top, max(s.Units, s.Allowance.Total))
		require.LessOrEqual(t, c.top/c.step, int64(6))
		for _, d := range c.days {
			require.True(t, 0 <= d.from && d.from <= d.reached && d.reached <= d.to && d.to <= 1, d)
		}
	})
}
