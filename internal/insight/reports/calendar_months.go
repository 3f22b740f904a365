package reports

import (
	"cmp"
	"context"

	"github.com/headroom/headroom/internal/sheet/table"
	"github.com/headroom/headroom/internal/usage/series"
)

// CalendarMonths sums usage by the calendar month of each account's own zone,
// whatever its anchor, the latest first.
var CalendarMonths = &Report[MonthUse, AccountMonth]{
	About: About{
		Name: "calendar-months", Title: "Usage by calendar month", Span: Months,
		Question: "How much is used from the first of a month to its last, whatever each account's billing day?",
	},
	build: recipe[MonthUse, AccountMonth]{
		rows: (*Service).calendarMonths,
		rowOrder: func(a, b AccountMonth) int {
			return cmp.Or(cmp.Compare(b.Month, a.Month), cmp.Compare(b.Units, a.Units), cmp.Compare(a.Account, b.Account))
		},
		groupOf:    func(r *AccountMonth) groupKey { return groupKey{r.Month} },
		add:        (*MonthUse).add,
		groupOrder: func(a, b MonthUse) int { return cmp.Compare(b.Month, a.Month) },
	}.build,
	groupColumns: []table.Column[MonthUse]{
		{Name: "month", Cell: func(r *MonthUse) table.Cell { return table.Text(r.Month) }},
		{Name: "accounts", Cell: func(r *MonthUse) table.Cell { return table.Int(r.Accounts) }},
		{Name: "requests", Cell: func(r *MonthUse) table.Cell { return table.Int(r.Requests) }},
		{Name: "refused", Cell: func(r *MonthUse) table.Cell { return table.Int(r.Refused) }},
		{Name: "units", Cell: func(r *MonthUse) table.Cell { return table.Int(r.Units) }},
		{Name: "included", Cell: func(r *MonthUse) table.Cell { return table.Int(r.Included) }},
		{Name: "granted", Cell: func(r *MonthUse) table.Cell { return table.Int(r.Granted) }},
		{Name: "overage", Cell: func(r *MonthUse) table.Cell { return table.Int(r.Overage) }},
		{Name: "unbilled", Cell: func(r *MonthUse) table.Cell { return table.Int(r.Unbilled) }},
	},
	rowColumns: []table.Column[AccountMonth]{ //nolint:dupl // Lists of different columns share only their shape.
		{Name: "month", Cell: func(r *AccountMonth) table.Cell { return table.Text(r.Month) }},
		{Name: "account", Cell: func(r *AccountMonth) table.Cell { return table.Text(r.Account) }},
		{Name: "account_name", Cell: func(r *AccountMonth) table.Cell { return table.Text(r.AccountName) }},
		{Name: "requests", Cell: func(r *AccountMonth) table.Cell { return table.Int(r.Requests) }},
		{Name: "refused", Cell: func(r *AccountMonth) table.Cell { return table.Int(r.Refused) }},
		{Name: "units", Cell: func(r *AccountMonth) table.Cell { return table.Int(r.Units) }},
		{Name: "included", Cell: func(r *AccountMonth) table.Cell { return table.Int(r.Included) }},
		{Name: "granted", Cell: func(r *AccountMonth) table.Cell { return table.Int(r.Granted) }},
		{Name: "overage", Cell: func(r *AccountMonth) table.Cell { return table.Int(r.Overage) }},
		{Name: "unbilled", Cell: func(r *AccountMonth) table.Cell { return table.Int(r.Unbilled) }},
	},
}

// AccountMonth is a month in which an account was active.
type AccountMonth struct {
	Month string `json:"month"`
	Subject
	series.Figures
}

// MonthUse sums one month.
type MonthUse struct {
	Month    string `json:"month"`
	Accounts int64  `json:"accounts"`
	series.Figures
}

func (g *MonthUse) add(r *AccountMonth) error {
	g.Month, g.Accounts = r.Month, g.Accounts+1
	g.Add(r.Figures)
	return nil
}

func (s *Service) calendarMonths(ctx context.Context, sel *selection, b batch) (rows []AccountMonth, err error) {
	months, err := s.series.Months(ctx, b.ids, sel.from, sel.to)
	for _, m := range months {
		rows = append(rows, AccountMonth{Month: m.Month, Subject: subjectOf(b.byID[m.AccountID]), Figures: m.Figures})
	}
	return rows, err
}
