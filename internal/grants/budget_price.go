package grants

import (
	"context"
	"math/big"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/grants/store"
	"github.com/headroom/headroom/internal/plans"
)

// freeUnits returns how many of a checked grant's extra units are not paid for.
// A tier's price is an admin's, and pays for all. A manager's own price pays only
// for what it buys at the plan's list price, so a token price buys next to nothing.
func freeUnits(ctx context.Context, db change.DB, g store.GrantInsertParams) (int64, error) {
	if g.Tier != nil || g.Price == nil {
		return TierInput{ExtraUnits: g.ExtraUnits, Price: g.Price}.BudgetUnits(), nil
	}
	paid := positive(*g.Price)
	if paid == nil {
		return g.ExtraUnits, nil
	}
	found, err := accounts.Load(ctx, db, []int64{g.AccountID})
	if err != nil {
		return 0, err
	}
	account := &found[0]
	plan, err := plans.LoadOne(ctx, db, account.StintAt(g.CreatedAt).PlanID)
	if err != nil {
		return 0, err
	}
	each := listPrice(plan.PriceAt(account.PricedAt(g.CreatedAt)).Price, plan.Quota)
	if each == nil {
		return g.ExtraUnits, nil
	}
	bought := paid.Quo(paid, each)
	if bought.Cmp(big.NewRat(g.ExtraUnits, 1)) >= 0 {
		return 0, nil
	}
	return g.ExtraUnits - new(big.Int).Quo(bought.Num(), bought.Denom()).Int64(), nil
}

// listPrice returns what a unit costs on a plan: its lowest overage price above
// 0, or else its base price over its quota. It is nil if there is neither.
func listPrice(price plans.Price, quota *plans.Quota) *big.Rat {
	lowest := positive(price.OveragePerUnit)
	for _, tier := range price.OverageTiers {
		if each := positive(tier.PerUnit); each != nil && (lowest == nil || each.Cmp(lowest) < 0) {
			lowest = each
		}
	}
	if base := positive(price.Base); lowest == nil && base != nil && quota != nil && quota.Units > 0 {
		return base.Quo(base, big.NewRat(quota.Units, 1))
	}
	return lowest
}

// positive reads a decimal, and returns nil unless it is above 0.
func positive(decimal string) *big.Rat {
	if n, ok := new(big.Rat).SetString(decimal); ok && n.Sign() > 0 {
		return n
	}
	return nil
}
