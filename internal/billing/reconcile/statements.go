package reconcile

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/reconcile/store"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/usage"
)

func (s *Service) checkStatements(ctx context.Context, check *Check) error {
	err := s.eachBatch(ctx, func(ids []int64) error {
		if err := s.checkStated(ctx, check, ids); err != nil {
			return err
		}
		unequal, err := s.queries(ctx).StatementListUnequal(ctx, ids)
		for _, row := range unequal {
			of := usage.AccountPeriod{Account: row.AccountID, Period: row.PeriodStart.Unix()}
			check.add(of, row.What+" of "+statements.Reference(row.ID), row.Expected, row.Found)
		}
		return err
	})
	if err != nil {
		return err
	}
	months, err := s.queries(ctx).MonthListUnequal(ctx)
	for _, row := range months {
		check.add(usage.AccountPeriod{}, fmt.Sprintf("%s of %s %s", row.What, row.Month, row.Currency), row.Expected, row.Found)
	}
	return err
}

// checkStated prices each stated period again from the ledger.
func (s *Service) checkStated(ctx context.Context, check *Check, ids []int64) error {
	stated, err := s.queries(ctx).StatedList(ctx, ids)
	if err != nil {
		return fmt.Errorf("sum what was stated: %w", err)
	}
	byID, err := s.loadAccounts(ctx, ids)
	if err != nil {
		return err
	}
	periods := make([]billing.AccountPeriod, len(stated))
	for i, row := range stated {
		account := byID[row.AccountID]
		periods[i] = billing.AccountPeriod{Account: account, Period: account.Calendar.At(time.Unix(row.Period, 0))}
		// Usage from a node that had an older calendar is under a start of its own.
		periods[i].Period.Start = time.Unix(row.Period, 0).UTC()
	}
	priced, err := s.billing.PricePeriods(ctx, periods)
	if err != nil {
		return err
	}
	for i := range stated {
		// Late usage that is about to be adjusted explains a difference, if there is one.
		var trial Check
		trial.compareStated(&stated[i], &priced[i])
		switch check.Compared++; {
		case trial.Different == 0:
		case stated[i].InFlight:
			check.InFlight++
		default:
			check.compareStated(&stated[i], &priced[i])
		}
	}
	return nil
}

func (c *Check) compareStated(stated *store.StatedListRow, ledger *billing.Priced) {
	of, where := usage.AccountPeriod{Account: stated.AccountID, Period: stated.Period}, "stated as late usage"
	if stated.StatementID != 0 {
		reference := statements.Reference(stated.StatementID)
		where = "of " + reference + " and its late usage"
		c.compareAmounts(of, "Base price of "+reference, ledger.Charges.BaseAmount, stated.BaseAmount)
		c.compareAmounts(of, "Price of the grants of "+reference, ledger.Charges.GrantsAmount, stated.GrantsAmount)
	}
	c.compareAmounts(of, "Overage amount "+where, ledger.Charges.OverageAmount, stated.OverageAmount)
	c.compareClasses(of, where, ledger.Totals.Classes,
		usage.Classes{Included: stated.Included, Granted: stated.Granted, Overage: stated.Overage, Unbilled: stated.Unbilled})
}

func (c *Check) compareAmounts(of usage.AccountPeriod, what, expected, found string) {
	a, _ := new(big.Rat).SetString(expected)
	if b, ok := new(big.Rat).SetString(found); !ok || a.Cmp(b) != 0 {
		c.add(of, what, expected, found)
	}
}
