package insight

import (
	"math/big"
	"slices"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/insight/forecast"
	"github.com/headroom/headroom/internal/plans"
)

func (r *record) option(plan plans.Plan) (o Option, err error) {
	o = Option{Plan: plan.Slug, PlanName: plan.Name, Current: plan.ID == r.current.ID, Terms: plan}
	for _, used := range r.periods {
		p := r.account.Calendar.At(used.PeriodStart)
		terms := forecast.TermsOf(plan.Quota, p, p.Start)
		over := max(0, used.Units-used.Granted-terms.Quota)
		o.UnitsShort += max(0, over-terms.Ceiling)
		// Each call that the account's own quota refused wanted at least one unit more.
		if wanted := used.Units - used.Granted + used.RefusedByReason[client.QuotaExceeded]; wanted > terms.Quota+terms.Ceiling {
			o.Obstacle = QuotaTooSmall
		}
		charges, err := billing.PriceOn(*r.account, p, plan, min(over, terms.Ceiling), r.currency)
		if err != nil {
			return o, err
		}
		o.Amounts = append(o.Amounts, charges.Amounts)
	}
	if o.Total, err = billing.Sum(o.Amounts...); err != nil {
		return o, err
	}
	o.total, _ = new(big.Rat).SetString(o.Total.TotalAmount)
	if r.currency != "" && plan.Currency() != "" && plan.Currency() != r.currency {
		o.Obstacle = OtherCurrency
	} else if o.Obstacle == "" {
		o.Obstacle, o.Cause = r.refusal(&plan, o.Current)
	}
	o.OtherCosts = r.costsOtherwise(&plan, &r.current) || r.costsOtherwise(&r.current, &plan)
	return o, nil
}

// refusal finds a blocked endpoint that was called, or a rate limit that cannot
// admit the busiest day even if it came evenly.
func (r *record) refusal(plan *plans.Plan, current bool) (Obstacle, string) {
	for _, override := range plan.Overrides {
		if name, called := r.called[override.EndpointID]; called && override.Blocked {
			return EndpointBlocked, name
		}
	}
	const longestDaySeconds = 25 * 60 * 60
	for _, l := range plan.Limits {
		windows := float64(longestDaySeconds/l.WindowSeconds + 1)
		if !current && !l.Shadow && l.Scope == plans.ScopeAccount && float64(r.busiestDay) > windows*float64(l.Limit)+float64(l.AtOnce()) {
			return RateTooLow, l.Name
		}
	}
	return "", ""
}

// costsOtherwise reports whether a gives an endpoint that was called a cost that b does not.
func (r *record) costsOtherwise(a, b *plans.Plan) bool {
	return slices.ContainsFunc(a.Overrides, func(own plans.Override) bool {
		_, called := r.called[own.EndpointID]
		return called && own.Cost != nil && !slices.ContainsFunc(b.Overrides, func(other plans.Override) bool {
			return other.EndpointID == own.EndpointID && other.Cost != nil && *other.Cost == *own.Cost
		})
	})
}
