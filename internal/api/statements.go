package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/statements"
)

func (s *server) routeStatements() {
	route(s, operation{
		id: "statements.list", method: http.MethodGet, path: "/statements", needs: access.Read,
		summary: "List frozen statements with their lines, the newest first",
	}, s.listStatements)
	route(s, operation{
		id: "statements.get", method: http.MethodGet, path: "/statements/{id}", needs: access.Read,
		summary: "Read a statement",
	}, func(ctx context.Context, actor access.Actor, in *ByID) (statements.Statement, error) {
		return s.Statements.Get(ctx, actor, in.id)
	})
	route(s, operation{
		id: "statements.usage", method: http.MethodGet, path: "/statements/{id}/usage", needs: access.Read,
		summary: "Read the usage behind a statement, by day, endpoint and key",
	}, s.getStatementUsage)
	route(s, operation{
		id: "statements.month", method: http.MethodGet, path: "/month-end", needs: access.Read,
		summary: "Read how far a month's periods have come, their totals, and what deserves a look",
	}, func(ctx context.Context, actor access.Actor, in *InMonth) (statements.MonthEnd, error) {
		return s.Statements.MonthEnd(ctx, actor, in.Month)
	})
	route(s, operation{
		id: "statements.unfrozen", method: http.MethodGet, path: "/month-end/periods", needs: access.Read,
		summary: "List a month's periods that are waiting or open, the first to freeze first",
	}, s.listUnfrozen)
	route(s, operation{
		id: "adjustments.list", method: http.MethodGet, path: "/adjustments", needs: access.Read,
		summary: "List late usage, credits and debits, the newest first",
	}, s.listAdjustments)
	route(s, operation{
		id: "adjustments.create", method: http.MethodPost, path: "/accounts/{slug}/adjustments", needs: access.Bill,
		summary: "Add a credit or a debit to the account's next statement", status: http.StatusCreated,
	}, func(ctx context.Context, actor access.Actor, in *withSlug[statements.AdjustmentInput]) (statements.Adjustment, error) {
		return s.Statements.Adjust(ctx, actor, in.Slug, in.Body)
	})
}

// InMonth picks the month to close.
type InMonth struct {
	Month string `query:"month" doc:"Such as 2027-03. The default is the last month, or this one if the last has no period."`
}

type statementsQuery struct {
	Account  string `query:"account" doc:"An account's slug."`
	Month    string `query:"month" doc:"Such as 2027-03: the statements with that month."`
	Currency string `query:"currency" doc:"An ISO 4217 code."`
	Only     string `query:"only" doc:"big_change or unbilled: the statements that deserve a look for that reason."`
	Paging
}

type statementUsageQuery struct {
	ByID
	Line int `query:"line" doc:"A line's position: the period that it is for. The default is the statement's own."`
}

type unfrozenQuery struct {
	InMonth
	Paging
}

type adjustmentsQuery struct {
	Account string `query:"account" doc:"An account's slug."`
	Waiting bool   `query:"waiting" doc:"Only those that are on no statement yet."`
	Paging
}

func (s *server) listStatements(ctx context.Context, actor access.Actor, in *statementsQuery) (list[statements.Statement], error) {
	filter := statements.Filter{Account: in.Account, Month: in.Month, Currency: in.Currency, Only: in.Only}
	page, next, err := s.Statements.List(ctx, actor, filter, in.Cursor, in.Limit)
	return newList(page, next), err
}

func (s *server) getStatementUsage(ctx context.Context, actor access.Actor, in *statementUsageQuery) (statements.Usage, error) {
	statement, err := s.Statements.Get(ctx, actor, in.id)
	if err != nil {
		return statements.Usage{}, err
	}
	return s.Statements.Usage(ctx, actor, &statement, in.Line)
}

func (s *server) listUnfrozen(ctx context.Context, actor access.Actor, in *unfrozenQuery) (list[statements.Unfrozen], error) {
	page, next, err := s.Statements.Unfrozen(ctx, actor, in.Month, in.Cursor, in.Limit)
	return newList(page, next), err
}

func (s *server) listAdjustments(ctx context.Context, actor access.Actor, in *adjustmentsQuery) (list[statements.Adjustment], error) {
	page, next, err := s.Statements.Adjustments(ctx, actor, statements.AdjustmentFilter{Account: in.Account, Waiting: in.Waiting}, in.Cursor, in.Limit)
	return newList(page, next), err
}
