package billing

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/access"
	spreadsheet "github.com/headroom/headroom/internal/sheet"
)

var csvHeader = []string{
	"account", "account_name", "plan", "plan_name", "time_zone", "period_start", "period_end",
	"requests", "refused", "units", "included", "granted", "overage", "unbilled",
	"currency", "base_amount", "grants_amount", "overage_amount", "total_amount",
}

// WriteCSV streams a whole report, with the API's field names as its header. If
// the actor or the filter is refused, nothing has been written.
func (s *Service) WriteCSV(ctx context.Context, actor access.Actor, filter Filter, w io.Writer) error {
	// The header waits in the writer's buffer until there are rows to send.
	out := csv.NewWriter(w)
	if err := out.Write(csvHeader); err != nil {
		return err
	}
	for row, err := range s.rows(ctx, actor, filter, "") {
		if err != nil {
			return err
		}
		if err := out.Write(row.record()); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func (r *Row) record() []string {
	record := []string{
		r.Account, spreadsheet.AsText(r.AccountName), r.Plan, spreadsheet.AsText(r.PlanName), r.TimeZone,
		r.PeriodStart.Format(time.RFC3339), r.PeriodEnd.Format(time.RFC3339),
	}
	for _, n := range []int64{r.Requests, r.Refused, r.Units, r.Included, r.Granted, r.Overage, r.Unbilled} {
		record = append(record, strconv.FormatInt(n, 10))
	}
	return append(record, r.Currency, r.BaseAmount, r.GrantsAmount, r.OverageAmount, r.TotalAmount)
}
