package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

const csvOperation = "reports.csv"

func (s *server) routeReports() {
	route(s, operation{
		id: "reports.list", method: http.MethodGet, path: "/reports/periods", needs: access.Read,
		summary: "List each account's units and amounts for a period, by slug",
	}, s.listReport)
	route(s, operation{
		id: "reports.totals", method: http.MethodGet, path: "/reports/periods/totals", needs: access.Read,
		summary: "Sum the report by currency",
	}, s.totalReport)
	responses := register(s, operation{
		id: csvOperation, method: http.MethodGet, path: "/reports/periods.csv", needs: access.Read,
		summary: "Download the whole report as CSV", status: http.StatusOK,
	}, s.downloadReport)
	responses["200"].Content = map[string]*huma.MediaType{"text/csv": {Schema: &huma.Schema{Type: huma.TypeString}}}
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
	var fields fault.Fields
	limit := plans.CheckPage(&fields, in.Cursor, in.Limit)
	if err := fields.Err(); err != nil {
		return list[billing.Row]{}, err
	}
	page, err := s.Billing.Report(ctx, actor, in.filter(), in.Cursor, limit)
	return newList(page.Rows, page.Next), err
}

func (s *server) totalReport(ctx context.Context, actor access.Actor, in *ReportQuery) (list[billing.Total], error) {
	totals, err := s.Billing.Totals(ctx, actor, in.filter())
	return newList(totals, ""), err
}

func (s *server) downloadReport(ctx context.Context, actor access.Actor, in *ReportQuery) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(c huma.Context) {
		file := &download{reply: c}
		if err := s.Billing.WriteCSV(ctx, actor, in.filter(), file); err != nil {
			p := s.problemFor(ctx, csvOperation, err)
			if file.started {
				// A broken connection keeps half a report from passing for a whole one.
				panic(http.ErrAbortHandler)
			}
			p.send(c)
		}
	}}, nil
}

// download sends its headers with its first bytes, so that a failure before
// those can still be a problem.
type download struct {
	reply   huma.Context
	started bool
}

func (d *download) Write(p []byte) (int, error) {
	if !d.started {
		d.started = true
		d.reply.SetHeader("Content-Type", "text/csv; charset=utf-8")
		d.reply.SetHeader("Content-Disposition", `attachment; filename="periods.csv"`)
	}
	return d.reply.BodyWriter().Write(p)
}
