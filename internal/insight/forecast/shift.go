package forecast

import (
	"slices"

	"github.com/headroom/headroom/internal/usage/series"
)

const (
	// leastUnits is the smallest daily usage whose coming or going is news.
	leastUnits = 100
	// longestStop is how many idle days a stop is news for.
	longestStop = 7
	// jumpDays is how many of the last days are kept out of what is usual.
	jumpDays = 4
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
// weekday, and a quarter more than that weekday has in four weeks. The rise must
// be half an average day's usage, so that a quiet weekday does not cry wolf.
// history ends with today.
func Jumped(history []series.Day) (Shift, bool) {
	before := history[:max(0, len(history)-jumpDays)]
	m := fit(before)
	if m.days < WeekdayDays {
		return Shift{}, false
	}
	for ago := range 2 {
		day := history[len(history)-1-ago]
		usual := m.expected(day.Weekday, 0)
		least := max(2*usual, usual+m.level/2, leastUnits)
		for _, earlier := range before[max(0, len(before)-28):] {
			if earlier.Weekday == day.Weekday {
				least = max(least, 1.25*float64(earlier.Units))
			}
		}
		if float64(day.Units) >= least {
			return Shift{DaysAgo: ago, Units: day.Units, Usual: whole(usual)}, true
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
			missed += m.expected(day.Weekday, 0)
		}
	}
	return Shift{DaysAgo: idle, Usual: whole(missed)}, whole(missed) >= leastUnits
}
