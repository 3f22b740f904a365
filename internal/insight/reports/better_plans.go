package reports

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/sheet/table"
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
	build: recipe[Move, Suggestion]{
		rows:     (*Service).suggestions,
		rowOrder: func(a, b Suggestion) int { return cmp.Or(a.compare(&b.Switch), cmp.Compare(a.Account, b.Account)) },
		groupOf:  func(r *Suggestion) groupKey { return groupKey{r.Plan, r.BetterPlan, string(r.Reason), r.Currency} },
		add:      (*Move).add,
		groupOrder: func(a, b Move) int {
			return cmp.Or(cmp.Compare(b.Accounts, a.Accounts), a.compare(&b.Switch), cmp.Compare(a.Plan, b.Plan), cmp.Compare(a.BetterPlan, b.BetterPlan))
		},
	}.build,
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
}

// Move sums the accounts that would go from one plan to another for one reason.
type Move struct {
	Switch
	Accounts int64 `json:"accounts"`
}

// compare puts the largest saving first, within a reason and a currency.
func (w *Switch) compare(other *Switch) int {
	saving := func(of *Switch) float64 {
		amount, _ := strconv.ParseFloat(of.Saving, 64) // It was written by billing.SumIn.
		return amount
	}
	return cmp.Or(cmp.Compare(w.Reason, other.Reason), cmp.Compare(w.Currency, other.Currency), cmp.Compare(saving(other), saving(w)))
}

// addCosts adds two costs, and what the second saves.
func (w *Switch) addCosts(cost, betterCost string) error {
	return errors.Join(
		billing.AddTo(w.Currency, &w.Cost, cost), billing.AddTo(w.Currency, &w.BetterCost, betterCost),
		billing.AddTo(w.Currency, &w.Saving, cost, billing.Negate(betterCost)),
	)
}

func (g *Move) add(r *Suggestion) error {
	if g.Accounts++; g.Accounts == 1 {
		g.Switch = r.Switch
		return nil
	}
	return g.addCosts(r.Cost, r.BetterCost)
}
