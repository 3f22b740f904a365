package statements

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage/series"
)

// Usage is where the units of a stated period went, as the ledger has them now:
// late usage is in it too. It is empty once daily detail has expired.
type Usage struct {
	PeriodStart time.Time      `json:"period_start"`
	PeriodEnd   time.Time      `json:"period_end"`
	Total       series.Figures `json:"total"`
	Days        []series.Point `json:"days"`
	Endpoints   []series.Part  `json:"endpoints"`
	Keys        []series.Part  `json:"keys"`
}

// Usage returns the usage of the period that a statement's line is for, by the
// line's position. For 0, it is the statement's own period.
func (s *Service) Usage(ctx context.Context, actor access.Actor, statement *Statement, position int) (Usage, error) {
	if position < 0 || position > len(statement.Lines) {
		return Usage{}, fault.On(fault.Invalid, "line", "must be the position of one of the statement's %d lines", len(statement.Lines))
	}
	account, err := s.accounts.GetByID(ctx, actor, statement.AccountID)
	if err != nil {
		return Usage{}, err
	}
	of := series.Range{At: statement.PeriodStart}
	if position > 0 {
		of.At = statement.Lines[position-1].From
	}
	reader, p := series.New(s.store), account.Calendar.At(of.At)
	days, err := reader.Days(ctx, actor, &account, of)
	if err != nil {
		return Usage{}, err
	}
	parts, err := reader.Breakdown(ctx, actor, &account, of)
	return Usage{PeriodStart: p.Start, PeriodEnd: p.End, Total: parts.Total, Days: days, Endpoints: parts.Endpoints, Keys: parts.Keys}, err
}
