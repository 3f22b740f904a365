package views

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/insight/reports"
)

// mostBars is how many bars a chart of names has. The table below it has the rest.
const mostBars = 12

// stacks is a chart of bars, each made of one part for every entry of the legend.
type stacks struct {
	title, noun string
	legend      []level
	bars        []stack
}

type stack struct {
	key, label string
	parts      []int64
}

// segment is a part of a bar. Positions are fractions of the axis.
type segment struct {
	tone     tone
	from, to float64
	words    string
}

// add adds parts to the bar with the key, which is new unless there is one.
func (c *stacks) add(key, label string, parts ...int64) {
	i := slices.IndexFunc(c.bars, func(b stack) bool { return b.key == key })
	if i < 0 {
		i, c.bars = len(c.bars), append(c.bars, stack{key, label, make([]int64, len(parts))})
	}
	for j, n := range parts {
		c.bars[i].parts[j] += n
	}
}

// addMonths gives every month of a report a bar, so that one without usage leaves a gap.
func (c *stacks) addMonths(f reports.Filter) {
	month, _ := time.Parse(billing.MonthLayout, f.From)
	for ; month.Format(billing.MonthLayout) <= f.To; month = month.AddDate(0, 1, 0) {
		c.add(month.Format(billing.MonthLayout), month.Format("Jan 2006"), make([]int64, len(c.legend))...)
	}
}

func (b stack) total() (sum int64) {
	for _, n := range b.parts {
		sum += max(n, 0)
	}
	return sum
}

func (c *stacks) axis() axis {
	var highest int64
	for _, b := range c.bars {
		highest = max(highest, b.total())
	}
	return newAxis(highest)
}

func (c *stacks) segments(b stack, top int64) (all []segment) {
	var sum int64
	for i, n := range b.parts {
		if n > 0 {
			all = append(all, segment{c.legend[i].tone, share(sum, top), share(sum+n, top), b.label + ", " + strings.ToLower(c.legend[i].label) + ": " + count(n, c.noun)})
			sum += n
		}
	}
	return all
}

// largest keeps the longest bars, the longest first.
func (c *stacks) largest() *stacks {
	c.bars = slices.DeleteFunc(c.bars, func(b stack) bool { return b.total() == 0 })
	slices.SortStableFunc(c.bars, func(a, b stack) int { return cmp.Compare(b.total(), a.total()) })
	c.bars = c.bars[:min(len(c.bars), mostBars)]
	return c
}

// middle returns where column i is, as a fraction of the plot.
func (c *stacks) middle(i int) float64 { return (float64(i) + 0.5) / float64(len(c.bars)) }

// ticks label the last column, and as many before it as fit a phone.
func (c *stacks) ticks() (ticks []tick) {
	const most = 4
	for i := len(c.bars) - 1; i >= 0; i -= (len(c.bars) + most - 1) / most {
		ticks = append(ticks, tick{c.middle(i), c.bars[i].label})
	}
	return ticks
}

func utilisationChart(groups []reports.PlanUse) *stacks {
	c := &stacks{title: "Periods on each plan, by how much of the quota they used", noun: "period", legend: []level{
		{tone: plain, label: "Under 25%"}, {tone: info, label: "25% to 80%"}, {tone: warn, label: "80% to 100%"}, {tone: bad, label: "100% or more"},
	}}
	for _, g := range shownGroups(groups) {
		c.add(g.Plan, g.PlanName, g.Light, g.Moderate, g.Heavy, g.Full)
	}
	return c.largest()
}

func overageChart(f reports.Filter, groups []reports.OverageMonth) *stacks {
	c := &stacks{title: "Overage units by month", noun: "unit", legend: []level{{tone: warn, label: "Overage units"}}}
	c.addMonths(f)
	for _, g := range groups {
		c.add(g.Month, g.Month, g.Units)
	}
	return c
}

func freeUnitsChart(groups []reports.Giver) *stacks {
	c := &stacks{title: "Free units by manager", noun: "unit", legend: []level{{tone: granted, label: "Used"}, {tone: plain, label: "Not used"}}}
	for _, g := range groups {
		c.add(id(*cmp.Or(g.ManagerID, new(int64))), giverName(g.Giving), g.Used, g.Given-g.Used)
	}
	return c.largest()
}

func betterPlansChart(groups []reports.Move) *stacks {
	c := &stacks{title: "Accounts by change of plan", noun: "account", legend: []level{{tone: good, label: "Would pay less"}, {tone: warn, label: "Outgrew the plan"}}}
	for _, g := range shownGroups(groups) {
		parts := []int64{g.Accounts, 0}
		if g.Reason == reports.Outgrown {
			slices.Reverse(parts)
		}
		c.add(g.Plan+" "+g.BetterPlan, g.PlanName+" → "+g.BetterPlanName, parts...)
	}
	return c.largest()
}

func calendarMonthsChart(f reports.Filter, groups []reports.MonthUse) *stacks {
	c := &stacks{title: "Units by calendar month", noun: "unit", legend: []level{
		{tone: info, label: "Included"}, {tone: granted, label: "Granted"}, {tone: warn, label: "Overage"}, {tone: bad, label: "Unbilled"},
	}}
	c.addMonths(f)
	for _, g := range groups {
		c.add(g.Month, g.Month, g.Included, g.Granted, g.Overage, g.Unbilled)
	}
	return c
}
