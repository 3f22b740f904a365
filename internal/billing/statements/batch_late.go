package statements

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/usage"
)

// adjustLateUsage makes an adjustment for each hinted period whose ledger is not
// what was stated. Its amount is the period's overage as it is priced now, less
// all that was charged for it. So late units fall in the tiers that they would
// have, and however they trickle in, the sum is rounded as one statement's is.
func (b *batch) adjustLateUsage(ctx context.Context) error {
	periods, err := b.takeHints(ctx)
	if err != nil || len(periods) == 0 {
		return err
	}
	priced, err := b.billing.PricePeriods(ctx, periods)
	if err != nil {
		return err
	}
	var params store.StatedSumParams
	for _, p := range periods {
		params.Accounts, params.Starts = append(params.Accounts, p.Account.ID), append(params.Starts, p.Period.Start)
	}
	stated, err := store.New(b.tx).StatedSum(ctx, params)
	if err != nil {
		return fmt.Errorf("sum what was stated: %w", err)
	}
	var late []Adjustment
	for i, was := range stated {
		now := &priced[i]
		a := newAdjustment(LateUsage, now.Account, now.Period, now.Charges.Currency)
		a.Classes = usage.Classes{
			Included: now.Totals.Included - was.Included, Granted: now.Totals.Granted - was.Granted,
			Overage: now.Totals.Overage - was.Overage, Unbilled: now.Totals.Unbilled - was.Unbilled,
		}
		a.Amount = billing.SumIn(a.Currency, now.Charges.OverageAmount, negate(was.OverageAmount))
		if a.Classes != (usage.Classes{}) || !isZero(a.Amount) {
			late = append(late, a)
		}
	}
	return insertAdjustments(ctx, b.tx, late)
}

// takeHints returns the hinted periods that can no longer get a statement, each
// once. Any other will be read whole when it is frozen.
func (b *batch) takeHints(ctx context.Context) ([]billing.AccountPeriod, error) {
	hints, err := store.New(b.tx).HintTake(ctx, b.ids)
	if err != nil {
		return nil, fmt.Errorf("take hints of late usage: %w", err)
	}
	var periods []billing.AccountPeriod
	for _, hint := range hints {
		if k, start := b.byID[hint.AccountID], time.Unix(hint.Period, 0); start.Before(k.frozenUntil) {
			periods = append(periods, billing.AccountPeriod{Account: k.account, Period: k.account.Calendar.At(start)})
		}
	}
	compare := func(x, y billing.AccountPeriod) int {
		return cmp.Or(cmp.Compare(x.Account.ID, y.Account.ID), x.Period.Start.Compare(y.Period.Start))
	}
	slices.SortFunc(periods, compare)
	return slices.CompactFunc(periods, func(x, y billing.AccountPeriod) bool { return compare(x, y) == 0 }), nil
}

func negate(amount string) string {
	if positive, negative := strings.CutPrefix(amount, "-"); negative {
		return positive
	}
	return "-" + amount
}

func isZero(amount string) bool { return strings.Trim(amount, "-0.") == "" }
