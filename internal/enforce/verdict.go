package enforce

import (
	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// obstacle is the limit that would keep a call waiting longest.
type obstacle struct {
	meter
	reason client.Reason
	// wait is in seconds; 0 if nothing is in the way.
	wait int64
}

// explain fills in the meters of a decision from the state after the call. If
// the call did not pass, it returns why.
func (c *check) explain(d *Decision, passed bool) client.Reason {
	d.metered, d.described = true, c.terms.Plan.Described
	var worst obstacle
	consider := func(m meter, reason client.Reason, wait int64) {
		if d.tightest.name == "" || m.remaining < d.tightest.remaining ||
			(m.remaining == d.tightest.remaining && m.reset > d.tightest.reset) {
			d.tightest = m
		}
		if wait > worst.wait {
			worst = obstacle{m, reason, wait}
		}
	}

	weight := max(1, c.call.Cost)
	for i := range c.gauges.limits {
		if l := &c.gauges.limits[i]; !l.Shadow {
			m, wait := c.gauges.meter(l), int64(0)
			if m.remaining < weight {
				wait = c.gauges.wait(l, weight)
			}
			consider(m, client.RateLimited, wait)
		}
	}
	c.periodMeters(d)
	forPeriod := func(m meter, reason client.Reason) {
		switch {
		case m.name == "":
		case m.remaining < c.call.Cost:
			consider(m, reason, m.reset)
		default:
			consider(m, reason, 0)
		}
	}
	forPeriod(d.ceiling, client.QuotaExceeded)
	forPeriod(d.keyCap, client.KeyCapExceeded)

	switch {
	case passed:
		if worst.wait > 0 && worst.wait != forever {
			d.tightest.reset = worst.wait
		}
		return ""
	case worst.wait == forever:
		d.tightest = worst.meter
		return client.CostExceedsLimit
	default:
		d.tightest, d.RetryAfter = worst.meter, worst.wait
		d.tightest.reset = worst.wait
		return worst.reason
	}
}

// periodMeters fills in the quota and the key's cap.
func (c *check) periodMeters(d *Decision) {
	terms, used := c.terms, c.gauges.used
	reset := max(1, seconds(terms.PeriodEnd-c.now))
	d.periodSeconds = terms.PeriodEnd/1000 - terms.Period
	if c.call.Capped() && c.key.Cap != usage.Unlimited {
		d.keyCap = meter{plans.KeyCapName, c.key.Cap, max(0, c.key.Cap-used[len(used)-1]), reset}
	}
	if terms.Quota == usage.Unlimited {
		return
	}
	var left, overageLeft int64
	for i := range terms.Allowances {
		if a := &terms.Allowances[i]; a.Kind == usage.Overage {
			overageLeft = max(0, a.Size-used[i])
		} else {
			left += max(0, a.Size-used[i])
		}
	}
	d.quota = meter{plans.QuotaName, terms.Quota, left, reset}
	if terms.Ceiling != usage.Unlimited {
		d.ceiling = meter{plans.QuotaName, terms.Quota + terms.Ceiling, left + overageLeft, reset}
	}
}
