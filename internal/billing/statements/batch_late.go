package statements

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
		if a.Amount, err = billing.SumIn(a.Currency, now.Charges.OverageAmount, billing.Negate(was.OverageAmount)); err != nil {
			return err
		}
		if a.Classes != (usage.Classes{}) || !billing.Equal(a.Amount, "0") {
			late = append(late, a)
		}
	}
	return insertAdjustments(ctx, b.tx, late)
}

// takeHints returns the hinted periods that can no longer get a statement.
// Any other will be read whole when it is frozen.
func (b *batch) takeHints(ctx context.Context) ([]billing.AccountPeriod, error) {
	hints, err := store.New(b.tx).HintTake(ctx, b.ids)
	if err != nil {
		return nil, fmt.Errorf("take hints of late usage: %w", err)
	}
	var periods []billing.AccountPeriod
	for _, hint := range hints {
		if k := b.byID[hint.AccountID]; time.Unix(hint.Period, 0).Before(k.frozenUntil) {
			periods = append(periods, billing.LedgerPeriod(k.account, hint.Period))
		}
	}
	slices.SortFunc(periods, func(x, y billing.AccountPeriod) int {
		return cmp.Or(cmp.Compare(x.Account.ID, y.Account.ID), x.Period.Start.Compare(y.Period.Start))
	})
	return periods, nil
}

// hintStrays leaves a hint for usage under any start that lies inside a period
// just frozen. No statement reads it, so it is stated as late usage.
func (b *batch) hintStrays(ctx context.Context, frozen []Statement) error {
	p := store.HintAddStraysParams{Included: int16(usage.Included)}
	for i := range frozen {
		if s := &frozen[i]; s.Kind == OfPeriod {
			p.Accounts, p.Starts, p.Ends = append(p.Accounts, s.AccountID), append(p.Starts, s.PeriodStart.Unix()), append(p.Ends, s.PeriodEnd.Unix())
		}
	}
	if err := store.New(b.tx).HintAddStrays(ctx, p); err != nil {
		return fmt.Errorf("look for usage outside the calendar: %w", err)
	}
	return nil
}
