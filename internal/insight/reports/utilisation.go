package reports

import (
	"cmp"
	"context"
	"math/big"
	"time"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/sheet/table"
)

// Utilisation holds each period's units against its quota, the fullest first.
var Utilisation = &Report[PlanUse, AccountUse]{
	About: About{
		Name: "utilisation", Title: "Quota utilisation", Span: OneMonth,
		Question: "How much of its quota does each account use, and each plan?",
	},
	build: recipe[PlanUse, AccountUse]{
		rows: (*Service).utilisation,
		rowOrder: func(a, b AccountUse) int {
			return cmp.Or(cmp.Compare(b.fullness(), a.fullness()), cmp.Compare(a.Account, b.Account), a.PeriodStart.Compare(b.PeriodStart))
		},
		groupOf:    func(r *AccountUse) groupKey { return groupKey{r.Plan} },
		add:        (*PlanUse).add,
		groupOrder: func(a, b PlanUse) int { return cmp.Or(cmp.Compare(b.Periods, a.Periods), cmp.Compare(a.Plan, b.Plan)) },
	}.build,
	groupColumns: []table.Column[PlanUse]{
		{Name: "plan", Cell: func(r *PlanUse) table.Cell { return table.Text(r.Plan) }},
		{Name: "plan_name", Cell: func(r *PlanUse) table.Cell { return table.Text(r.PlanName) }},
		{Name: "periods", Cell: func(r *PlanUse) table.Cell { return table.Int(r.Periods) }},
		{Name: "quota", Cell: func(r *PlanUse) table.Cell { return table.Optional(r.Quota, table.Int) }},
		{Name: "units", Cell: func(r *PlanUse) table.Cell { return table.Int(r.Units) }},
		{Name: "percent", Cell: func(r *PlanUse) table.Cell { return table.Optional(r.Percent, table.Decimal) }},
		{Name: "light", Cell: func(r *PlanUse) table.Cell { return table.Int(r.Light) }},
		{Name: "moderate", Cell: func(r *PlanUse) table.Cell { return table.Int(r.Moderate) }},
		{Name: "heavy", Cell: func(r *PlanUse) table.Cell { return table.Int(r.Heavy) }},
		{Name: "full", Cell: func(r *PlanUse) table.Cell { return table.Int(r.Full) }},
	},
	rowColumns: []table.Column[AccountUse]{
		{Name: "account", Cell: func(r *AccountUse) table.Cell { return table.Text(r.Account) }},
		{Name: "account_name", Cell: func(r *AccountUse) table.Cell { return table.Text(r.AccountName) }},
		{Name: "plan", Cell: func(r *AccountUse) table.Cell { return table.Text(r.Plan) }},
		{Name: "plan_name", Cell: func(r *AccountUse) table.Cell { return table.Text(r.PlanName) }},
		{Name: "period_start", Cell: func(r *AccountUse) table.Cell { return table.Time(r.PeriodStart) }},
		{Name: "period_end", Cell: func(r *AccountUse) table.Cell { return table.Time(r.PeriodEnd) }},
		{Name: "quota", Cell: func(r *AccountUse) table.Cell { return table.Optional(r.Quota, table.Int) }},
		{Name: "units", Cell: func(r *AccountUse) table.Cell { return table.Int(r.Units) }},
		{Name: "percent", Cell: func(r *AccountUse) table.Cell { return table.Optional(r.Percent, table.Decimal) }},
		{Name: "included", Cell: func(r *AccountUse) table.Cell { return table.Int(r.Included) }},
		{Name: "granted", Cell: func(r *AccountUse) table.Cell { return table.Int(r.Granted) }},
		{Name: "overage", Cell: func(r *AccountUse) table.Cell { return table.Int(r.Overage) }},
		{Name: "unbilled", Cell: func(r *AccountUse) table.Cell { return table.Int(r.Unbilled) }},
	},
}

// QuotaUse is units beside a quota.
type QuotaUse struct {
	Plan     string  `json:"plan" doc:"The slug of the period's latest plan so far."`
	PlanName string  `json:"plan_name"`
	Quota    *int64  `json:"quota" doc:"Without grants. Null if unlimited."`
	Units    int64   `json:"units"`
	Percent  *string `json:"percent" doc:"Units over quota, rounded down to one decimal. Null if the quota is unlimited or 0."`
}

// AccountUse is one period of one account. Its times are in the account's zone.
type AccountUse struct {
	Subject
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end"`
	QuotaUse
	Included int64 `json:"included"`
	Granted  int64 `json:"granted"`
	Overage  int64 `json:"overage"`
	Unbilled int64 `json:"unbilled"`
}

// PlanUse sums the periods of one plan, and counts them by how full they are.
type PlanUse struct {
	QuotaUse
	Periods  int64 `json:"periods"`
	Light    int64 `json:"light" doc:"Periods under 25%."`
	Moderate int64 `json:"moderate" doc:"From 25% to under 80%."`
	Heavy    int64 `json:"heavy" doc:"From 80% to under 100%."`
	Full     int64 `json:"full" doc:"100% or more."`
}

// fullness is units over quota, and -1 where that is no number.
func (u *QuotaUse) fullness() float64 {
	if u.Quota == nil || *u.Quota == 0 {
		return -1
	}
	return float64(u.Units) / float64(*u.Quota)
}

func (u *QuotaUse) setPercent() {
	if u.Quota != nil && *u.Quota != 0 {
		tenths := new(big.Int).Mul(big.NewInt(u.Units), big.NewInt(1000))
		u.Percent = new(new(big.Rat).SetFrac(tenths.Quo(tenths, big.NewInt(*u.Quota)), big.NewInt(10)).FloatString(1))
	}
}

func (s *Service) utilisation(ctx context.Context, sel *selection, b batch) (rows []AccountUse, err error) {
	var wanted []billing.AccountPeriod
	for _, id := range b.ids {
		for _, p := range billing.PeriodsOf(b.byID[id].Calendar, sel.month, sel.now) {
			wanted = append(wanted, billing.AccountPeriod{Account: b.byID[id], Period: p})
		}
	}
	priced, err := s.billing.PricePeriods(ctx, wanted)
	for i := range priced {
		if priced[i].Reportable() && !priced[i].Period.Start.After(sel.now) {
			rows = append(rows, accountUse(&priced[i], priced[i].PlanAt(sel.now)))
		}
	}
	return rows, err
}

func accountUse(p *billing.Priced, plan *plans.Plan) AccountUse {
	zone := p.Account.Calendar.Zone(p.Period.Start)
	row := AccountUse{
		Subject: subjectOf(p.Account), PeriodStart: p.Period.Start.In(zone), PeriodEnd: p.Period.End.In(zone),
		QuotaUse: QuotaUse{Plan: plan.Slug, PlanName: plan.Name, Units: p.Totals.Units()},
		Included: p.Totals.Included, Granted: p.Totals.Granted, Overage: p.Totals.Overage, Unbilled: p.Totals.Unbilled,
	}
	if plan.Quota != nil {
		row.Quota = new(p.Period.Prorate(plan.Quota.Units))
	}
	row.setPercent()
	return row
}

func (g *PlanUse) add(row *AccountUse) error {
	g.Plan, g.PlanName, g.Periods, g.Units = row.Plan, row.PlanName, g.Periods+1, g.Units+row.Units
	if row.Quota != nil {
		g.Quota = new(*cmp.Or(g.Quota, new(int64)) + *row.Quota)
	}
	switch fullness := row.fullness(); {
	case fullness >= 1:
		g.Full++
	case fullness >= 0.8:
		g.Heavy++
	case fullness >= 0.25:
		g.Moderate++
	case fullness >= 0:
		g.Light++
	}
	g.setPercent()
	return nil
}
