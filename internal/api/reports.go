package api

import (
	"context"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
)

func (s *server) routeReports() {
	s.routeReportKinds()
	s.routeExports()
	s.routeReconciliations()
	route(s, operation{
		id: "reports.list", method: http.MethodGet, path: "/reports/periods", needs: access.Read,
		summary: "List each account's units and amounts for a period, by slug",
	}, s.listReport)
	route(s, operation{
		id: "reports.totals", method: http.MethodGet, path: "/reports/periods/totals", needs: access.Read,
		summary: "Sum the report by currency",
	}, s.totalReport)
	routeCSV(s, operation{
		id: "reports.csv", method: http.MethodGet, path: "/reports/periods.csv", needs: access.Read,
		summary: "Download the whole report as CSV",
	}, "periods.csv", func(ctx context.Context, actor access.Actor, in *ReportQuery, file io.Writer) error {
		return s.Billing.WriteCSV(ctx, actor, in.filter(), file)
	})
}

// ReportQuery picks the periods of a report.
type ReportQuery struct {
	At     queryTime `query:"at" doc:"An RFC 3339 time: the periods that hold it. The default is now."`
	Month  string    `query:"month" doc:"In place of at: the periods that start in this month, such as 2027-03."`
	Search string    `query:"search" doc:"Part of an account's name or slug, in any letter case."`
}

func (q *ReportQuery) filter() billing.Filter {
	return billing.Filter{At: q.At.value, Month: q.Month, Search: q.Search}
}

type reportPaging struct {
	ReportQuery
	Paging
}

func (s *server) listReport(ctx context.Context, actor access.Actor, in *reportPaging) (list[billing.Row], error) {
	page, err := s.Billing.Report(ctx, actor, in.filter(), in.Cursor, in.Limit)
	return newList(page.Rows, page.Next), err
}

func (s *server) totalReport(ctx context.Context, actor access.Actor, in *ReportQuery) (list[billing.Total], error) {
	totals, err := s.Billing.Totals(ctx, actor, in.filter())
	return newList(totals, ""), err
}
