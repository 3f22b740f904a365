package demo

import (
	"math"
	"math/rand/v2"
	"time"
)

const secondsPerMonth = 30.4 * 24 * 60 * 60

// totalWeight and unitsPerCall describe the mix of calls in routes.
var totalWeight, unitsPerCall = func() (weight, units float64) {
	for _, r := range routes {
		weight += r.weight
		units += r.weight * float64(r.cost)
	}
	return weight, units / weight
}()

// dice returns random numbers that depend only on the customer and the seed.
func (c *customer) dice(seed int64) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(c.account.ID), uint64(seed))) //nolint:gosec // They only shape made-up traffic.
}

// callsPerSecond is how much the customer wants to call at t: more by day, on
// weekdays and as it grows, with good and bad days. Once it is three months
// old, that averages about its monthly units.
func (c *customer) callsPerSecond(t time.Time) float64 {
	local := t.In(c.account.Calendar.Zone(t))
	hour := float64(local.Hour()) + float64(local.Minute())/60
	shape := 1 + 0.6*math.Cos((hour-14)/24*2*math.Pi)
	if weekday := local.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		shape *= 0.625
	} else {
		shape *= 1.15
	}
	if !c.newcomer {
		shape *= 0.65 + 0.35*min(t.Sub(c.account.StartsAt).Hours()/24/110, 1)
	}
	if c.swing != nil && c.swinging(t) {
		shape *= *c.swing
	}
	shape *= 0.88 + 0.24*c.dice(int64(local.Year()*1000+local.YearDay())).Float64()
	return shape * c.monthlyUnits / unitsPerCall / secondsPerMonth
}

// swinging reports whether t is in a week of unusual demand. The first begins two
// days before the demo was first filled, so that it is news on that day.
func (c *customer) swinging(t time.Time) bool {
	since := t.Sub(c.account.BillingAnchor.AddDate(0, 0, c.daysIn-2))
	return since >= 0 && since%(28*day) < 7*day
}

// whole rounds a number up or down by chance, so that its mean stays the same.
func whole(dice *rand.Rand, x float64) int64 { return int64(x + dice.Float64()) }

func pickRoute(dice *rand.Rand) route {
	left := dice.Float64() * totalWeight
	for _, r := range routes {
		if left -= r.weight; left < 0 {
			return r
		}
	}
	return reportRoute
}
