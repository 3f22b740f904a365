package enforce

import (
	"context"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

// recallTimeout is how long a node without Redis waits for the ledger to tell
// it of an account that it has not seen.
const recallTimeout = 40 * time.Millisecond

// judgeAlone decides a call without Redis: each rate limit is a token bucket of
// this node's own, and the quota and cap go on from what the node last knew.
func (c *check) judgeAlone(ctx context.Context, req *client.Request, d *Decision) client.Reason {
	if c.config.FailClosed {
		return client.Unavailable
	}
	memory := c.gaugeAlone(ctx, d)
	defer memory.Unlock()

	before := *d
	switch reason := c.explain(d, false); {
	case reason == client.CostExceedsLimit && len(c.call.Bursts) > 0:
		// Only Redis knows whether a burst can pay.
		return client.Unavailable
	case reason != "":
		return reason
	}

	call := &c.call
	entry := usage.Entry{
		Origin: call.Origin, Tariff: call.Tariff, Calls: 1, Mark: call.Mark,
		Unclassed: call.Cost, Allowances: call.Allowances,
	}
	if call.Capped() {
		entry.Draws = []usage.Draw{{Counter: call.Cap.Counter, Units: call.Cost}}
	}
	if *d = before; !c.journal.Add(&entry) {
		return client.Unavailable
	}
	spend(memory, &entry)
	c.recall(memory)
	for i := range c.gauges.limits {
		l := &c.gauges.limits[i]
		l.Reading = c.alone.spend(c.bucketOf(l.Limit), c.now, l.Units, l.Capacity, max(1, call.Cost))
	}
	c.explain(d, true)
	if req.HoldSeconds > 0 {
		c.hold.alone = 1
		d.HoldID = c.holds.sign(&c.hold)
	}
	return ""
}

// gaugeAlone fills in the gauges from what the node knows. It returns the
// account's memory locked, which also guards the account's buckets.
func (c *check) gaugeAlone(ctx context.Context, d *Decision) *policy.Memory {
	d.Degraded = true
	memory := &c.key.Account.Memory
	if memory.Lock(); !c.recall(memory) {
		memory.Unlock()
		c.load(ctx, recallTimeout)
		memory.Lock()
		c.recall(memory)
	}
	c.gauges.limits, c.gauges.bursts = c.gauges.limits[:0], c.gauges.bursts[:0]
	for i, limits := 0, c.call.Limits(); i < len(limits); i++ {
		if l := &limits[i]; !l.Shadow {
			reading := c.alone.spend(c.bucketOf(l), c.now, l.Units, l.Capacity, 0)
			c.gauges.limits = append(c.gauges.limits, limitGauge{Limit: l, Reading: reading, countsAs: policy.Bucket})
		}
	}
	return memory
}

func (c *check) bucketOf(l *policy.Limit) bucketID {
	id := bucketID{account: c.call.Account, window: l.Window, algorithm: l.Algorithm}
	if l.Keyed {
		id.key = c.call.Key
	}
	return id
}
