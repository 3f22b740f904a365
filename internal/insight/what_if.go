package insight

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/insight/store"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

const whatIfPeriods = 3

// WhatIf is an account's last periods, priced on each plan that is open to it.
type WhatIf struct {
	Periods []billing.Usage `json:"periods" nullable:"false" doc:"As they were billed, oldest first: the last three that have ended, or else the current one so far."`
	Options []Option        `json:"options" nullable:"false" doc:"Those without an obstacle first, and the cheaper first."`
}

// Obstacle is why a plan is no choice for an account.
type Obstacle string

// The obstacles.
const (
	OtherCurrency   Obstacle = "other_currency"
	QuotaTooSmall   Obstacle = "quota_too_small"
	RateTooLow      Obstacle = "rate_too_low"
	EndpointBlocked Obstacle = "endpoint_blocked"
)

// Option is one plan at its newest price. Units that grants gave stay granted,
// and the grants' prices are left out.
type Option struct {
	Plan       string            `json:"plan" doc:"The plan's slug."`
	PlanName   string            `json:"plan_name"`
	Current    bool              `json:"current"`
	Amounts    []billing.Amounts `json:"amounts" nullable:"false" doc:"One for each period."`
	Total      billing.Amounts   `json:"total"`
	Obstacle   Obstacle          `json:"obstacle,omitempty" enum:"other_currency,quota_too_small,rate_too_low,endpoint_blocked" doc:"A plan that has one is never the cheapest."`
	Cause      string            `json:"cause,omitempty" doc:"The rate limit or the endpoint that is the obstacle."`
	UnitsShort int64             `json:"units_short" doc:"Units that were used, and that its quota would have refused."`
	OtherCosts bool              `json:"other_costs" doc:"Some endpoints cost other units than on the current plan, which the amounts leave out."`
	Cheapest   bool              `json:"cheapest"`

	Terms plans.Plan `json:"-"`
	total *big.Rat
}

// record is what an account did in the periods of a WhatIf.
type record struct {
	account  *accounts.Account
	periods  []billing.Usage
	currency string
	current  plans.Plan
	// busiestDay is in units. called names the endpoints, by id, that had allowed calls.
	busiestDay int64
	called     map[int64]string
}

// WhatIf compares the plans for an account, to staff.
func (s *Service) WhatIf(ctx context.Context, actor access.Actor, account *accounts.Account) (WhatIf, error) {
	open, err := s.accounts.OpenPlans(ctx, actor, account.Slug)
	if err != nil {
		return WhatIf{}, err
	}
	r, err := s.record(ctx, actor, account)
	if err != nil {
		return WhatIf{}, err
	}
	return r.compare(open)
}

// Compare is WhatIf for a reader that has loaded many accounts' periods itself.
// It names no endpoint in a Cause.
func Compare(account *accounts.Account, periods []billing.Usage, habit series.Habit, current plans.Plan, open []plans.Plan) (WhatIf, error) {
	r := record{account: account, periods: periods, current: current, busiestDay: habit.BusiestDay, called: map[int64]string{}}
	for _, used := range periods {
		r.currency = cmp.Or(used.Currency, r.currency)
	}
	for id := range habit.Called {
		r.called[id] = ""
	}
	return r.compare(open)
}

func (r *record) compare(open []plans.Plan) (w WhatIf, err error) {
	w = WhatIf{Periods: r.periods, Options: make([]Option, len(open))}
	for i, plan := range open {
		if w.Options[i], err = r.option(plan); err != nil {
			return WhatIf{}, err
		}
	}
	w.rank()
	return w, nil
}

// rank marks every plan that ties for the cheapest. It marks none where an
// account that has no currency yet could choose between several.
func (w *WhatIf) rank() {
	tier := func(o Option) int { return min(len(o.Obstacle), 1) }
	slices.SortStableFunc(w.Options, func(a, b Option) int { return cmp.Or(tier(a)-tier(b), a.total.Cmp(b.total)) })
	for i := range w.Options {
		o := &w.Options[i]
		if o.Obstacle != "" {
			return
		}
		o.Cheapest = o.total.Cmp(w.Options[0].total) == 0 && (o.total.Sign() == 0 || !slices.ContainsFunc(w.Options, func(other Option) bool {
			return other.Obstacle == "" && other.Total.Currency != o.Total.Currency
		}))
	}
}

func (s *Service) record(ctx context.Context, actor access.Actor, account *accounts.Account) (r record, err error) {
	r = record{account: account, called: map[int64]string{}}
	if r.current, err = s.accounts.Plan(ctx, actor, account.Slug); err != nil {
		return r, err
	}
	for _, start := range LastPeriods(account, s.store.Now()) {
		used, err := s.billing.Usage(ctx, actor, account, start)
		if err != nil {
			return r, err
		}
		r.periods, r.currency = append(r.periods, used), cmp.Or(used.Currency, r.currency)
	}
	span := series.Range{From: r.periods[0].PeriodStart, To: r.periods[len(r.periods)-1].PeriodEnd}
	if r.busiestDay, err = s.busiestDay(ctx, actor, account, span); err != nil {
		return r, err
	}
	breakdown, err := s.series.Breakdown(ctx, actor, account, span)
	for _, part := range breakdown.Endpoints {
		if part.Requests > 0 {
			r.called[part.ID] = part.Name
		}
	}
	return r, err
}

// busiestDay returns the most units of one day, without recorded usage, which met no rate limit.
func (s *Service) busiestDay(ctx context.Context, actor access.Actor, account *accounts.Account, span series.Range) (most int64, err error) {
	days, err := s.series.Days(ctx, actor, account, span)
	if err != nil {
		return 0, err
	}
	recordings, err := store.New(s.store.DB(ctx)).RecordingList(ctx, store.RecordingListParams{AccountID: account.ID, Since: span.From, Until: span.To})
	if err != nil {
		return 0, fmt.Errorf("list recorded usage: %w", err)
	}
	for i, day := range days {
		units := day.Units
		for len(recordings) > 0 && (i == len(days)-1 || recordings[0].RecordedAt.Before(days[i+1].Start)) {
			units, recordings = units-recordings[0].Units, recordings[1:]
		}
		if day.Requests > 0 {
			most = max(most, units)
		}
	}
	return most, nil
}

// LastPeriods returns the starts of the periods to compare, oldest first. There is at least one.
func LastPeriods(account *accounts.Account, now time.Time) (starts []time.Time) {
	p := account.Calendar.At(now)
	if account.ClosedAt(p.Start) {
		p.Start = account.Calendar.At(account.EndsAt.Add(-time.Nanosecond)).End
	}
	for len(starts) < whatIfPeriods && account.StartsAt.Before(p.Start) {
		p = account.Calendar.At(p.Start.Add(-time.Second))
		starts = slices.Insert(starts, 0, p.Start)
	}
	if len(starts) == 0 {
		return []time.Time{p.Start}
	}
	return starts
}
