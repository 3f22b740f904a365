package billing

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/pace"
	"github.com/headroom/headroom/internal/usage"
)

// rows yields a report's rows, or an error and then nothing. It prices only step
// periods at a time, which may be all that a page needs. It holds one batch of
// accounts in memory, and no connection while its caller works.
func (s *Service) rows(ctx context.Context, actor access.Actor, filter Filter, after string, step int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		sel, err := filter.check(actor, after, s.store.Now())
		var waiting []Priced
		for size, more := step, true; err == nil && (more || len(waiting) > 0); size = reportBatch {
			var next []Priced
			err = pace.Step(ctx, func() (err error) {
				if len(waiting) == 0 {
					if waiting, more, err = s.nextPeriods(ctx, &sel, pace.Batch(ctx, size)); err != nil {
						return err
					}
				}
				next = waiting[:min(len(waiting), step)]
				waiting = waiting[len(next):]
				return s.fill(ctx, next)
			})
			for i := 0; err == nil && i < len(next); i++ {
				if next[i].Reportable() && !yield(next[i].row(sel.now), nil) {
					return
				}
			}
		}
		if err != nil {
			yield(Row{}, err)
		}
	}
}

// nextPeriods returns the periods of the accounts that follow, not yet priced.
func (s *Service) nextPeriods(ctx context.Context, sel *selection, size int) (periods []Priced, more bool, err error) {
	db := s.store.DB(ctx)
	// No period of the report can hold anything of an account that came after this.
	ended := cmp.Or(sel.month, sel.at).AddDate(0, 3, 0)
	ids, err := accounts.Select(ctx, db, accounts.Selection{Search: sel.search, Archived: true, ExistedBy: &ended, After: sel.after, Most: size})
	if err != nil || len(ids) == 0 {
		return nil, false, err
	}
	list, err := accounts.Load(ctx, db, ids)
	if err != nil {
		return nil, false, err
	}
	for i := range list {
		for _, p := range PeriodsOf(list[i].Calendar, sel.month, sel.at) {
			periods = append(periods, unpriced(&list[i], p))
		}
		sel.after = list[i].Slug
	}
	periods, err = s.withoutBlanks(ctx, periods)
	return periods, len(ids) == size, err
}

// withoutBlanks saves pricing the periods in which their account was not open
// and did nothing. In an old month, those may be nearly all.
func (s *Service) withoutBlanks(ctx context.Context, periods []Priced) ([]Priced, error) {
	var closed []usage.AccountPeriod
	for i := range periods {
		if !periods[i].wasOpen() {
			closed = append(closed, periods[i].key())
		}
	}
	if len(closed) == 0 {
		return periods, nil
	}
	used, err := usage.ReadTotals(ctx, s.store.DB(ctx), closed)
	return slices.DeleteFunc(periods, func(p Priced) bool {
		_, inLedger := used[p.key()]
		return !inLedger && !p.wasOpen()
	}), err
}

func (p *Priced) wasOpen() bool {
	from, to := p.open()
	return from.Before(to)
}

// Reportable reports whether the account was open in the period, or has units or charges in it.
func (p *Priced) Reportable() bool {
	return p.wasOpen() || p.Totals.Units() != 0 || len(p.Charges.Lines) > 0
}

func (p *Priced) row(now time.Time) Row {
	plan := p.PlanAt(now)
	return Row{
		Account: p.Account.Slug, AccountName: p.Account.Name, Plan: plan.Slug, PlanName: plan.Name,
		TimeZone: p.Account.Calendar.Zone(p.Period.Start).String(), Usage: p.Usage(),
	}
}
