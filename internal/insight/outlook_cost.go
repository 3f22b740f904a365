package insight

import (
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/usage"
)

// ForecastAmount returns what the period's overage would cost by its end: what
// is owed so far, and the rest at the price in force when it is forecast to be used.
func (o *Outlook) ForecastAmount() (string, error) {
	if o.Currency == "" || o.Forecast.Overage <= o.Overage {
		return o.OverageAmount, nil
	}
	points := o.Forecast.Points
	priceAt := func(i int) usage.Tariff {
		at := points[i].At
		return usage.Tariff{Price: o.Plans[o.Account.StintAt(at).PlanID].PriceAt(o.Account.PricedAt(at)).ID}
	}
	// Past overage is priced only to carry the tiers' count, and is taken off again.
	basis := billing.Basis{
		Account: o.Account, Period: o.Account.Calendar.At(o.PeriodStart), Currency: o.Currency, Plans: o.Plans,
		Overage: []usage.PricedUnits{{Tariff: priceAt(0), Units: o.Overage}},
	}
	past, err := billing.Price(basis)
	if err != nil {
		return "", err
	}
	for i := range len(points) - 1 {
		if tariff := priceAt(i); tariff != basis.Overage[len(basis.Overage)-1].Tariff {
			basis.Overage = append(basis.Overage, usage.PricedUnits{Tariff: tariff})
		}
		basis.Overage[len(basis.Overage)-1].Units += points[i+1].Overage - points[i].Overage
	}
	all, err := billing.Price(basis)
	if err != nil {
		return "", err
	}
	return billing.SumIn(o.Currency, o.OverageAmount, all.OverageAmount, billing.Negate(past.OverageAmount))
}
