package statements

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/fault"
)

// maxHeldUp is the most accounts in MonthEnd.HeldUp.
const maxHeldUp = 20

// MonthEnd is how far the periods that start in one month have come.
type MonthEnd struct {
	Month   string `json:"month"`
	Open    int64  `json:"open" doc:"Periods that have not ended."`
	Waiting int64  `json:"waiting" doc:"Periods that have ended, and wait for late usage."`
	Frozen  int64  `json:"frozen" doc:"Statements."`
	Earlier int64  `json:"earlier" doc:"Accounts that have a period of an earlier month to freeze first. Theirs of this month is not counted yet."`

	Totals []Total `json:"totals" doc:"The sums of the statements, by currency."`

	BigChanges         int64    `json:"big_changes" doc:"Statements whose big_change is set."`
	WithUnbilled       int64    `json:"with_unbilled" doc:"Statements with unbilled units."`
	WaitingAdjustments int64    `json:"waiting_adjustments" doc:"Adjustments, of any month, that are on no statement yet."`
	HeldUp             []HeldUp `json:"held_up" doc:"Up to 20 accounts whose statements, of any month, could not be frozen. The log has the cause."`
}

// Total sums the statements of one currency.
type Total struct {
	Statements int64 `json:"statements"`
	Amounts
}

// HeldUp is an account for which freezing fails.
type HeldUp struct {
	Account     string    `json:"account"`
	AccountName string    `json:"account_name"`
	Since       time.Time `json:"since"`
}

// MonthEnd returns the state of a month. No month means the one that there is
// to close: the last, or this one if the last has no period.
func (s *Service) MonthEnd(ctx context.Context, actor access.Actor, month string) (m MonthEnd, err error) {
	if m.Month, err = s.monthToClose(ctx, actor, month); err != nil {
		return m, err
	}
	queries := store.New(s.store.DB(ctx))
	// In this order, a period that freezes meanwhile is still seen as waiting, and not lost.
	counts, err := queries.ScheduleCount(ctx, store.ScheduleCountParams{Month: m.Month, Now: s.store.Now()})
	if err != nil {
		return m, fmt.Errorf("count open periods: %w", err)
	}
	totals, err := queries.TotalsList(ctx, m.Month)
	if err != nil {
		return m, fmt.Errorf("read the totals of statements: %w", err)
	}
	m.Open, m.Waiting, m.Earlier, m.Totals, m.HeldUp = counts.Open, counts.Waiting, counts.Earlier, []Total{}, []HeldUp{}
	for _, t := range totals {
		m.Frozen, m.BigChanges, m.WithUnbilled = m.Frozen+t.Statements, m.BigChanges+t.BigChanges, m.WithUnbilled+t.WithUnbilled
		m.Totals = append(m.Totals, Total{Statements: t.Statements, Amounts: Amounts{
			Currency: t.Currency, BaseAmount: t.BaseAmount, GrantsAmount: t.GrantsAmount, OverageAmount: t.OverageAmount,
			AdjustmentsAmount: t.AdjustmentsAmount, TotalAmount: t.TotalAmount,
		}})
	}
	if m.WaitingAdjustments, err = queries.WaitingCount(ctx); err != nil {
		return m, fmt.Errorf("count waiting adjustments: %w", err)
	}
	failed, err := queries.ScheduleListFailed(ctx, maxHeldUp)
	if err != nil {
		return m, fmt.Errorf("list accounts that are held up: %w", err)
	}
	for _, row := range failed {
		m.HeldUp = append(m.HeldUp, HeldUp(row))
	}
	return m, nil
}

func (s *Service) monthToClose(ctx context.Context, actor access.Actor, typed string) (string, error) {
	if err := actor.Require(access.Read); err != nil {
		return "", err
	}
	var problems fault.Fields
	if month := s.checkMonth(&problems, typed); month != "" || len(problems) > 0 {
		return month, problems.Err()
	}
	now := s.store.Now()
	last := now.AddDate(0, 0, -now.Day()).Format(billing.MonthLayout)
	switch used, err := store.New(s.store.DB(ctx)).MonthInUse(ctx, last); {
	case err != nil:
		return "", fmt.Errorf("find the month to close: %w", err)
	case used:
		return last, nil
	default:
		return now.Format(billing.MonthLayout), nil
	}
}
