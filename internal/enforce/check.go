package enforce

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage"
)

// check is the working state of one decision. Its slices are reused.
type check struct {
	*Enforcer
	now      int64
	key      policy.Key
	terms    *policy.Terms
	tab      *policy.Tab
	matched  []*endpoints.Endpoint
	call     counters.Call
	gauges   gauges
	memo     []int64
	hold     hold
	decision Decision
}

var checks = sync.Pool{New: func() any { return new(check) }}

func (e *Enforcer) newCheck() *check {
	c, _ := checks.Get().(*check)
	c.Enforcer, c.now = e, e.clock.Millis()
	return c
}

// Check decides a call. Its errors are fault errors.
func (e *Enforcer) Check(ctx context.Context, req client.Request) (client.Decision, error) {
	c := e.newCheck()
	defer checks.Put(c)
	if err := c.decide(ctx, &req, &c.decision); err != nil {
		return client.Decision{}, err
	}
	return c.decision.Public(), nil
}

// Decide is Check into the caller's Decision, without allocating. It keeps none
// of the request's strings.
func (e *Enforcer) Decide(ctx context.Context, req *client.Request, d *Decision) error {
	c := e.newCheck()
	defer checks.Put(c)
	return c.decide(ctx, req, d)
}

func (c *check) decide(ctx context.Context, req *client.Request, d *Decision) error {
	if err := validate(req); err != nil {
		return err
	}
	// A call that is sent to Redis runs to its end, so that the caller learns of every charge.
	if err := ctx.Err(); err != nil {
		return err
	}
	d.clear()
	table := c.policy.Endpoints()
	c.matched = table.Match(req.Method, req.Path, c.matched[:0])
	if req.MethodOverride != "" {
		for method := range strings.SplitSeq(req.MethodOverride, ",") {
			c.matched = table.Match(strings.TrimSpace(method), req.Path, c.matched)
		}
	}
	if allPublic(c.matched) {
		d.Allowed, d.priced = true, true
		c.metrics.count(d)
		return nil
	}

	reason := c.identify(req.Key, d)
	if reason != "" {
		c.conclude(d, reason)
		return nil
	}
	reason = c.run(ctx, func() client.Reason {
		if reason := c.prepare(counters.Check, d); reason != "" {
			return reason
		}
		return c.price(req, d)
	})
	if reason == "" {
		var err error
		if reason, err = c.judge(ctx, req, d); err != nil {
			return err
		}
	}
	if c.conclude(d, reason); reason != "" {
		c.recordRefusal(d)
	}
	return nil
}

func allPublic(readings []*endpoints.Endpoint) bool {
	for _, endpoint := range readings {
		if !endpoint.Public {
			return false
		}
	}
	return true
}

func (c *check) identify(secret string, d *Decision) client.Reason {
	c.terms = nil
	if secret == "" {
		return client.KeyMissing
	}
	var known bool
	if c.key, known = c.policy.Key(secret); !known {
		return client.KeyInvalid
	}
	d.KeyID = c.key.ID
	return ""
}

// prepare sets the call up from the terms at c.now, and says if the key may not be used.
func (c *check) prepare(op counters.Op, d *Decision) client.Reason {
	key, call := &c.key, &c.call
	// Read this early, the tab is fetched from main memory while the terms are.
	c.findTab()
	terms := key.Account.Terms(c.now, key.ID)
	c.terms, d.Account = terms, terms.Slug

	call.Op, call.Cost, call.From, call.Until = op, 0, terms.From, min(terms.Until, key.Until)
	call.Plan, call.Bursts, call.Allowances = terms.Plan, terms.Bursts, terms.Allowances
	call.Origin = usage.Origin{Account: key.Account.ID, Key: key.ID, Period: terms.Period, Minute: c.now / 60_000}
	call.Tariff, call.Cap = terms.Tariff, usage.Allowance{}
	call.Mark, call.Once, call.Memo = usage.Mark{}, usage.Mark{}, nil
	if key.Counted {
		call.Cap = usage.Allowance{Counter: capCounter(&call.Origin), Size: key.Cap}
	}

	switch {
	case key.Revoked:
		return client.KeyRevoked
	case c.now >= key.Until:
		return client.KeyExpired
	case terms.Closed:
		return client.AccountClosed
	case terms.Suspended:
		return client.AccountSuspended
	default:
		return ""
	}
}

func capCounter(origin *usage.Origin) usage.Counter {
	return usage.Counter{Account: origin.Account, Period: origin.Period, Kind: usage.KeyCap, Ref: origin.Key}
}

func (c *check) price(req *client.Request, d *Decision) client.Reason {
	charge := c.terms.Plan.Dearest(c.matched)
	c.call.Endpoint = charge.Endpoint
	if charge.Blocked {
		return client.EndpointBlocked
	}
	if req.Cost != nil {
		charge.Cost = *req.Cost
	}
	c.call.Cost, d.Cost, d.priced = charge.Cost, charge.Cost, true
	if req.HoldSeconds > 0 {
		c.beginHold(req.HoldSeconds)
	}
	if req.IdempotencyKey != "" {
		c.markOnce(req)
	}
	return ""
}

// judge turns the call's result into the decision, and returns why if it is a refusal.
func (c *check) judge(ctx context.Context, req *client.Request, d *Decision) (client.Reason, error) {
	if c.call.Status == counters.Down {
		reason := c.judgeAlone(ctx, req, d)
		if reason != "" && c.call.Sent && req.IdempotencyKey != "" {
			// Redis may have allowed it, and would say so to a repeat. A refusal must be free.
			return "", fault.New(fault.Unavailable, "Redis did not answer, and may have allowed this check. Repeat it with the same idempotency_key.")
		}
		return reason, nil
	}
	c.gauges.read(&c.call)
	c.remember()
	c.keepTab()
	if reason := c.explain(d, c.call.Status != counters.Untouched); c.call.Status == counters.Untouched {
		// What the script refused never passes, even if no limit here explains it.
		return cmp.Or(reason, client.Unavailable), nil
	}
	if c.call.Status == counters.Repeated {
		if err := c.recallOnce(d); err != nil {
			return "", err
		}
	} else {
		c.recordShadows()
	}
	if req.HoldSeconds > 0 {
		c.hold.draws = c.call.Draws(c.hold.draws[:0])
		d.HoldID = c.holds.sign(&c.hold)
	}
	return "", nil
}
