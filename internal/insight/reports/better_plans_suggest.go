package reports

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// candidate is an account with its last periods.
type candidate struct {
	account *accounts.Account
	periods []billing.Usage
	current plans.Plan
	open    []plans.Plan
}

func (s *Service) suggestions(ctx context.Context, sel *selection, b batch) ([]Suggestion, error) {
	candidates, err := s.candidates(ctx, sel, b)
	if err != nil {
		return nil, err
	}
	periods := map[usage.AccountPeriod]bool{}
	for _, c := range candidates {
		for _, used := range c.periods {
			periods[usage.AccountPeriod{Account: c.account.ID, Period: used.PeriodStart.Unix()}] = true
		}
	}
	habits, err := s.series.Habits(ctx, periods)
	if err != nil {
		return nil, err
	}
	var found []Suggestion
	for _, c := range candidates {
		suggestion, better, err := c.suggest(habits[c.account.ID])
		if err != nil {
			return nil, fmt.Errorf("compare plans for %s: %w", c.account.Slug, err)
		}
		if better {
			found = append(found, suggestion)
		}
	}
	return found, nil
}

func (s *Service) candidates(ctx context.Context, sel *selection, b batch) ([]candidate, error) {
	active, err := s.queries(ctx).AccountListActive(ctx, b.ids)
	if err != nil {
		return nil, fmt.Errorf("list active accounts: %w", err)
	}
	var wanted []billing.AccountPeriod
	for _, id := range active {
		account := b.byID[id]
		for _, start := range insight.LastPeriods(account, sel.now) {
			if p := account.Calendar.At(start); !p.End.After(sel.now) && !account.ClosedAt(sel.now) {
				wanted = append(wanted, billing.AccountPeriod{Account: account, Period: p})
			}
		}
	}
	priced, err := s.billing.PricePeriods(ctx, wanted)
	if err != nil || len(priced) == 0 {
		return nil, err
	}
	openTo, err := s.openPlans(ctx, active)
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	for i := range priced {
		p := &priced[i]
		if i == 0 || priced[i-1].Account != p.Account {
			candidates = append(candidates, candidate{
				account: p.Account, current: *p.Plans[p.Account.StintAt(sel.now).PlanID], open: slices.Concat(openTo[0], openTo[p.Account.ID]),
			})
		}
		c := &candidates[len(candidates)-1]
		c.periods = append(c.periods, p.Usage())
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		return !slices.ContainsFunc(c.periods, func(used billing.Usage) bool { return used.Units > 0 })
	}), nil
}

// openPlans returns the plans that are not archived: the public ones under 0,
// and the private ones under their accounts.
func (s *Service) openPlans(ctx context.Context, accountIDs []int64) (map[int64][]plans.Plan, error) {
	open, err := s.queries(ctx).PlanListOpen(ctx, accountIDs)
	if err != nil {
		return nil, fmt.Errorf("list plans: %w", err)
	}
	ids, owners := make([]int64, len(open)), map[int64]int64{}
	for i, plan := range open {
		ids[i], owners[plan.ID] = plan.ID, *cmp.Or(plan.PrivateTo, new(int64))
	}
	loaded, err := plans.Load(ctx, s.store.DB(ctx), ids)
	byOwner := map[int64][]plans.Plan{}
	for _, plan := range loaded {
		byOwner[owners[plan.ID]] = append(byOwner[owners[plan.ID]], plan)
	}
	return byOwner, err
}

func (c *candidate) suggest(habit series.Habit) (suggestion Suggestion, better bool, err error) {
	w, err := insight.Compare(c.account, c.periods, habit, c.current, c.open)
	place := slices.IndexFunc(w.Options, func(o insight.Option) bool { return o.Current })
	if err != nil || place < 0 || w.Options[place].Cheapest || !w.Options[0].Cheapest {
		return Suggestion{}, false, err
	}
	own, best := w.Options[place], w.Options[0]
	suggestion = Suggestion{Subject: subjectOf(c.account), Periods: int64(len(c.periods)), Switch: Switch{
		Plan: own.Plan, PlanName: own.PlanName, BetterPlan: best.Plan, BetterPlanName: best.PlanName, Reason: Cheaper,
		Currency: cmp.Or(own.Total.Currency, best.Total.Currency),
	}}
	if own.Obstacle != "" {
		suggestion.Reason = Outgrown
	}
	err = suggestion.addCosts(own.Total.TotalAmount, best.Total.TotalAmount)
	return suggestion, true, err
}
