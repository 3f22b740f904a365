package billing

import (
	"context"
	"io"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/sheet/table"
)

var rowColumns = []table.Column[Row]{
	{Name: "account", Cell: func(r *Row) table.Cell { return table.Text(r.Account) }},
	{Name: "account_name", Cell: func(r *Row) table.Cell { return table.Text(r.AccountName) }},
	{Name: "plan", Cell: func(r *Row) table.Cell { return table.Text(r.Plan) }},
	{Name: "plan_name", Cell: func(r *Row) table.Cell { return table.Text(r.PlanName) }},
	{Name: "time_zone", Cell: func(r *Row) table.Cell { return table.Text(r.TimeZone) }},
	{Name: "period_start", Cell: func(r *Row) table.Cell { return table.Time(r.PeriodStart) }},
	{Name: "period_end", Cell: func(r *Row) table.Cell { return table.Time(r.PeriodEnd) }},
	{Name: "requests", Cell: func(r *Row) table.Cell { return table.Int(r.Requests) }},
	{Name: "refused", Cell: func(r *Row) table.Cell { return table.Int(r.Refused) }},
	{Name: "units", Cell: func(r *Row) table.Cell { return table.Int(r.Units) }},
	{Name: "included", Cell: func(r *Row) table.Cell { return table.Int(r.Included) }},
	{Name: "granted", Cell: func(r *Row) table.Cell { return table.Int(r.Granted) }},
	{Name: "overage", Cell: func(r *Row) table.Cell { return table.Int(r.Overage) }},
	{Name: "unbilled", Cell: func(r *Row) table.Cell { return table.Int(r.Unbilled) }},
	{Name: "currency", Cell: func(r *Row) table.Cell { return table.Text(r.Currency) }},
	{Name: "base_amount", Cell: func(r *Row) table.Cell { return table.Decimal(r.BaseAmount) }},
	{Name: "grants_amount", Cell: func(r *Row) table.Cell { return table.Decimal(r.GrantsAmount) }},
	{Name: "overage_amount", Cell: func(r *Row) table.Cell { return table.Decimal(r.OverageAmount) }},
	{Name: "total_amount", Cell: func(r *Row) table.Cell { return table.Decimal(r.TotalAmount) }},
}

// WriteCSV streams a whole report, with the API's field names as its header. If
// the actor or the filter is refused, nothing has been written.
func (s *Service) WriteCSV(ctx context.Context, actor access.Actor, filter Filter, w io.Writer) error {
	return table.CSV.Write(w, table.Stream("Periods", rowColumns, s.rows(ctx, actor, filter, "", reportBatch)))
}
