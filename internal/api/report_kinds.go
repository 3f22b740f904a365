package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/reports"
	"github.com/headroom/headroom/internal/sheet/table"
)

func (s *server) routeReportKinds() {
	routeReport(s, reports.Utilisation)
	routeReport(s, reports.Overage)
	routeReport(s, reports.FreeUnits)
	routeReport(s, reports.BetterPlans)
	routeReport(s, reports.CalendarMonths)
}

type reportQuery struct {
	reports.Filter
	Paging
}

// reportPage is a list with the sums of all its pages.
type reportPage[G, R any] struct {
	Summary    []G       `json:"summary" nullable:"false" doc:"Of the whole report."`
	MadeAt     time.Time `json:"made_at" doc:"A report over more than 100 accounts is kept for 5 minutes."`
	Items      []R       `json:"items" nullable:"false"`
	NextCursor *string   `json:"next_cursor" doc:"Pass it as cursor for the next page. Null on the last page."`
}

func routeReport[G, R any](s *server, report *reports.Report[G, R]) {
	path := "/reports/" + report.Name
	route(s, operation{
		id: "reports." + report.Name, method: http.MethodGet, path: path, needs: access.Read, summary: report.Question,
	}, func(ctx context.Context, actor access.Actor, in *reportQuery) (reportPage[G, R], error) {
		page, err := report.Read(ctx, s.Reports, actor, reports.Query{Filter: in.Filter, Cursor: in.Cursor, Limit: in.Limit, Wait: true})
		if err != nil {
			return reportPage[G, R]{}, err
		}
		rows := newList(page.Rows, page.Next)
		return reportPage[G, R]{Summary: page.Groups, MadeAt: page.MadeAt.UTC(), Items: rows.Items, NextCursor: rows.NextCursor}, nil
	})
	for _, format := range table.Formats() {
		name := report.Name + "." + string(format)
		routeTable(s, operation{
			id: "reports." + name, method: http.MethodGet, path: "/reports/" + name, needs: access.Read,
			summary: "Download the report: " + report.Title,
		}, format, name, func(ctx context.Context, actor access.Actor, in *reports.Filter, file io.Writer) error {
			return report.Write(ctx, s.Reports, actor, *in, format, file)
		})
	}
}
