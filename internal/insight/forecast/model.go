// Package forecast says what an account will use, and when its allowance will
// run out. It reads no clock and no store.
//
// Demand on a day is a level times that weekday's factor, times any growth that
// has held throughout. Factors and growth come from all the history, and the
// level from its last days, so a lasting change shows within a week while one
// odd day moves it little.
package forecast

import (
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/usage/series"
)

// Lengths of history, in whole days.
const (
	// HistoryDays is the most that is of use.
	HistoryDays = 56
	// LeastDays is the fewest that give a forecast.
	LeastDays = 3
	// WeekdayDays is the fewest that tell weekdays apart.
	WeekdayDays = 14
)

const (
	// halfLifeDays is the age at which a day counts half towards the level.
	halfLifeDays = 5
	// outlier is the most times the usual level that one day counts as.
	outlier = 2.5
	// drift is how far the level is taken to wander in a day, as a share of itself.
	drift = 0.05
	// mostGrowth bounds the growth or decline in a day that is carried forward.
	mostGrowth = 0.02
	// spread is the standard deviations on either side that hold four cases in five.
	spread = 1.28
)

// model is an account's demand.
type model struct {
	// days is how many were fitted. Below LeastDays, all else is zero.
	days int
	// level is today's, and growth its rate per day.
	level, growth float64
	factors       [7]float64
	// noise is the standard deviation of one day, and levelError that of level.
	noise, levelError float64
}

// usable returns the days that show demand. The first day with usage is left
// out with those before it, as it is seldom a whole one. So is a day on which
// most calls were refused, as it shows a limit and not what was wanted.
func usable(past []series.Day) []series.Day {
	first := slices.IndexFunc(past, func(d series.Day) bool { return d.Units > 0 })
	if first < 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(past[first+1:]), func(d series.Day) bool { return d.Refused > d.Requests })
}

// fit takes whole days, oldest first.
func fit(past []series.Day) model {
	days := usable(past)
	m := model{days: len(days)}
	if m.days < LeastDays {
		return m
	}
	m.factors, m.growth = weekdayFactors(days), steadyGrowth(days)
	most := outlier * m.usualLevel(days[max(0, len(days)-7):])
	var units, factors, weights, squares float64
	for i, day := range days {
		weight, factor := math.Exp2(float64(i-len(days))/halfLifeDays), m.factor(day.Weekday, float64(i-len(days)))
		used := float64(day.Units)
		if most > 0 {
			used = min(used, most*factor)
		}
		units, factors = units+weight*used, factors+weight*factor
		weights, squares = weights+weight, squares+weight*weight
	}
	if factors > 0 {
		m.level = max(0, units/factors)
	}
	recent := days[max(0, len(days)-WeekdayDays):]
	for i, day := range recent {
		miss := float64(day.Units) - m.expected(day.Weekday, float64(i-len(recent)))
		m.noise += miss * miss
	}
	m.noise = math.Sqrt(m.noise / float64(len(recent)-1))
	m.levelError = m.noise * math.Sqrt(squares) / weights
	return m
}

// usualLevel is the median level of those days that are not normally quiet.
func (m *model) usualLevel(days []series.Day) float64 {
	var levels []float64
	for _, day := range days {
		if factor := m.factors[day.Weekday]; factor >= 0.5 {
			levels = append(levels, float64(day.Units)/factor)
		}
	}
	return median(levels)
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// factor is a day's demand against the level, some days after the history's end.
func (m *model) factor(weekday time.Weekday, daysOn float64) float64 {
	return m.factors[weekday] * math.Exp(m.growth*daysOn)
}

func (m *model) expected(weekday time.Weekday, daysOn float64) float64 {
	return m.level * m.factor(weekday, daysOn)
}

// margin is how far the sum of the coming days may be from what is expected.
func (m *model) margin(days float64) float64 {
	wander := drift * m.level
	return spread * math.Sqrt(days*m.noise*m.noise+days*days*(m.levelError*m.levelError+wander*wander*days/3))
}
