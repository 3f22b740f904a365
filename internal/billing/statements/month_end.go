package statements

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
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

// Unfrozen is the next period that an account has to freeze.
type Unfrozen struct {
	Account     string    `json:"account" doc:"The account's slug."`
	AccountName string    `json:"account_name"`
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end"`
	TimeZone    string    `json:"time_zone"`
	Waiting     bool      `json:"waiting" doc:"It has ended."`
	FreezesAt   time.Time `json:"freezes_at"`
}

// Unfrozen returns a page of the periods that MonthEnd counts as waiting or
// open, the first to freeze first, and the next page's cursor or "".
func (s *Service) Unfrozen(ctx context.Context, actor access.Actor, month, after string, limit int) (page []Unfrozen, next string, err error) {
	if month, err = s.monthToClose(ctx, actor, month); err != nil {
		return nil, "", err
	}
	var problems fault.Fields
	limit = paging.Size(&problems, limit)
	params := store.ScheduleListParams{Month: month, Most: int64(limit) + 1}
	if after != "" {
		end, id, _ := strings.Cut(after, "_")
		params.AfterEnd, err = time.Parse(cursorLayout, end)
		if _, idErr := fmt.Sscan(id, &params.AfterID); err != nil || idErr != nil {
			paging.RejectCursor(&problems)
		}
	}
	if err := problems.Err(); err != nil {
		return nil, "", err
	}
	rows, err := store.New(s.store.DB(ctx)).ScheduleList(ctx, params)
	if err != nil {
		return nil, "", fmt.Errorf("list open periods: %w", err)
	}
	if len(rows) > limit {
		rows = rows[:limit]
		next = fmt.Sprintf("%s_%d", rows[limit-1].PeriodEnd.Format(cursorLayout), rows[limit-1].AccountID)
	}
	page, err = s.describeUnfrozen(ctx, rows)
	return page, next, err
}

const cursorLayout = "20060102T150405"

func (s *Service) describeUnfrozen(ctx context.Context, rows []store.ScheduleListRow) ([]Unfrozen, error) {
	ids, places := make([]int64, len(rows)), map[int64]int{}
	for i, row := range rows {
		ids[i], places[row.AccountID] = row.AccountID, i
	}
	loaded, err := accounts.Load(ctx, s.store.DB(ctx), ids)
	page, now := make([]Unfrozen, len(loaded)), s.store.Now()
	for i := range loaded {
		a := &loaded[i]
		p := a.Calendar.At(rows[places[a.ID]].PeriodStart)
		page[places[a.ID]] = Unfrozen{
			Account: a.Slug, AccountName: a.Name, PeriodStart: p.Start, PeriodEnd: p.End,
			TimeZone: a.Calendar.Zone(p.Start).String(), Waiting: !p.End.After(now), FreezesAt: dueAt(p),
		}
	}
	return page, err
}
