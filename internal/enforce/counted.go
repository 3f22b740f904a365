package enforce

import (
	"context"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage"
)

// Counted returns what Redis has of the ledger counters that a key's next call
// would draw on, and spends nothing. A keyID of 0 leaves out what belongs to
// single keys, and capped adds the key's cap. It fails while Redis is down.
func (e *Enforcer) Counted(ctx context.Context, actor access.Actor, accountID, keyID int64, capped bool) (map[usage.Counter]int64, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	account, err := e.account(ctx, accountID)
	if err != nil {
		return nil, err
	}
	c := e.newCheck()
	defer checks.Put(c)
	c.key = policy.Key{ID: keyID, Account: account, Until: policy.Never, Counted: capped, Cap: usage.Unlimited}
	var d Decision
	reason := c.peek(ctx, &d, func() client.Reason {
		c.prepare(counters.Peek, &d)
		return ""
	})
	if reason != "" || d.Degraded {
		return nil, fault.New(fault.Unavailable, "Redis does not answer.")
	}
	counted := map[usage.Counter]int64{}
	for i, allowance := range c.terms.Allowances {
		counted[allowance.Counter] = c.gauges.used[i]
	}
	if capped {
		counted[c.call.Cap.Counter] = c.gauges.used[len(c.terms.Allowances)]
	}
	for _, burst := range c.gauges.bursts {
		if burst.Refill == 0 {
			counted[usage.Counter{Account: accountID, Kind: usage.GrantTokens, Ref: burst.Grant}] = burst.Used
		}
	}
	return counted, nil
}
