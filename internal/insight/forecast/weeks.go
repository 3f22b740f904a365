package forecast

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/usage/series"
)

// weekdayFactors average 1. Each is the median, over the weeks, of that
// weekday's usage against its week's, so neither growth nor an odd day bends it.
func weekdayFactors(days []series.Day) [7]float64 {
	flat := [7]float64{1, 1, 1, 1, 1, 1, 1}
	if len(days) < WeekdayDays {
		return flat
	}
	var shares [7][]float64
	for week := range slices.Chunk(days[len(days)%7:], 7) {
		var total float64
		for _, day := range week {
			total += float64(day.Units)
		}
		for _, day := range week {
			if total > 0 {
				shares[day.Weekday] = append(shares[day.Weekday], max(0, 7*float64(day.Units)/total))
			}
		}
	}
	factors, total := flat, 0.0
	for weekday := range factors {
		if len(shares[weekday]) > 0 {
			factors[weekday] = median(shares[weekday])
		}
		total += factors[weekday]
	}
	// Usage that falls on no regular day has medians of nothing.
	if total < 3.5 {
		return flat
	}
	for weekday := range factors {
		factors[weekday] *= 7 / total
	}
	return factors
}

// steadyGrowth returns the rate of growth per day that both halves of at least
// six weeks agree on. A single step shows in one half at most, and so is none.
func steadyGrowth(days []series.Day) float64 {
	var weeks []float64
	for week := range slices.Chunk(days[len(days)%7:], 7) {
		var total int64
		for _, day := range week {
			total += day.Units
		}
		if total <= 0 {
			return 0
		}
		weeks = append(weeks, math.Log(float64(total)))
	}
	if len(weeks) < 6 {
		return 0
	}
	all, early, late := slope(weeks), slope(weeks[:(len(weeks)+1)/2]), slope(weeks[len(weeks)/2:])
	if all*early <= 0 || all*late <= 0 {
		return 0
	}
	// Growth seldom lasts, so only this share of it is carried forward.
	const trusted = 0.7
	weekly := min(math.Abs(all), 2*math.Abs(early), 2*math.Abs(late))
	return math.Copysign(min(trusted*weekly/7, mostGrowth), all)
}

// slope is the median of the slopes between every two values.
func slope(values []float64) float64 {
	var slopes []float64
	for i := range values {
		for j := range i {
			slopes = append(slopes, (values[i]-values[j])/float64(i-j))
		}
	}
	return median(slopes)
}
