package enforce

import (
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// A key may read its usage pollsAtOnce times at once, and pollsPerSecond after that, on each node.
const (
	pollsAtOnce    = 200
	pollsPerSecond = 20
)

// Usage is where a key stands. Resets are in seconds from now.
type Usage struct {
	Account     string       `json:"account"`
	Plan        string       `json:"plan"`
	PeriodStart time.Time    `json:"period_start"`
	PeriodEnd   time.Time    `json:"period_end"`
	Limits      []LimitUsage `json:"limits"`
	// Quota and KeyCap are null when they are unlimited.
	Quota  *QuotaUsage  `json:"quota"`
	KeyCap *Meter       `json:"key_cap"`
	Grants []GrantUsage `json:"grants"`
	// Degraded is set when Redis is down, so that this is only what one node knows.
	Degraded bool `json:"degraded"`
}

// Meter is a limit with its live grants, as the headers give it.
type Meter struct {
	Limit        int64 `json:"limit"`
	Remaining    int64 `json:"remaining"`
	ResetSeconds int64 `json:"reset_seconds"`
}

// LimitUsage is the state of a rate limit.
type LimitUsage struct {
	Name          string          `json:"name"`
	Algorithm     plans.Algorithm `json:"algorithm"`
	Scope         plans.Scope     `json:"scope"`
	WindowSeconds int64           `json:"window_seconds"`
	Meter
}

// QuotaUsage is the state of the period's allowance.
type QuotaUsage struct {
	Meter
	Overage        plans.Overage `json:"overage"`
	OverageCeiling *int64        `json:"overage_ceiling"`
	OverageUnits   int64         `json:"overage_units"`
}

// GrantUsage is what is left of a live grant.
type GrantUsage struct {
	ID              int64        `json:"id,string"`
	EndsAt          *time.Time   `json:"ends_at"`
	ExtraUnits      int64        `json:"extra_units"`
	UnitsRemaining  int64        `json:"units_remaining"`
	BurstTokens     int64        `json:"burst_tokens"`
	TokensRemaining int64        `json:"tokens_remaining"`
	RefillPerSecond float64      `json:"refill_per_second"`
	Lifts           grants.Lifts `json:"lifts"`
}

// Usage tells a key's holder where they stand, and spends nothing. d gets the
// reply's headers, or its refusal: observe mode gives no way in here.
func (e *Enforcer) Usage(ctx context.Context, secret string, d *Decision) Usage {
	c := e.newCheck()
	defer checks.Put(c)
	d.clear()
	reason := c.identify(secret, d)
	if reason == "" {
		reason = c.poll(d)
	}
	if reason == "" {
		reason = c.peek(ctx, d, func() client.Reason { return c.prepare(counters.Peek, d) })
	}
	if reason != "" {
		d.refuse(reason)
		return Usage{}
	}
	return c.usage(d)
}

// AccountUsage is Usage for a whole account, also one that is suspended or
// closed. It leaves out what belongs to single keys.
func (e *Enforcer) AccountUsage(ctx context.Context, actor access.Actor, accountID int64) (Usage, error) {
	u, err := e.usageByID(ctx, actor, accountID, 0)
	u.Limits = slices.DeleteFunc(u.Limits, func(l LimitUsage) bool { return l.Scope == plans.ScopeKey })
	return u, err
}

// usageByID peeks as a key would, whether or not it may be used, and without its cap.
func (e *Enforcer) usageByID(ctx context.Context, actor access.Actor, accountID, keyID int64) (Usage, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return Usage{}, err
	}
	account, err := e.account(ctx, accountID)
	if err != nil {
		return Usage{}, err
	}
	c := e.newCheck()
	defer checks.Put(c)
	c.key = policy.Key{ID: keyID, Account: account, Until: policy.Never}
	var d Decision
	reason := c.peek(ctx, &d, func() client.Reason {
		c.prepare(counters.Peek, &d)
		return ""
	})
	if reason != "" {
		return Usage{}, errUnavailable
	}
	return c.usage(&d), nil
}

func (c *check) poll(d *Decision) client.Reason {
	polls := bucketID{key: c.key.ID, window: 1000}
	if c.polls.spend(polls, c.now, pollsPerSecond, pollsAtOnce, 0).Used >= pollsAtOnce {
		d.RetryAfter = 1
		return client.RateLimited
	}
	c.polls.spend(polls, c.now, pollsPerSecond, pollsAtOnce, 1)
	return ""
}

func (c *check) peek(ctx context.Context, d *Decision, setUp func() client.Reason) client.Reason {
	switch reason := c.run(ctx, setUp); {
	case reason != "":
		return reason
	case c.call.Status != counters.Down:
		c.gauges.read(&c.call)
		c.remember()
	case c.config.FailClosed:
		return client.Unavailable
	default:
		c.gaugeAlone(ctx, d).Unlock()
	}
	d.Allowed, d.priced = true, true
	c.explain(d, true)
	return ""
}

func (c *check) usage(d *Decision) Usage {
	terms, plan := c.terms, &c.terms.Plan.Source
	u := Usage{
		Account: terms.Slug, Plan: plan.Slug, Limits: []LimitUsage{}, Grants: []GrantUsage{}, Degraded: d.Degraded,
		PeriodStart: time.Unix(terms.Period, 0).UTC(), PeriodEnd: time.UnixMilli(terms.PeriodEnd).UTC(),
	}
	for i := range c.gauges.limits {
		if l := &c.gauges.limits[i]; !l.Shadow {
			source := plan.Limits[slices.IndexFunc(plan.Limits, func(s plans.Limit) bool { return s.Name == l.Name })]
			u.Limits = append(u.Limits, LimitUsage{l.Name, source.Algorithm, source.Scope, source.WindowSeconds, c.gauges.meter(l).public()})
		}
	}
	if d.keyCap.name != "" {
		u.KeyCap = new(d.keyCap.public())
	}
	if plan.Quota != nil {
		u.Quota = &QuotaUsage{Meter: d.quota.public(), Overage: plan.Quota.Overage, OverageCeiling: plan.Quota.OverageCeiling}
	}

	grant := func(id int64) *GrantUsage {
		i := slices.IndexFunc(u.Grants, func(g GrantUsage) bool { return g.ID == id })
		if g := terms.Grant(id); i < 0 {
			i, u.Grants = len(u.Grants), append(u.Grants, GrantUsage{
				ID: id, EndsAt: g.EndsAt, ExtraUnits: g.ExtraUnits, BurstTokens: g.BurstTokens,
				RefillPerSecond: g.RefillPerSecond, Lifts: g.Lifts,
			})
		}
		return &u.Grants[i]
	}
	for i, allowance := range terms.Allowances {
		switch allowance.Kind {
		case usage.GrantUnits:
			grant(allowance.Ref).UnitsRemaining = max(0, allowance.Size-c.gauges.used[i])
		case usage.Overage:
			u.Quota.OverageUnits = c.gauges.used[i]
		default:
		}
	}
	for i := range c.gauges.bursts {
		burst := &c.gauges.bursts[i]
		grant(burst.Grant).TokensRemaining = burst.leftIn(0)
	}
	return u
}

func (m meter) public() Meter { return Meter{m.limit, m.remaining, m.reset} }
