package billing

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage/series"
)

// Usage is what an account did in one period, and what that period costs.
type Usage struct {
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end"`
	series.Figures
	RefusedByReason map[client.Reason]int64 `json:"refused_by_reason"`
	Amounts
}

// Usage returns the period that holds at, or the current one if at is zero.
func (s *Service) Usage(ctx context.Context, actor access.Actor, account *accounts.Account, at time.Time) (Usage, error) {
	if err := actor.RequireOn(access.Read, account.ID); err != nil {
		return Usage{}, err
	}
	at = cmp.Or(at, s.store.Now())
	var problems fault.Fields
	if problems.Time("at", at); len(problems) > 0 {
		return Usage{}, problems.Err()
	}
	priced := []Priced{unpriced(account, account.Calendar.At(at))}
	if err := s.fill(ctx, priced); err != nil {
		return Usage{}, err
	}
	return priced[0].Usage(), nil
}

// Usage returns the period's figures and amounts.
func (p *Priced) Usage() Usage {
	t := p.Totals
	u := Usage{
		PeriodStart: p.Period.Start, PeriodEnd: p.Period.End, Amounts: p.Charges.Amounts,
		Figures: series.Figures{
			Requests: t.Requests, Refused: t.Refused, Observed: t.Observed, Shadowed: t.Shadowed,
			Units: t.Units(), Classes: t.Classes,
		},
		RefusedByReason: map[client.Reason]int64{},
	}
	maps.Copy(u.RefusedByReason, t.RefusedByReason)
	maps.DeleteFunc(u.RefusedByReason, func(_ client.Reason, calls int64) bool { return calls == 0 })
	return u
}
