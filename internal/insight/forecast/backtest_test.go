package forecast_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/insight/forecast"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

const (
	periodDays = 30
	allDays    = forecast.HistoryDays + periodDays
)

// shape draws one account's traffic, as a factor for each day before noise.
type shape func(r *rand.Rand) func(n int, weekday time.Weekday) float64

func between(r *rand.Rand, low, high float64) float64 { return low + r.Float64()*(high-low) }

func weekend(low, high float64) shape {
	return func(r *rand.Rand) func(int, time.Weekday) float64 {
		factor := between(r, low, high)
		return func(_ int, weekday time.Weekday) float64 {
			if weekday == time.Saturday || weekday == time.Sunday {
				return factor
			}
			return 1
		}
	}
}

// course lays a course over time on a mild weekly pattern.
func course(draw func(r *rand.Rand) func(n int) float64) shape {
	return func(r *rand.Rand) func(int, time.Weekday) float64 {
		week, over := weekend(0.5, 1)(r), draw(r)
		return func(n int, weekday time.Weekday) float64 { return week(n, weekday) * over(n) }
	}
}

func growth(low, high float64) shape {
	return course(func(r *rand.Rand) func(int) float64 {
		rate := between(r, low, high)
		return func(n int) float64 { return math.Exp(rate * float64(n)) }
	})
}

var shapes = []struct {
	name string
	draw shape
}{
	{"steady", weekend(1, 1)},
	{"office hours", weekend(0, 0.3)},
	{"busy weekends", weekend(1.5, 3)},
	{"weekly batch", func(r *rand.Rand) func(int, time.Weekday) float64 {
		on, size := r.IntN(7), between(r, 5, 15)
		return func(n int, _ time.Weekday) float64 { return map[bool]float64{true: size, false: 1}[n%7 == on] }
	}},
	{"growing", growth(0.003, 0.02)},
	{"shrinking", growth(-0.02, -0.003)},
	{"a step up or down", course(func(r *rand.Rand) func(int) float64 {
		from, to := allDays-r.IntN(45), math.Exp(between(r, -1, 1))
		return func(n int) float64 { return map[bool]float64{true: to, false: 1}[n >= from] }
	})},
	{"random spikes", course(func(r *rand.Rand) func(int) float64 {
		return func(int) float64 { return map[bool]float64{true: between(r, 3, 10), false: 1}[r.Float64() < 0.04] }
	})},
	{"wandering", course(func(r *rand.Rand) func(int) float64 {
		level := 1.0
		return func(int) float64 {
			level *= math.Exp(0.05 * r.NormFloat64())
			return level
		}
	})},
	{"month-end rush", course(func(r *rand.Rand) func(int) float64 {
		offset, size := r.IntN(periodDays), between(r, 2, 4)
		return func(n int) float64 { return map[bool]float64{true: size, false: 1}[(n+offset)%periodDays < 3] }
	})},
}

// score sums errors in a period's total, each as a share of the true total.
type score struct{ cases, forecast, line, inRange float64 }

func (s *score) add(other score) {
	*s = score{s.cases + other.cases, s.forecast + other.forecast, s.line + other.line, s.inRange + other.inRange}
}

func (s *score) log(t *testing.T, name string) {
	t.Logf("%-18s forecast %4.1f%%  straight line %4.1f%%  in range %2.0f%%", name, 100*s.forecast/s.cases, 100*s.line/s.cases, 100*s.inRange/s.cases)
}

// try forecasts a period's total once some of its days have passed.
func try(first time.Time, days []series.Day, passed int) score {
	var used, total int64
	for n, d := range days[forecast.HistoryDays:] {
		if total += d.Units; n < passed {
			used += d.Units
		}
	}
	f := forecast.Make(forecast.Input{
		Now: first.AddDate(0, 0, forecast.HistoryDays+passed), End: first.AddDate(0, 0, allDays), Zone: time.UTC,
		Past: days[passed : forecast.HistoryDays+passed], Used: usage.Classes{Included: used}, Terms: []forecast.Terms{{Quota: usage.Unlimited}},
	})
	miss := func(guess int64) float64 { return math.Abs(float64(guess-total)) / float64(total) }
	s := score{cases: 1, forecast: miss(f.Last().Units), line: miss(used * periodDays / int64(passed))}
	if f.Last().Low <= total && total <= f.Last().High {
		s.inRange = 1
	}
	return s
}

// Run it with -v for the figures in the docs.
func TestBacktestAgainstAStraightLine(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(2027, 1))
	moments := []int{3, 7, 10, 15, 20, 25}
	var all score
	byMoment := make([]score, len(moments))
	for _, shape := range shapes {
		var sum score
		for range 200 {
			first, factor := monday.AddDate(0, 0, r.IntN(7)), shape.draw(r)
			size, noise := math.Pow(10, between(r, 3, 6)), between(r, 0.05, 0.35)
			days := make([]series.Day, allDays)
			for n := range days {
				weekday := first.AddDate(0, 0, n).Weekday()
				days[n] = series.Day{Weekday: weekday, Units: int64(size * factor(n, weekday) * math.Exp(noise*r.NormFloat64()))}
			}
			for i, passed := range moments {
				s := try(first, days, passed)
				sum.add(s)
				byMoment[i].add(s)
			}
		}
		sum.log(t, shape.name)
		assert.Less(t, sum.forecast, 1.05*sum.line, "%s is no worse than a straight line", shape.name)
		all.add(sum)
	}
	for i, s := range byMoment {
		s.log(t, "after day "+strconv.Itoa(moments[i]))
		assert.Less(t, s.forecast, s.line, "after day %d", moments[i])
	}
	all.log(t, "all")
	assert.Less(t, all.forecast, 0.7*all.line)
	assert.InDelta(t, 0.8, all.inRange/all.cases, 0.07)
}
