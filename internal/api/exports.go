package api

import (
	"context"
	"io"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/sheet/table"
)

func (s *server) routeExports() {
	for _, format := range table.Formats() {
		name := "statements." + string(format)
		routeTable(s, operation{
			id: "exports." + string(format), method: http.MethodGet, path: "/exports/" + name, needs: access.Read,
			summary: "Download statements and their lines, by number",
		}, format, name, func(ctx context.Context, actor access.Actor, in *exportQuery, file io.Writer) error {
			return s.Exports.Write(ctx, actor, in.filter(), format, file)
		})
	}
	route(s, operation{
		id: "exports.act", method: http.MethodPost, path: "/exports", needs: access.Bill,
		summary: "Send a statement or a month to Stripe, mark it as sent, or take the mark back",
	}, func(ctx context.Context, actor access.Actor, in *struct{ Body export.Request }) (export.Outcome, error) {
		return s.Exports.Act(ctx, actor, in.Body)
	})
	route(s, operation{
		id: "exports.progress", method: http.MethodGet, path: "/exports/progress", needs: access.Read,
		summary: "Count a month's statements by how far they have been sent",
	}, func(ctx context.Context, actor access.Actor, in *progressQuery) (export.Progress, error) {
		return s.Exports.Progress(ctx, actor, in.Month)
	})
	route(s, operation{
		id: "exports.failing", method: http.MethodGet, path: "/exports/failing", needs: access.Read,
		summary: "List the statements whose last attempt to reach Stripe failed",
	}, s.listFailingExports)
	route(s, operation{
		id: "exports.get", method: http.MethodGet, path: "/exports/{id}", needs: access.Read,
		summary: "Read how far the statement with this id has been sent",
	}, func(ctx context.Context, actor access.Actor, in *ByID) (export.Status, error) {
		return s.Exports.Status(ctx, actor, in.id)
	})
	s.routeStripeCustomers()
}

type exportQuery struct {
	Month     string `query:"month" doc:"Such as 2027-03. The default is every month."`
	Account   string `query:"account" doc:"An account's slug."`
	Currency  string `query:"currency"`
	Only      string `query:"only" doc:"big_change or unbilled."`
	Statement int64  `query:"statement" doc:"One statement's number, in place of the other filters."`
	Rows      string `query:"rows" doc:"For CSV: lines, which is the default, or summary for a row for each statement."`
}

func (q *exportQuery) filter() export.Filter {
	return export.Filter{
		Filter:    statements.Filter{Month: q.Month, Account: q.Account, Currency: q.Currency, Only: q.Only},
		Statement: q.Statement, Rows: q.Rows,
	}
}

type progressQuery struct {
	Month string `query:"month" doc:"Such as 2027-03. The default is the latest that has statements."`
}

func (s *server) listFailingExports(ctx context.Context, actor access.Actor, in *Paging) (list[export.Status], error) {
	return pageByID(*in, func(e export.Status) int64 { return e.StatementID }, func(after int64, limit int) ([]export.Status, error) {
		return s.Exports.Failing(ctx, actor, after, limit)
	})
}
