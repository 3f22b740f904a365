package reports

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/insight/reports/store"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/internal/usage"
)

// Overage lists the periods that have overage under the month that they start
// in, the latest first. Late usage counts in its own period.
var Overage = &Report[OverageMonth, AccountOverage]{
	About: About{
		Name: "overage", Title: "Overage by month", Span: Months,
		Question: "How much is used past the quota, and what does it bring in?",
	},
	build: recipe[OverageMonth, AccountOverage]{
		rows: (*Service).overage,
		rowOrder: func(a, b AccountOverage) int {
			return cmp.Or(cmp.Compare(b.Month, a.Month), cmp.Compare(b.Units, a.Units), cmp.Compare(a.Account, b.Account), a.PeriodStart.Compare(b.PeriodStart))
		},
		groupOf: func(r *AccountOverage) groupKey { return groupKey{r.Month, r.Currency} },
		add:     (*OverageMonth).add,
		groupOrder: func(a, b OverageMonth) int {
			return cmp.Or(cmp.Compare(b.Month, a.Month), cmp.Compare(a.Currency, b.Currency))
		},
	}.build,
	groupColumns: []table.Column[OverageMonth]{
		{Name: "month", Cell: func(r *OverageMonth) table.Cell { return table.Text(r.Month) }},
		{Name: "currency", Cell: func(r *OverageMonth) table.Cell { return table.Text(r.Currency) }},
		{Name: "periods", Cell: func(r *OverageMonth) table.Cell { return table.Int(r.Periods) }},
		{Name: "units", Cell: func(r *OverageMonth) table.Cell { return table.Int(r.Units) }},
		{Name: "amount", Cell: func(r *OverageMonth) table.Cell { return table.Decimal(r.Amount) }},
	},
	rowColumns: []table.Column[AccountOverage]{ //nolint:dupl // Lists of different columns share only their shape.
		{Name: "month", Cell: func(r *AccountOverage) table.Cell { return table.Text(r.Month) }},
		{Name: "account", Cell: func(r *AccountOverage) table.Cell { return table.Text(r.Account) }},
		{Name: "account_name", Cell: func(r *AccountOverage) table.Cell { return table.Text(r.AccountName) }},
		{Name: "plan", Cell: func(r *AccountOverage) table.Cell { return table.Text(r.Plan) }},
		{Name: "plan_name", Cell: func(r *AccountOverage) table.Cell { return table.Text(r.PlanName) }},
		{Name: "period_start", Cell: func(r *AccountOverage) table.Cell { return table.Time(r.PeriodStart) }},
		{Name: "period_end", Cell: func(r *AccountOverage) table.Cell { return table.Time(r.PeriodEnd) }},
		{Name: "units", Cell: func(r *AccountOverage) table.Cell { return table.Int(r.Units) }},
		{Name: "currency", Cell: func(r *AccountOverage) table.Cell { return table.Text(r.Currency) }},
		{Name: "amount", Cell: func(r *AccountOverage) table.Cell { return table.Decimal(r.Amount) }},
	},
}

// Excess is overage and its price.
type Excess struct {
	Month    string `json:"month"`
	Currency string `json:"currency" doc:"Empty for accounts that have never had a price."`
	Units    int64  `json:"units"`
	Amount   string `json:"amount"`
}

// AccountOverage is one period of one account. Its times are in the account's zone.
type AccountOverage struct {
	Subject
	Plan        string    `json:"plan"`
	PlanName    string    `json:"plan_name"`
	PeriodStart time.Time `json:"period_start"`
	PeriodEnd   time.Time `json:"period_end"`
	Excess
}

// OverageMonth sums one month in one currency.
type OverageMonth struct {
	Excess
	Periods int64 `json:"periods"`
}

func (g *OverageMonth) add(r *AccountOverage) error {
	g.Month, g.Currency, g.Periods, g.Units = r.Month, r.Currency, g.Periods+1, g.Units+r.Units
	return billing.AddTo(r.Currency, &g.Amount, r.Amount)
}

func (s *Service) overage(ctx context.Context, sel *selection, b batch) (rows []AccountOverage, err error) {
	// A day on either side covers every zone's offset.
	periods, err := s.queries(ctx).OverageListPeriods(ctx, store.OverageListPeriodsParams{
		Accounts: b.ids, FirstPeriod: sel.from.AddDate(0, 0, -1).Unix(), LastPeriod: sel.to.AddDate(0, 1, 1).Unix(), Overage: int16(usage.Overage),
	})
	if err != nil {
		return nil, fmt.Errorf("find periods with overage: %w", err)
	}
	wanted := make([]billing.AccountPeriod, len(periods))
	for i, p := range periods {
		wanted[i] = billing.LedgerPeriod(b.byID[p.AccountID], p.Period)
	}
	priced, err := s.billing.PricePeriods(ctx, wanted)
	for i := range priced {
		if row := accountOverage(&priced[i], priced[i].PlanAt(sel.now)); row.Month >= sel.From && row.Month <= sel.To {
			rows = append(rows, row)
		}
	}
	return rows, err
}

func accountOverage(p *billing.Priced, plan *plans.Plan) AccountOverage {
	zone := p.Account.Calendar.Zone(p.Period.Start)
	start := p.Period.Start.In(zone)
	return AccountOverage{
		Subject: subjectOf(p.Account), Plan: plan.Slug, PlanName: plan.Name, PeriodStart: start, PeriodEnd: p.Period.End.In(zone),
		Excess: Excess{Month: start.Format(billing.MonthLayout), Currency: p.Charges.Currency, Units: p.Totals.Overage, Amount: p.Charges.OverageAmount},
	}
}
