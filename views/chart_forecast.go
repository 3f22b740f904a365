package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/insight/forecast"
)

// chartPoint is a point of the forecast. label is the day that leads up to it.
type chartPoint struct {
	forecast.Point
	from, at float64
	label    string
}

// band is a time in which some grant is live.
type band struct{ from, to float64 }

// position returns where a time is in the period, from 0 to 1.
func (o Overview) position(t time.Time) float64 {
	start, end := o.Standing.PeriodStart, o.Standing.PeriodEnd
	return min(max(t.Sub(start).Seconds()/end.Sub(start).Seconds(), 0), 1)
}

// addForecast returns the highest value that the plot must hold for it.
func (c *chart) addForecast(o Overview) (highest int64) {
	points := o.Forecast.Points
	if len(points) < 2 || o.Standing.Account.Suspended {
		return 0
	}
	for i, p := range points {
		before := points[max(i-1, 0)].At
		c.ahead = append(c.ahead, chartPoint{Point: p, from: o.position(before), at: o.position(p.At), label: day(before, o.Zone)})
		highest = max(highest, p.Units, *cmp.Or(p.Allowance, new(int64)))
	}
	if at, a := o.Forecast.RunsOutAt, o.Standing.Allowance; at != nil && (a == nil || a.Left > 0) {
		c.runsOut = &tick{o.position(*at), "Runs out " + day(*at, o.Zone)}
	}
	return highest
}

// addBands joins grants that overlap. One that lasts only hours is drawn wide enough to see.
func (c *chart) addBands(o Overview) {
	const narrowest = 0.006
	var all []band
	for _, g := range slices.Concat(o.Grants, o.Drawn) {
		if b := (band{o.position(g.StartsAt), o.position(cmp.Or(g.End(), o.Standing.PeriodEnd))}); b.from < b.to {
			all = append(all, band{b.from, max(b.to, b.from+narrowest)})
		}
	}
	slices.SortFunc(all, func(a, b band) int { return cmp.Compare(a.from, b.from) })
	for _, b := range all {
		if last := len(c.bands) - 1; last >= 0 && b.from <= c.bands[last].to {
			c.bands[last].to = max(c.bands[last].to, b.to)
		} else {
			c.bands = append(c.bands, b)
		}
	}
}

// forecastDays returns the last point of each day to come.
func (c chart) forecastDays() (days []chartPoint) {
	for _, p := range c.ahead {
		if last := len(days) - 1; last >= 0 && days[last].label == p.label {
			p.from, days = days[last].from, days[:last]
		}
		days = append(days, p)
	}
	return days
}

// corner writes a point in a 100 by 100 box, and keeps it inside.
func (c chart) corner(at float64, units int64) string {
	return fmt.Sprintf("%.2f %.2f", 100*at, 100*max(c.y(units), 0))
}

func (c chart) forecastLine() string {
	var corners []string
	for _, p := range c.ahead {
		corners = append(corners, c.corner(p.at, p.Units))
	}
	return "M" + strings.Join(corners, "L")
}

func (c chart) rangeArea() string {
	var corners []string
	for _, p := range c.ahead {
		corners = append(slices.Insert(corners, 0, c.corner(p.at, p.Low)), c.corner(p.at, p.High))
	}
	return "M" + strings.Join(corners, "L") + "Z"
}

// allowanceChanges reports whether a grant or a plan change will move the allowance.
func (c chart) allowanceChanges() bool {
	level := func(p chartPoint) int64 { return *cmp.Or(p.Allowance, new(int64(-1))) }
	// The last point is the next period's first instant.
	return slices.ContainsFunc(c.ahead[:max(len(c.ahead)-1, 0)], func(p chartPoint) bool { return level(p) != level(c.ahead[0]) })
}

// allowanceLine is in steps, with a gap where the allowance is unlimited.
func (c chart) allowanceLine() string {
	var path strings.Builder
	pen := "M"
	for i, p := range c.ahead[:len(c.ahead)-1] {
		if p.Allowance == nil {
			pen = "M"
			continue
		}
		path.WriteString(pen + c.corner(p.at, *p.Allowance) + "L" + c.corner(c.ahead[i+1].at, *p.Allowance))
		pen = "L"
	}
	return path.String()
}
