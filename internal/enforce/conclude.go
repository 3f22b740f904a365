package enforce

import (
	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/usage"
)

// conclude applies observe mode to a refusal, if there is one.
func (c *check) conclude(d *Decision, reason client.Reason) {
	d.Allowed = true
	switch {
	case reason == "":
	case c.config.Observe, reason.Status() == 429 && c.terms.Observe:
		d.WouldRefuse, d.RetryAfter = reason, 0
		// The backend must not take a key that no longer works for its account.
		if reason.Status() == 401 {
			d.KeyID = 0
		}
	default:
		d.refuse(reason)
	}
	c.metrics.count(d)
}

func (c *check) recordRefusal(d *Decision) {
	entry := usage.Entry{Origin: c.call.Origin, Calls: 1}
	entry.Outcome, entry.Reason, entry.Limit = usage.Refused, d.Reason, d.tightest.name
	if d.Allowed {
		entry.Outcome, entry.Reason = usage.Observed, d.WouldRefuse
	}
	c.journal.Add(&entry)
}

func (c *check) recordShadows() {
	for i := range c.gauges.limits {
		if l := &c.gauges.limits[i]; l.Shadow && l.lacked {
			entry := usage.Entry{Origin: c.call.Origin, Calls: 1}
			entry.Outcome, entry.Reason, entry.Limit = usage.Shadowed, client.RateLimited, l.Name
			c.journal.Add(&entry)
		}
	}
}
