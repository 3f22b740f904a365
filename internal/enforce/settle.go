package enforce

import (
	"context"
	"slices"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage"
)

// Settle replaces a hold's estimate with the real cost, once. The difference
// belongs to the period and terms of the check. Its errors are fault errors.
func (e *Enforcer) Settle(ctx context.Context, holdID string, cost int64) error {
	c := e.newCheck()
	defer checks.Put(c)

	var fields fault.Fields
	fields.Units("cost", cost)
	tag, signed := e.holds.open(holdID, &c.hold)
	if !signed {
		fields.Add("hold_id", "is not one that a check of this installation returned")
	}
	if err := fields.Err(); err != nil {
		return err
	}
	account, err := e.account(ctx, c.hold.Account)
	if err != nil {
		return err
	}
	c.key = policy.Key{ID: c.hold.Key, Account: account}
	// Past terms are worked out anew each time, and a weighed refund needs none.
	if c.findTab(); c.tab != nil || cost > c.hold.cost || c.hold.alone == 1 {
		c.terms = account.Terms(c.hold.at, c.hold.Key)
	}

	entry, ended := c.correction(cost), false
	entry.Mark = c.hold.mark(cost)
	// Redis remembers a settlement for onceMillis, so that settling does not fill
	// it. For an older hold, or one that has ended, the ledger is asked too.
	if c.now >= min(c.hold.at+onceMillis, c.hold.end) {
		if first, found := e.journal.Counted(ctx, entry.Mark); found && (first.Value == cost || c.now < c.hold.end) {
			return settledAt(first.Value, cost)
		}
	}
	reason := c.run(ctx, func() client.Reason {
		if ended = c.now >= c.hold.end; ended {
			return client.Unavailable
		}
		c.prepareSettlement(&entry, tag, cost)
		return ""
	})
	switch {
	case ended:
		return fault.On(fault.Gone, "hold_id", "has ended, so what it was last charged at stands")
	case reason != "":
		return errUnavailable
	case c.call.Status == counters.Repeated:
		// The node that took the first one had it only in memory. The mark keeps it to once.
		if c.hold.alone == 1 && c.call.Remembered(0) == cost && !e.journal.Add(&entry) {
			return errUnavailable
		}
		return settledAt(c.call.Remembered(0), cost)
	case c.call.Status == counters.Down, c.call.Status == counters.Charged && c.hold.alone == 1:
		if !e.journal.Add(&entry) {
			return errUnavailable
		}
		c.rememberCorrection(&entry)
	}
	return nil
}

func settledAt(first, cost int64) error {
	if first == cost {
		return nil
	}
	return fault.On(fault.Conflict, "cost", "differs from %d, at which the hold was settled", first)
}

var errUnavailable = fault.New(fault.Unavailable, "Headroom is overloaded, stopping or without Redis. Try again.")

// account finds an account that may be newer than this node's policy.
func (e *Enforcer) account(ctx context.Context, id int64) (*policy.Account, error) {
	account, ok := e.policy.Account(id)
	if !ok {
		e.Sync(ctx)
		if account, ok = e.policy.Account(id); !ok {
			return nil, fault.New(fault.Unavailable, "This node does not know the account yet. Try again.")
		}
	}
	return account, nil
}

// correction returns the entry that takes the hold to cost without Redis. Units
// go back in the reverse of the order in which they were drawn.
func (c *check) correction(cost int64) usage.Entry {
	h := &c.hold
	entry, difference := usage.Entry{Origin: h.Origin, Tariff: h.Tariff}, cost-h.cost
	if difference > 0 || h.alone == 1 {
		entry.Unclassed, entry.Allowances = difference, c.terms.Allowances
	} else {
		rest := -difference
		for _, draw := range slices.Backward(h.draws) {
			if give := min(rest, draw.Units); give > 0 {
				entry.Draws, rest = append(entry.Draws, usage.Draw{Counter: draw.Counter, Units: -give}), rest-give
			}
		}
	}
	if h.capped == 1 && difference != 0 {
		entry.Draws = append(entry.Draws, usage.Draw{Counter: capCounter(&h.Origin), Units: difference})
	}
	return entry
}

// prepareSettlement sets the call up to make the correction in Redis. A hold
// from a time when Redis was down is corrected in the ledger, where it was
// classed, and Redis only sees to it that this happens once.
func (c *check) prepareSettlement(entry *usage.Entry, tag [tagSize]byte, cost int64) {
	h, call := &c.hold, &c.call
	call.Op, call.Cost, call.From, call.Until = counters.Adjust, 0, 0, h.end
	call.Plan, call.Bursts, call.Allowances, call.Cap = nil, nil, nil, usage.Allowance{}
	call.Origin, call.Tariff = h.Origin, h.Tariff
	c.memo = append(c.memo[:0], cost)
	call.Mark, call.Once, call.Memo = usage.Mark{}, usage.Mark{ID: tag, Expires: min(h.end, c.now+onceMillis)}, c.memo
	if h.alone == 1 {
		return
	}
	call.Cost, call.Mark, call.Allowances = cost-h.cost, entry.Mark, entry.Allowances
	for _, draw := range entry.Draws {
		if draw.Kind == usage.KeyCap {
			call.Cap = usage.Allowance{Counter: draw.Counter, Size: usage.Unlimited}
		} else {
			call.Allowances = append(call.Allowances, usage.Allowance{Counter: draw.Counter, Size: -draw.Units})
		}
	}
}
