package impact

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"

	"github.com/headroom/headroom/internal/plans"
)

// priceRise says how the price rises, or returns "" if no part of it does.
func priceRise(before, after plans.Plan) string {
	if after.Price == nil {
		return ""
	}
	old, price := *cmp.Or(before.Price, &plans.Price{}), *after.Price
	var rises []string
	if above(price.Base, old.Base) {
		rises = append(rises, fmt.Sprintf("The monthly price rises from %s to %s %s.", cmp.Or(old.Base, "0"), price.Base, price.Currency))
	}
	if after.Quota != nil && after.Quota.Overage == plans.Bill {
		for _, unit := range append(tierStarts(old), tierStarts(price)...) {
			if was, is := unitPrice(old, unit), unitPrice(price, unit); above(is, was) {
				rises = append(rises, fmt.Sprintf("An overage unit rises from %s to %s %s.", was, is, price.Currency))
				break
			}
		}
	}
	return strings.Join(rises, " ")
}

// above compares two checked amounts. An empty one is zero.
func above(a, b string) bool {
	x, _ := new(big.Rat).SetString(cmp.Or(a, "0"))
	y, _ := new(big.Rat).SetString(cmp.Or(b, "0"))
	return x.Cmp(y) > 0
}

// tierStarts returns the overage units at which a unit's price may change.
func tierStarts(price plans.Price) []int64 {
	starts := []int64{1}
	for _, tier := range price.OverageTiers {
		if tier.UpTo != nil {
			starts = append(starts, *tier.UpTo+1)
		}
	}
	return starts
}

// unitPrice returns the price of a period's nth unit of overage.
func unitPrice(price plans.Price, n int64) string {
	for _, tier := range price.OverageTiers {
		if tier.UpTo == nil || n <= *tier.UpTo {
			return tier.PerUnit
		}
	}
	return cmp.Or(price.OveragePerUnit, "0")
}
