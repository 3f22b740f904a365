package reports

import (
	"context"
	"io"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/internal/sheet/table"
)

// maxAtOnce is the most accounts whose report is worked out while a page waits.
const maxAtOnce = 100

// About describes a report.
type About struct {
	// Name is its place in addresses.
	Name, Title, Question string
	Span                  Span
}

// Report has groups of type G, and rows of type R.
type Report[G, R any] struct {
	About
	groupColumns []table.Column[G]
	rowColumns   []table.Column[R]
	build        func(context.Context, *Service, *selection) (result[G, R], error)
}

// Any is a Report, whatever its types.
type Any interface {
	Describe() About
	Write(ctx context.Context, s *Service, actor access.Actor, filter Filter, format table.Format, w io.Writer) error
	keep(ctx context.Context, s *Service, runID int64, sel *selection) error
}

// All lists the reports.
func All() []Any { return []Any{Utilisation, Overage, FreeUnits, BetterPlans, CalendarMonths} }

// Describe returns r.About.
func (r *Report[G, R]) Describe() About { return r.About }

// Page is a report's groups, and some of its rows.
type Page[G, R any] struct {
	// Filter has its defaults filled in.
	Filter Filter
	Groups []G
	Rows   []R
	// Next is the cursor of the next page, and empty on the last.
	Next     string
	RowCount int64
	// MadeAt is nil while a large report is worked out for the first time.
	MadeAt *time.Time
	// Kept says that the report is a large one, which may be some minutes old.
	Kept bool
}

// Query is a page of a report. A Limit of 0 means the default.
type Query struct {
	Filter
	Cursor string
	Limit  int
	// Wait asks for a large report to be worked out now if it is missing or old,
	// and not in the background. Later pages are read from the same result.
	Wait bool
}

// Read returns a page of the report, to staff.
func (r *Report[G, R]) Read(ctx context.Context, s *Service, actor access.Actor, q Query) (Page[G, R], error) {
	sel, err := s.check(ctx, actor, r.Span, q.Filter)
	if err != nil {
		return Page[G, R]{}, err
	}
	var problems fault.Fields
	limit := int64(paging.Size(&problems, q.Limit))
	skipped, err := strconv.ParseUint(q.Cursor, 10, 32)
	if err != nil && q.Cursor != "" {
		paging.RejectCursor(&problems)
	}
	if err := problems.Err(); err != nil {
		return Page[G, R]{}, err
	}
	large, err := s.isLarge(ctx, sel)
	if err != nil {
		return Page[G, R]{}, err
	}
	after, page := int64(skipped), Page[G, R]{Filter: sel.Filter, MadeAt: &sel.now, Kept: large}
	if page.Kept {
		err = r.readKept(ctx, s, sel, q.Wait, after, limit, &page)
	} else {
		err = r.readNow(ctx, s, sel, after, limit, &page)
	}
	if after+limit < page.RowCount {
		page.Next = strconv.FormatInt(after+limit, 10)
	}
	return page, err
}

func (r *Report[G, R]) readNow(ctx context.Context, s *Service, sel *selection, after, limit int64, page *Page[G, R]) error {
	made, err := r.build(ctx, s, sel)
	if err != nil {
		return err
	}
	page.Groups, page.RowCount, page.Rows = made.groups, made.count, []R{}
	for row, err := range made.rows {
		if err != nil || int64(len(page.Rows)) == limit {
			return err
		}
		if after--; after < 0 {
			page.Rows = append(page.Rows, row)
		}
	}
	return nil
}

// Write exports the whole report as it is now: its rows, and in a workbook its
// groups too. If the actor or the filter is refused, nothing has been written.
func (r *Report[G, R]) Write(ctx context.Context, s *Service, actor access.Actor, filter Filter, format table.Format, w io.Writer) error {
	sel, err := s.check(ctx, actor, r.Span, filter)
	if err != nil {
		return err
	}
	large, err := s.isLarge(ctx, sel)
	if err != nil {
		return err
	}
	var made result[G, R]
	build := func() (err error) {
		made, err = r.build(ctx, s, sel)
		return err
	}
	if large {
		err = s.inTurn(ctx, build)
	} else {
		err = build()
	}
	if err != nil {
		return err
	}
	return format.Write(w, table.Of("Summary", r.groupColumns, made.groups), table.Stream("Lines", r.rowColumns, made.rows))
}
