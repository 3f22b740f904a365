package enforce

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

// loadPatience, in Redis timeouts, is past the time in which a load gives up on Postgres.
const loadPatience = 10

// load brings the call's counters from the ledger to Redis and to the node's memory.
func (c *check) load(ctx context.Context, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(c.running, cancel)()
	c.journal.Load(ctx, c.key.Account, c.call.LedgerCounters(nil))
}

// eachCounter visits the call's allowances and then its cap, in the order of gauges.used.
func (c *check) eachCounter(visit func(i int, counter usage.Counter)) {
	for i := range c.call.Allowances {
		visit(i, c.call.Allowances[i].Counter)
	}
	if c.call.Capped() {
		visit(len(c.call.Allowances), c.call.Cap.Counter)
	}
}

// remember keeps what Redis said of the counters, for when it or Postgres is down.
func (c *check) remember() {
	memory := &c.key.Account.Memory
	memory.Lock()
	defer memory.Unlock()
	if tab := c.call.Tab; tab != nil {
		memory.Remember(c.call.TabCounter, c.gauges.used[tab.Allowance], c.call.Order)
		return
	}
	c.eachCounter(func(i int, counter usage.Counter) { memory.Remember(counter, c.gauges.used[i], c.call.Order) })
}

// recall reads the counters from the locked memory, and reports whether it knew them all.
func (c *check) recall(memory *policy.Memory) bool {
	all := true
	c.gauges.used = c.gauges.used[:0]
	c.eachCounter(func(_ int, counter usage.Counter) {
		used, known := memory.Used(counter)
		c.gauges.used, all = append(c.gauges.used, used), all && known
	})
	return all
}

// rememberCorrection keeps the node's memory in step with an entry that Redis did not count.
func (c *check) rememberCorrection(entry *usage.Entry) {
	memory := &c.key.Account.Memory
	memory.Lock()
	defer memory.Unlock()
	spend(memory, entry)
}

// spend adds an entry to the counters that the locked memory knows.
func spend(memory *policy.Memory, entry *usage.Entry) {
	draws, _ := entry.Class(func(counter usage.Counter) int64 {
		used, _ := memory.Used(counter)
		return used
	})
	for _, draw := range append(draws, entry.Draws...) {
		memory.Add(draw.Counter, draw.Units)
	}
}
