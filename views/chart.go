package views

import (
	"fmt"
	"strings"
	"time"
)

// chart is a period's running total against its allowance. Positions are
// fractions of the plot, from its left and from its top.
type chart struct {
	days   []chartDay
	levels []level
	// ahead is the forecast, from now to the period's end, and bands the grants.
	ahead []chartPoint
	bands []band
	// runsOut is nil unless the allowance is forecast to run out.
	runsOut *tick
	axis
	ticks []tick
}

// chartDay is a day that has begun.
type chartDay struct {
	label                 string
	units, total, refused int64
	// from and to bound the day, and reached is how far of it has passed.
	from, to, reached float64
}

// level is an allowance, drawn across the plot.
type level struct {
	tone  tone
	label string
	units int64
}

// newChart ends at the ledger's total. The days lag behind the ledger by a
// minute or two, so today is the total less the days before it.
func newChart(o Overview, now time.Time) chart {
	var c chart
	s, days, position := o.Standing, o.Days, o.position
	var total, refused, highest int64
	for i, point := range days {
		end := s.PeriodEnd
		if i+1 < len(days) {
			end = days[i+1].Start
		}
		d := chartDay{
			label: day(point.Start, point.Start.Location()), units: point.Units, refused: point.Refused,
			from: position(point.Start), to: position(end), reached: min(position(end), position(now)),
		}
		if i%7 == 0 && d.from < 0.95 {
			c.ticks = append(c.ticks, tick{d.from, d.label})
		}
		if point.Start.After(now) {
			continue
		}
		if now.Before(end) || i == len(days)-1 {
			d.units, d.refused = s.Units-total, s.Refused-refused
		}
		total, refused = total+d.units, refused+d.refused
		d.total, highest = total, max(highest, total)
		c.days = append(c.days, d)
	}
	if a := s.Allowance; a != nil {
		c.levels, highest = []level{{plain, "Plan quota", a.Quota}}, max(highest, a.Total)
		if a.Total != a.Quota {
			c.levels = append(c.levels, level{granted, "With grants", a.Total})
		}
	}
	highest = max(highest, c.addForecast(o))
	c.addBands(o)
	c.axis = newAxis(highest)
	return c
}

// line is the running total as a path in a 100 by 100 box.
func (c chart) line() string {
	var path strings.Builder
	path.WriteString("M0 100")
	for _, d := range c.days {
		fmt.Fprintf(&path, "L%.2f %.2f", 100*d.reached, 100*c.y(d.total))
	}
	return path.String()
}

func (d chartDay) words() string {
	return d.label + ": " + count(d.units, "unit") + ", " + Number(d.total) + " so far"
}
