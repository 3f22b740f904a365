package reconcile

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/reconcile/store"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/usage"
)

func (s *Service) checkStatements(ctx context.Context, check *Check) error {
	err := s.eachSnapshot(ctx, func(ctx context.Context, ids []int64) error {
		if err := s.checkAdjustments(ctx, check, ids); err != nil {
			return err
		}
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
	numbers, err := s.queries(ctx).StatementCount(ctx)
	if err != nil {
		return fmt.Errorf("count statements: %w", err)
	}
	check.compare(usage.AccountPeriod{}, "Statements up to "+statements.Reference(numbers.Last), numbers.Last, numbers.Statements)
	months, err := s.queries(ctx).MonthListUnequal(ctx)
	for _, row := range months {
		check.add(usage.AccountPeriod{}, fmt.Sprintf("%s of %s %s", row.What, row.Month, row.Currency), row.Expected, row.Found)
	}
	return err
}

// checkStated prices each stated period again from the ledger.
func (s *Service) checkStated(ctx context.Context, check *Check, ids []int64) error {
	stated, err := s.queries(ctx).StatedList(ctx, store.StatedListParams{Accounts: ids, Included: int16(usage.Included)})
	if err != nil {
		return fmt.Errorf("sum what was stated: %w", err)
	}
	byID, err := s.loadAccounts(ctx, ids)
	if err != nil {
		return err
	}
	if err := s.checkSchedule(ctx, check, ids, byID, stated); err != nil {
		return err
	}
	periods := make([]billing.AccountPeriod, len(stated))
	for i, row := range stated {
		periods[i] = billing.LedgerPeriod(byID[row.AccountID], row.Period)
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
	if !billing.Equal(expected, found) {
		c.add(of, what, expected, found)
	}
}
