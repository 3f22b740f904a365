package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/billing/reconcile/store"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

func (s *Service) checkBreakdowns(ctx context.Context, check *Check) error {
	named := map[int64]bool{}
	return s.eachSnapshot(ctx, func(ctx context.Context, ids []int64) error {
		backlog, err := s.series.Backlog(ctx)
		if err != nil {
			return err
		}
		for _, id := range backlog.Corrupt {
			if !named[id] {
				named[id] = true
				check.add(usage.AccountPeriod{}, fmt.Sprintf("Row %d of usage detail", id), "readable", "corrupt")
			}
		}
		if err := s.checkPeriods(ctx, check, ids, backlog); err != nil {
			return err
		}
		grants, err := s.queries(ctx).GrantListUnequal(ctx, store.GrantListUnequalParams{
			Accounts: ids, Lifetime: int16(usage.GrantUnits), ByPeriod: int16(usage.Granted),
		})
		for _, g := range grants {
			check.add(usage.AccountPeriod{Account: g.AccountID}, fmt.Sprintf("Units of grant %d, by period", g.GrantID), g.Lifetime, g.ByPeriod)
		}
		return err
	})
}

func (s *Service) checkPeriods(ctx context.Context, check *Check, ids []int64, backlog series.Backlog) error {
	byDay, gaps, err := s.series.Verify(ctx, ids)
	if err != nil {
		return err
	}
	counted, err := s.queries(ctx).PeriodList(ctx, ids)
	if err != nil {
		return fmt.Errorf("list periods: %w", err)
	}
	for _, row := range counted {
		p := usage.AccountPeriod{Account: row.AccountID, Period: row.Period}
		days := byDay[p]
		days.Add(backlog.Waiting[p])
		byDay[p] = days
	}
	periods := slices.SortedFunc(maps.Keys(byDay), func(a, b usage.AccountPeriod) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Period, b.Period))
	})
	totals, err := usage.ReadTotals(ctx, s.store.DB(ctx), periods)
	if err != nil {
		return err
	}
	keptSince := s.series.KeptSince().Unix()
	for _, p := range periods {
		check.Compared++
		t := totals[p]
		var priced int64
		for _, used := range t.OverageByTariff {
			priced += used.Units
		}
		check.compare(p, "Overage units by price", t.Overage, priced)
		if p.Period >= keptSince {
			whole := series.Figures{Requests: t.Requests, Refused: t.Refused, Observed: t.Observed, Shadowed: t.Shadowed, Classes: t.Classes}
			check.compareFigures(p, "by day", whole, byDay[p])
		}
	}
	for _, gap := range gaps {
		check.compareFigures(gap.AccountPeriod, "on "+gap.Date+" by "+gap.By, gap.Day, gap.Parts)
	}
	return nil
}

func (c *Check) compareFigures(of usage.AccountPeriod, where string, expected, found series.Figures) {
	c.compareClasses(of, where, expected.Classes, found.Classes)
	c.compare(of, "Allowed calls "+where, expected.Requests, found.Requests)
	c.compare(of, "Refused calls "+where, expected.Refused, found.Refused)
	c.compare(of, "Observed calls "+where, expected.Observed, found.Observed)
	c.compare(of, "Shadow refusals "+where, expected.Shadowed, found.Shadowed)
}
