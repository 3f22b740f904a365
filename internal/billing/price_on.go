package billing

import (
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// PriceOn is what a period with the given overage would have cost, had the
// account spent all of it on one plan at that plan's newest price. It leaves
// out grants, which cost the same on any plan. currency is the account's.
func PriceOn(account accounts.Account, p period.Period, plan plans.Plan, overage int64, currency string) (Charges, error) {
	plan.Prices = plan.Prices[len(plan.Prices)-1:]
	account.Stints = []accounts.Stint{{PlanID: plan.ID}}
	return Price(Basis{
		Account: &account, Period: p, Currency: currency, Plans: map[int64]*plans.Plan{plan.ID: &plan},
		Overage: []usage.PricedUnits{{Tariff: usage.Tariff{Price: plan.Prices[0].ID}, Units: overage}},
	})
}
