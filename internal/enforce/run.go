package enforce

import (
	"context"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce/counters"
)

// mostAttempts allows for a tab that has ended, and for a load and a change of terms more than once.
const mostAttempts = 7

// run sends the call that setUp makes, and sets it up again if Redis needs its
// counters, tells another time, or must weigh what named a tab. It returns setUp's refusal, if any.
func (c *check) run(ctx context.Context, setUp func() client.Reason) client.Reason {
	call := &c.call
	for attempt := range mostAttempts {
		if reason := setUp(); reason != "" {
			return reason
		}
		if c.running.Err() != nil || ctx.Err() != nil {
			break
		}
		call.Again = attempt > 0 && (call.Status == counters.Missed || call.Status == counters.Unfit)
		if call.Tab = nil; attempt == 0 {
			c.nameTab()
		}
		c.shards.For(call.Account).Do(call)
		switch call.Status {
		case counters.Unfit:
			if c.now = call.Now; call.Op == counters.Check && c.refusedOnTab() {
				call.Status = counters.Untouched
				return ""
			}
		case counters.Unloaded:
			c.load(ctx, loadPatience*c.config.RedisTimeout)
			c.now = c.clock.Millis()
		case counters.Missed:
			// Weighing a check replaces the tab, and weighing a settlement does not.
			if c.now = call.Now; call.Op == counters.Adjust {
				c.key.Account.Tab.CompareAndSwap(call.Tab, nil)
			}
		case counters.Untimely:
			c.now = call.Now
		case counters.Overloaded:
			return client.Unavailable
		case counters.Down:
			return ""
		case counters.Charged, counters.Untouched, counters.Repeated:
			c.now = call.Now
			return ""
		}
	}
	return client.Unavailable
}
