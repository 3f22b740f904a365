package views

import (
	"strings"

	"github.com/headroom/headroom/internal/plans"
)

// rate says what a limit admits: "100 units per 10 seconds".
func rate(l plans.Limit) string { return count(l.Limit, "unit") + " " + per(l.WindowSeconds) }

// limitDetail says who shares a limit and how it counts.
func limitDetail(l plans.Limit) string {
	words := "Shared by all keys"
	if l.Scope == plans.ScopeKey {
		words = "For each key"
	}
	switch l.Algorithm {
	case plans.Sliding:
		words += ", over a sliding window."
	case plans.Fixed:
		words += ", in fixed windows."
	case plans.Log:
		words += ", exactly, in any trailing window."
	case plans.Bucket:
		words += ", saving up to " + count(l.AtOnce(), "unit") + " to spend at once."
	}
	if l.Shadow {
		words += " In shadow mode: it refuses nothing."
	}
	return words
}

func quotaWords(q *plans.Quota) string {
	if q == nil {
		return "Unlimited"
	}
	return count(q.Units, "unit") + " per month"
}

// overageWords says what happens once a quota is spent.
func overageWords(q *plans.Quota) string {
	switch {
	case q == nil:
		return ""
	case q.Overage == plans.Block:
		return "Beyond that, calls are refused."
	case q.OverageCeiling != nil:
		return "Up to " + Number(*q.OverageCeiling) + " more are billed as overage."
	default:
		return "More is billed as overage."
	}
}

func basePriceWords(p *plans.Price) string {
	if p == nil {
		return "Free"
	}
	return price(p.Base, p.Currency) + " per month"
}

// overagePriceWords is empty where no overage is charged.
func overagePriceWords(plan plans.Plan) string {
	p := plan.Price
	if p == nil || plan.Quota == nil || plan.Quota.Overage != plans.Bill {
		return ""
	}
	var steps []string
	if p.OveragePerUnit != "" {
		steps = append(steps, price(p.OveragePerUnit, p.Currency)+" a unit")
	}
	for _, tier := range p.OverageTiers {
		step := price(tier.PerUnit, p.Currency) + " a unit"
		if tier.UpTo != nil {
			step += " up to " + Number(*tier.UpTo)
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return ""
	}
	return "Overage costs " + strings.Join(steps, ", then ") + "."
}

func overrideWords(o plans.Override) string {
	if o.Blocked {
		return "Blocked"
	}
	return count(*o.Cost, "unit")
}

// PlanPath is the address of a plan's page.
func PlanPath(slug string) string { return "/plans/" + slug }
