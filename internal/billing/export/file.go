package export

import (
	"cmp"
	"context"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/sheet/table"
)

// The values of Filter.Rows.
const (
	Lines   = "lines"
	Summary = "summary"
)

// Filter says what a file holds. The zero Filter is every line of every statement.
type Filter struct {
	statements.Filter
	// Statement, unless 0, is the one statement to export.
	Statement int64
	// Rows is what CSV has a row for: each line, which is the default, or with
	// Summary each statement. A workbook has both.
	Rows string
}

// stated is a statement with its times in the zone of its period.
type stated struct {
	statements.Statement
	reference string
	zone      *time.Location
}

type line struct {
	*stated
	*statements.Line
}

type total struct {
	count int64
	statements.Amounts
}

var (
	summaryColumns = []table.Column[stated]{
		{Name: "statement", Cell: func(r *stated) table.Cell { return table.Text(r.reference) }},
		{Name: "kind", Cell: func(r *stated) table.Cell { return table.Text(string(r.Kind)) }},
		{Name: "month", Cell: func(r *stated) table.Cell { return table.Text(r.Month) }},
		{Name: "account", Cell: func(r *stated) table.Cell { return table.Text(r.Account) }},
		{Name: "account_name", Cell: func(r *stated) table.Cell { return table.Text(r.AccountName) }},
		{Name: "plan", Cell: func(r *stated) table.Cell { return table.Text(r.Plan) }},
		{Name: "plan_name", Cell: func(r *stated) table.Cell { return table.Text(r.PlanName) }},
		{Name: "time_zone", Cell: func(r *stated) table.Cell { return table.Text(r.TimeZone) }},
		{Name: "period_start", Cell: func(r *stated) table.Cell { return table.Time(r.PeriodStart) }},
		{Name: "period_end", Cell: func(r *stated) table.Cell { return table.Time(r.PeriodEnd) }},
		{Name: "frozen_at", Cell: func(r *stated) table.Cell { return table.Time(r.FrozenAt) }},
		{Name: "requests", Cell: func(r *stated) table.Cell { return table.Int(r.Requests) }},
		{Name: "units", Cell: func(r *stated) table.Cell { return table.Int(r.Units) }},
		{Name: "included", Cell: func(r *stated) table.Cell { return table.Int(r.Included) }},
		{Name: "granted", Cell: func(r *stated) table.Cell { return table.Int(r.Granted) }},
		{Name: "overage", Cell: func(r *stated) table.Cell { return table.Int(r.Overage) }},
		{Name: "unbilled", Cell: func(r *stated) table.Cell { return table.Int(r.Unbilled) }},
		{Name: "currency", Cell: func(r *stated) table.Cell { return table.Text(r.Currency) }},
		{Name: "base_amount", Cell: func(r *stated) table.Cell { return table.Decimal(r.BaseAmount) }},
		{Name: "grants_amount", Cell: func(r *stated) table.Cell { return table.Decimal(r.GrantsAmount) }},
		{Name: "overage_amount", Cell: func(r *stated) table.Cell { return table.Decimal(r.OverageAmount) }},
		{Name: "adjustments_amount", Cell: func(r *stated) table.Cell { return table.Decimal(r.AdjustmentsAmount) }},
		{Name: "total_amount", Cell: func(r *stated) table.Cell { return table.Decimal(r.TotalAmount) }},
	}
	lineColumns = []table.Column[line]{
		{Name: "statement", Cell: func(r *line) table.Cell { return table.Text(r.reference) }},
		{Name: "month", Cell: func(r *line) table.Cell { return table.Text(r.Month) }},
		{Name: "account", Cell: func(r *line) table.Cell { return table.Text(r.Account) }},
		{Name: "account_name", Cell: func(r *line) table.Cell { return table.Text(r.AccountName) }},
		{Name: "time_zone", Cell: func(r *line) table.Cell { return table.Text(r.TimeZone) }},
		{Name: "line", Cell: func(r *line) table.Cell { return table.Int(int64(r.Position)) }},
		{Name: "kind", Cell: func(r *line) table.Cell { return table.Text(string(r.Kind)) }},
		{Name: "description", Cell: func(r *line) table.Cell { return table.Text(r.Description) }},
		{Name: "from", Cell: func(r *line) table.Cell { return table.Time(r.From.In(r.zone)) }},
		{Name: "to", Cell: func(r *line) table.Cell { return table.Time(r.To.In(r.zone)) }},
		{Name: "quantity", Cell: func(r *line) table.Cell { return table.Decimal(r.Quantity) }},
		{Name: "price", Cell: func(r *line) table.Cell { return table.Optional(r.Price, table.Decimal) }},
		{Name: "currency", Cell: func(r *line) table.Cell { return table.Text(r.Currency) }},
		{Name: "amount", Cell: func(r *line) table.Cell { return table.Decimal(r.Amount) }},
	}
	totalColumns = []table.Column[total]{
		{Name: "currency", Cell: func(r *total) table.Cell { return table.Text(r.Currency) }},
		{Name: "statements", Cell: func(r *total) table.Cell { return table.Int(r.count) }},
		{Name: "base_amount", Cell: func(r *total) table.Cell { return table.Decimal(r.BaseAmount) }},
		{Name: "grants_amount", Cell: func(r *total) table.Cell { return table.Decimal(r.GrantsAmount) }},
		{Name: "overage_amount", Cell: func(r *total) table.Cell { return table.Decimal(r.OverageAmount) }},
		{Name: "adjustments_amount", Cell: func(r *total) table.Cell { return table.Decimal(r.AdjustmentsAmount) }},
		{Name: "total_amount", Cell: func(r *total) table.Cell { return table.Decimal(r.TotalAmount) }},
	}
)

// Write streams a file of statements in order of number. A workbook has the
// sheets Summary, Lines and Totals, by currency. A partner may export their own.
// If the actor or the filter is refused, nothing has been written.
func (s *Service) Write(ctx context.Context, actor access.Actor, filter Filter, format table.Format, w io.Writer) error {
	all := s.read(ctx, actor, filter, math.MaxInt64)
	switch {
	case filter.Rows != "" && filter.Rows != Lines && filter.Rows != Summary:
		return fault.On(fault.Invalid, "rows", "must be %s or %s", Lines, Summary)
	case filter.Statement != 0 && filter.Filter != (statements.Filter{}):
		return fault.On(fault.Invalid, "statement", "can't be given together with another filter")
	case format == table.CSV && filter.Rows == Summary:
		return format.Write(w, table.Stream("Summary", summaryColumns, all))
	case format == table.CSV:
		return format.Write(w, table.Stream("Lines", lineColumns, linesOf(all)))
	}
	// Statements never change and commit in order of number, so all sheets cover
	// the same ones if each stops where the first did.
	var book tally
	again := func(yield func(stated, error) bool) { s.read(ctx, actor, filter, book.last)(yield) }
	return format.Write(w,
		table.Stream("Summary", summaryColumns, book.count(all)),
		table.Stream("Lines", lineColumns, linesOf(again)),
		table.Stream("Totals", totalColumns, table.Pages(book.totals)),
	)
}

func (s *Service) read(ctx context.Context, actor access.Actor, filter Filter, through int64) iter.Seq2[stated, error] {
	found := s.statements.All(ctx, actor, filter.Filter)
	if filter.Statement != 0 {
		found = func(yield func(statements.Statement, error) bool) {
			yield(s.statements.Get(ctx, actor, filter.Statement))
		}
	}
	return func(yield func(stated, error) bool) {
		for statement, err := range found {
			row := stated{Statement: statement, reference: statements.Reference(statement.Number)}
			if err == nil {
				row.zone, err = period.LoadZone(row.TimeZone)
			}
			if err != nil {
				yield(stated{}, err)
				return
			}
			row.PeriodStart, row.PeriodEnd, row.FrozenAt = row.PeriodStart.In(row.zone), row.PeriodEnd.In(row.zone), row.FrozenAt.In(row.zone)
			if row.ID > through || !yield(row, nil) {
				return
			}
		}
	}
}

func linesOf(all iter.Seq2[stated, error]) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		for statement, err := range all {
			if err != nil {
				yield(line{}, err)
				return
			}
			for i := range statement.Lines {
				if !yield(line{&statement, &statement.Lines[i]}, nil) {
					return
				}
			}
		}
	}
}

// tally sums the statements that pass through count.
type tally struct {
	last       int64
	lines      int
	byCurrency map[string]total
}

// count refuses a workbook as soon as it is known to be too long.
func (t *tally) count(all iter.Seq2[stated, error]) iter.Seq2[stated, error] {
	t.byCurrency = map[string]total{}
	return func(yield func(stated, error) bool) {
		for s, err := range all {
			if t.lines += len(s.Lines); t.lines > table.MaxWorkbookRows {
				err = table.ErrTooManyRows
			}
			if err == nil {
				err = t.add(&s)
			}
			if !yield(s, err) || err != nil {
				return
			}
		}
	}
}

func (t *tally) add(s *stated) error {
	sum := t.byCurrency[s.Currency]
	sum.Currency, sum.count = s.Currency, sum.count+1
	err := sum.Add(s.Amounts)
	t.last, t.byCurrency[s.Currency] = s.ID, sum
	return err
}

func (t *tally) totals() (page []total, more bool, err error) {
	return slices.SortedFunc(maps.Values(t.byCurrency), func(a, b total) int { return cmp.Compare(a.Currency, b.Currency) }), false, nil
}
