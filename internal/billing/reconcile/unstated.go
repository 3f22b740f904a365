package reconcile

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/reconcile/store"
	"github.com/headroom/headroom/internal/usage"
)

// checkAdjustments names those that will be billed twice, or never.
func (s *Service) checkAdjustments(ctx context.Context, check *Check, ids []int64) error {
	misplaced, err := s.queries(ctx).AdjustmentListMisplaced(ctx, ids)
	if err != nil {
		return fmt.Errorf("find where adjustments are: %w", err)
	}
	for _, a := range misplaced {
		found := "neither"
		if a.Waiting {
			found = "both"
		}
		of := usage.AccountPeriod{Account: a.AccountID, Period: a.PeriodStart.Unix()}
		check.add(of, fmt.Sprintf("Adjustment %d", a.ID), "waiting or on a statement", found)
	}
	return nil
}

// checkSchedule names the accounts that can't be frozen, and the time in which one
// was open that has no statement and will get none. stated is in order of period.
func (s *Service) checkSchedule(ctx context.Context, check *Check, ids []int64, byID map[int64]*accounts.Account, stated []store.StatedListRow) error {
	schedule, err := s.queries(ctx).ScheduleList(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the schedule: %w", err)
	}
	covered := make(map[int64]time.Time, len(byID))
	for id, account := range byID {
		covered[id] = account.FirstBilled()
	}
	// A nil next means that nothing follows.
	checkGap := func(id int64, next *time.Time) {
		if account, from := byID[id], covered[id]; !account.ClosedAt(from) && (next == nil || next.After(from)) {
			of := usage.AccountPeriod{Account: id, Period: account.Calendar.At(from).Start.Unix()}
			check.add(of, "Statement", "frozen or scheduled", "missing")
		}
	}
	for _, row := range stated {
		if start := time.Unix(row.Period, 0); row.StatementID != 0 {
			checkGap(row.AccountID, &start)
			if end := byID[row.AccountID].Calendar.At(start).End; end.After(covered[row.AccountID]) {
				covered[row.AccountID] = end
			}
		}
	}
	for _, row := range schedule {
		switch {
		case row.Failed:
			check.add(usage.AccountPeriod{Account: row.AccountID}, "Freezing", "working", "failing")
		case !row.Pending:
			checkGap(row.AccountID, row.PeriodStart)
		}
	}
	return nil
}
