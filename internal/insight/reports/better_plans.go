package reports

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// BetterPlans lists the open accounts whose last periods would have cost less
// on another plan, or whose own plan is too small and another is not. It compares
// as an account's what-if does, and leaves out accounts that used nothing or
// have no whole period yet.
var BetterPlans = &Report[Move, Suggestion]{
	About: About{
		Name: "better-plans", Title: "Better off on another plan", Span: Recent,
		Question: "Who would have paid less on another plan in their last three periods, or has outgrown their own?",
	},
	build: (*Service).betterPlans,
	groupColumns: []table.Column[Move]{
		{Name: "plan", Cell: func(r *Move) table.Cell { return table.Text(r.Plan) }},
		{Name: "plan_name", Cell: func(r *Move) table.Cell { return table.Text(r.PlanName) }},
		{Name: "better_plan", Cell: func(r *Move) table.Cell { return table.Text(r.BetterPlan) }},
		{Name: "better_plan_name", Cell: func(r *Move) table.Cell { return table.Text(r.BetterPlanName) }},
		{Name: "reason", Cell: func(r *Move) table.Cell { return table.Text(string(r.Reason)) }},
		{Name: "currency", Cell: func(r *Move) table.Cell { return table.Text(r.Currency) }},
		{Name: "accounts", Cell: func(r *Move) table.Cell { return table.Int(r.Accounts) }},
		{Name: "cost", Cell: func(r *Move) table.Cell { return table.Decimal(r.Cost) }},
		{Name: "better_cost", Cell: func(r *Move) table.Cell { return table.Decimal(r.BetterCost) }},
		{Name: "saving", Cell: func(r *Move) table.Cell { return table.Decimal(r.Saving) }},
	},
	rowColumns: []table.Column[Suggestion]{
		{Name: "account", Cell: func(r *Suggestion) table.Cell { return table.Text(r.Account) }},
		{Name: "account_name", Cell: func(r *Suggestion) table.Cell { return table.Text(r.AccountName) }},
		{Name: "plan", Cell: func(r *Suggestion) table.Cell { return table.Text(r.Plan) }},
		{Name: "plan_name", Cell: func(r *Suggestion) table.Cell { return table.Text(r.PlanName) }},
		{Name: "better_plan", Cell: func(r *Suggestion) table.Cell { return table.Text(r.BetterPlan) }},
		{Name: "better_plan_name", Cell: func(r *Suggestion) table.Cell { return table.Text(r.BetterPlanName) }},
		{Name: "reason", Cell: func(r *Suggestion) table.Cell { return table.Text(string(r.Reason)) }},
		{Name: "periods", Cell: func(r *Suggestion) table.Cell { return table.Int(r.Periods) }},
		{Name: "currency", Cell: func(r *Suggestion) table.Cell { return table.Text(r.Currency) }},
		{Name: "cost", Cell: func(r *Suggestion) table.Cell { return table.Decimal(r.Cost) }},
		{Name: "better_cost", Cell: func(r *Suggestion) table.Cell { return table.Decimal(r.BetterCost) }},
		{Name: "saving", Cell: func(r *Suggestion) table.Cell { return table.Decimal(r.Saving) }},
	},
}

// Reason is why another plan is better.
type Reason string

// The reasons.
const (
	Cheaper Reason = "cheaper"
	// Outgrown is a plan that refuses calls which the other admits. The other may cost more.
	Outgrown Reason = "outgrown"
)

// Switch is what the same periods cost on two plans, each at its newest price and without grants.
type Switch struct {
	Plan           string `json:"plan"`
	PlanName       string `json:"plan_name"`
	BetterPlan     string `json:"better_plan"`
	BetterPlanName string `json:"better_plan_name"`
	Reason         Reason `json:"reason" enum:"cheaper,outgrown"`
	Currency       string `json:"currency"`
	Cost           string `json:"cost"`
	BetterCost     string `json:"better_cost"`
	Saving         string `json:"saving" doc:"Negative where the better plan costs more."`
}

// Suggestion is one account.
type Suggestion struct {
	Subject
	Periods int64 `json:"periods" doc:"How many periods the costs are for."`
	Switch

	saving *big.Rat
}

// Move sums the accounts that would go from one plan to another for one reason.
type Move struct {
	Switch
	Accounts int64 `json:"accounts"`
}

func (s *Service) betterPlans(ctx context.Context, sel *selection) ([]Move, []Suggestion, error) {
	var rows []Suggestion
	err := eachBatch(ctx, s, sel, &rows, func(b batch) error {
		found, err := s.suggestions(ctx, sel, b)
		rows = append(rows, found...)
		return err
	})
	slices.SortStableFunc(rows, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Currency, b.Currency), b.saving.Cmp(a.saving))
	})
	key := func(r *Suggestion) [4]string { return [4]string{r.Plan, r.BetterPlan, string(r.Reason), r.Currency} }
	groups := group(rows, key, func(g *Move, r *Suggestion) {
		sum := r.Switch
		sum.Cost, sum.BetterCost = billing.SumIn(r.Currency, g.Cost, r.Cost), billing.SumIn(r.Currency, g.BetterCost, r.BetterCost)
		sum.Saving = billing.SumIn(r.Currency, g.Saving, r.Saving)
		g.Switch, g.Accounts = sum, g.Accounts+1
	})
	slices.SortStableFunc(groups, func(a, b Move) int { return cmp.Compare(b.Accounts, a.Accounts) })
	return groups, rows, err
}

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
	candidates := group(priced, func(p *billing.Priced) int64 { return p.Account.ID }, func(c *candidate, p *billing.Priced) {
		c.account, c.periods = p.Account, append(c.periods, p.Usage())
		c.current, c.open = *p.Plans[p.Account.StintAt(sel.now).PlanID], slices.Concat(openTo[0], openTo[p.Account.ID])
	})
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
	currency := cmp.Or(own.Total.Currency, best.Total.Currency)
	suggestion = Suggestion{Subject: subjectOf(c.account), Periods: int64(len(c.periods)), Switch: Switch{
		Plan: own.Plan, PlanName: own.PlanName, BetterPlan: best.Plan, BetterPlanName: best.PlanName, Reason: Cheaper,
		Currency: currency, Cost: billing.SumIn(currency, own.Total.TotalAmount), BetterCost: billing.SumIn(currency, best.Total.TotalAmount),
		Saving: billing.SumIn(currency, own.Total.TotalAmount, billing.Negate(best.Total.TotalAmount)),
	}}
	if own.Obstacle != "" {
		suggestion.Reason = Outgrown
	}
	suggestion.saving, _ = new(big.Rat).SetString(suggestion.Saving)
	return suggestion, true, nil
}
