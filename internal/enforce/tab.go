package enforce

import (
	"slices"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
)

// findTab takes the latest tab that this node knows of the account, unless it has ended.
func (c *check) findTab() {
	if c.tab = c.key.Account.Tab.Load(); c.tab != nil && c.now >= c.tab.Ends {
		c.tab = nil
	}
}

// nameTab puts the call on the account's tab, if this node knows one for it.
// Within a tab no limit's room shrinks by itself, so what the readings had left
// is a safe bound at any later time. Redis looks after buckets.
func (c *check) nameTab() {
	call, tab := &c.call, c.tab
	if tab == nil || tab.Reads != c.terms.Reads {
		return
	}
	allowances, used := c.terms.Allowances, counters.UsedOn(tab, c.terms)
	if call.TabCounter = allowances[tab.Allowance].Counter; !call.FitsTabs() && !call.SettlesOnTab() {
		return
	}
	for i := range tab.Allowance {
		// An edit has given room to an allowance that is spent before the tab's.
		if used[i] < allowances[i].Size {
			return
		}
	}
	call.WeightRoom, call.CostRoom = counters.MostOnTab, 2*counters.MostOnTab
	if call.Cost > 0 {
		call.CostRoom = allowances[tab.Allowance].Size - used[tab.Allowance]
	}
	// The tab's sums may refuse a check, but a settlement that passes them is weighed anyway.
	if call.Op == counters.Adjust && call.Cost > call.CostRoom {
		return
	}
	call.Tab = tab
	for i := range call.Limits() {
		if l := &call.Plan.Limits[i]; l.Algorithm != policy.Bucket {
			gauge := limitGauge{Limit: l, Reading: counters.LimitOn(tab, i), countsAs: l.Algorithm}
			call.WeightRoom = min(call.WeightRoom, gauge.leftIn(0))
		}
	}
}

// keepTab takes in the tab of a weighed call. If the call passed with too little
// left for its like, the next may well pass too, but only by being weighed.
func (c *check) keepTab() {
	if c.call.Tab != nil || !c.call.FitsTabs() {
		return
	}
	weight, tab := max(1, c.call.Cost), (*policy.Tab)(nil)
	tight := slices.ContainsFunc(c.gauges.limits, func(l limitGauge) bool { return l.leftIn(0) < weight })
	if !tight || c.call.Status == counters.Untouched {
		tab = c.call.NewTab(c.terms.Reads)
	}
	c.key.Account.Tab.Store(tab)
}

// refusedOnTab reports whether the readings of an Unfit call refuse it, as a weighing would have.
func (c *check) refusedOnTab() bool {
	c.gauges.read(&c.call)
	var d Decision
	c.periodMeters(&d)
	return (d.ceiling.name != "" && d.ceiling.remaining < c.call.Cost) || slices.ContainsFunc(c.gauges.limits, func(l limitGauge) bool {
		return !l.Shadow && c.gauges.meter(&l).remaining < max(1, c.call.Cost)
	})
}
