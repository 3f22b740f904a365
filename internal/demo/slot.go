package demo

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// slot is the policy that held for a customer at one moment of its history.
type slot struct {
	plan   *plans.Plan
	origin usage.Origin
	tariff usage.Tariff
	// allowances are in spending order.
	allowances []usage.Allowance
	// burst counts the tokens of a live grant that refills, if there is one.
	burst *usage.Counter
}

func (r *replay) slotAt(t time.Time) *slot {
	id, p, stint := r.account.ID, r.account.Calendar.At(t), r.account.StintAt(t)
	s := &slot{plan: r.plans[stint.PlanID], origin: usage.Origin{Account: id, Period: p.Start.Unix(), Minute: t.Unix() / 60}}
	s.tariff = usage.Tariff{Price: s.plan.PriceAt(r.account.PricedAt(t)).ID, Since: stint.Since.Unix()}

	included := usage.Allowance{Counter: usage.Counter{Account: id, Period: p.Start.Unix(), Kind: usage.Included}, Size: usage.Unlimited}
	overage := usage.Allowance{Counter: usage.Counter{Account: id, Period: p.Start.Unix(), Kind: usage.Overage}}
	if quota := s.plan.Quota; quota != nil {
		included.Size = p.Prorate(quota.Units)
		if quota.OverageCeiling != nil {
			overage.Size = *quota.OverageCeiling
		} else if quota.Overage == plans.Bill {
			overage.Size = usage.Unlimited
		}
	}
	var before, after []usage.Allowance
	for _, g := range r.grants {
		end := g.End()
		if g.KeyID != nil || t.Before(g.StartsAt) || !end.IsZero() && !t.Before(end) {
			continue
		}
		if g.RefillMilliPerSecond > 0 {
			s.burst = &usage.Counter{Account: id, Kind: usage.GrantTokens, Ref: g.ID}
		}
		units := usage.Allowance{Counter: usage.Counter{Account: id, Kind: usage.GrantUnits, Ref: g.ID}, Size: g.ExtraUnits}
		if !end.IsZero() && end.Before(p.End) {
			before = append(before, units)
		} else {
			after = append(after, units)
		}
	}
	s.allowances = slices.Concat(before, []usage.Allowance{included}, after, []usage.Allowance{overage})
	return s
}
