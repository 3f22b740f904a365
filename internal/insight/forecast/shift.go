package forecast

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/usage/series"
)

const (
	// leastUnits is the smallest daily usage whose coming or going is news.
	leastUnits = 100
	// longestStop is how many idle days a stop is news for.
	longestStop = 7
)

// Shift is usage that left its pattern.
type Shift struct {
	// DaysAgo is the day of a jump, or the first idle day of a stop. 0 is today.
	DaysAgo int `json:"days_ago"`
	// Units is what was used on that day, or since, and Usual what was expected.
	Units int64 `json:"units"`
	Usual int64 `json:"usual"`
}

// Jumped finds whether today or yesterday used twice what is usual for its
// weekday, and a quarter more than any day of the four weeks before. history
// ends with today.
func Jumped(history []series.Day) (Shift, bool) {
	before := history[:max(0, len(history)-2)]
	m := fit(before)
	if m.days < WeekdayDays {
		return Shift{}, false
	}
	var highest float64
	for _, day := range before[max(0, len(before)-28):] {
		highest = max(highest, float64(day.Units))
	}
	for ago := range 2 {
		day := history[len(history)-1-ago]
		if usual := m.expected(day.Weekday); float64(day.Units) >= max(2*usual, 1.25*highest, leastUnits) {
			return Shift{DaysAgo: ago, Units: day.Units, Usual: int64(math.Round(usual))}, true
		}
	}
	return Shift{}, false
}

// Stopped finds whether no call at all has come since a whole day whose weekday
// had usage in each of the four weeks before. history ends with today.
func Stopped(history []series.Day) (Shift, bool) {
	active := len(history)
	for active > 0 && history[active-1] == (series.Day{Weekday: history[active-1].Weekday}) {
		active--
	}
	idle := len(history) - 1 - active
	if idle < 1 || idle > longestStop {
		return Shift{}, false
	}
	m, days := fit(history[:active]), usable(history[:active])
	if m.days < WeekdayDays {
		return Shift{}, false
	}
	var missed float64
	for _, day := range history[active : active+idle] {
		if !slices.Contains(days[max(0, len(days)-28):], day) {
			missed += m.expected(day.Weekday)
		}
	}
	return Shift{DaysAgo: idle, Usual: int64(math.Round(missed))}, missed >= leastUnits
}
