package billing

import (
	"time"

	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

func (p *Priced) sheet() *sheet { return &sheet{Basis: p.Basis, totals: p.Totals, charges: p.Charges} }

// Usage returns the period's figures and amounts.
func (p *Priced) Usage() Usage { return p.sheet().usage() }

// Reportable reports whether the account was open in the period, or has units or charges in it.
func (p *Priced) Reportable() bool { return p.sheet().reportable() }

// PlanAt returns the plan in force at the period's instant that is nearest to t.
func (p *Priced) PlanAt(t time.Time) *plans.Plan { return p.sheet().planAt(t) }

// Worth returns what units would have cost as the period's only overage, at
// the price in force at t.
func (p *Priced) Worth(units int64, t time.Time) (Amounts, error) {
	b := p.Basis
	price := p.PlanAt(t).PriceAt(b.Account.PricedAt(t))
	b.Overage = []usage.PricedUnits{{Tariff: usage.Tariff{Price: price.ID}, Units: units}}
	charges, err := Price(b)
	return Sum(Amounts{Currency: charges.Currency, OverageAmount: charges.OverageAmount}), err
}
