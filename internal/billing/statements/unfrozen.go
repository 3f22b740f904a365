package statements

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements/store"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
)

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
	rows, next = paging.Cut(rows, limit, func(last store.ScheduleListRow) string {
		return fmt.Sprintf("%s_%d", last.PeriodEnd.Format(cursorLayout), last.AccountID)
	})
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
