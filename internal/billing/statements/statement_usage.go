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
	Stretch     bool           `json:"stretch" doc:"The line is the base price of one of several plans, and this is only the whole days that it touches."`
	Expired     bool           `json:"expired" doc:"Some or all of the period is older than daily detail is kept."`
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
	var line Line
	of := series.Range{At: statement.PeriodStart}
	if position > 0 {
		line = statement.Lines[position-1]
		of.At = line.From
	}
	reader, p := series.New(s.store), account.Calendar.At(of.At)
	u := Usage{PeriodStart: p.Start, PeriodEnd: p.End, Expired: p.Start.Before(reader.KeptSince())}
	afterChange, beforeChange := line.From.After(p.Start) && line.From.After(account.StartsAt), line.To.Before(p.End) && !account.ClosedAt(line.To)
	if u.Stretch = line.Kind == Base && (afterChange || beforeChange); u.Stretch {
		of = series.Range{From: line.From, To: line.To}
	}
	if u.Days, err = reader.Days(ctx, actor, &account, of); err != nil {
		return Usage{}, err
	}
	parts, err := reader.Breakdown(ctx, actor, &account, of)
	u.Total, u.Endpoints, u.Keys = parts.Total, parts.Endpoints, parts.Keys
	return u, err
}
