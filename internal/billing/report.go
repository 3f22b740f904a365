package billing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/paging"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/usage/series"
)

// MonthLayout is how Filter.Month is written.
const MonthLayout = "2006-01"

// reportBatch is how many accounts are read and priced at a time.
const reportBatch = 500

// Filter says which periods a report covers. The zero Filter is every account's
// current period. A period in which its account was not open is left out,
// unless it has units or charges.
type Filter struct {
	// At picks the period that holds it.
	At time.Time
	// Month, such as "2027-03", picks the periods that start in it, in each
	// account's zone. After a change of anchor there may be none, or two.
	Month string
	// Search keeps the accounts whose name or slug contains it, in any case.
	Search string
}

// Row is one period of one account.
type Row struct {
	Account     string `json:"account" doc:"The account's slug."`
	AccountName string `json:"account_name"`
	Plan        string `json:"plan" doc:"The slug of the period's latest plan so far."`
	PlanName    string `json:"plan_name"`
	TimeZone    string `json:"time_zone"`
	Usage
}

// Page is part of a report, by slug. An account's rows are never split.
type Page struct {
	Rows []Row
	// Next is the after of the next page, and empty on the last.
	Next string
}

// Total sums the rows of one currency.
type Total struct {
	Periods int64 `json:"periods"`
	series.Figures
	Amounts
}

// Summary is a report's totals as far as a page can know them without waiting.
type Summary struct {
	Totals []Total
	// Deferred says that the totals are added up in the background. SummedAt is
	// when that began, and is nil until it has finished once.
	Deferred bool
	SummedAt *time.Time
}

// Report returns the rows of up to limit accounts whose slugs follow after. A
// limit of 0 means the default.
func (s *Service) Report(ctx context.Context, actor access.Actor, filter Filter, after string, limit int) (Page, error) {
	var problems fault.Fields
	if limit = paging.BySlug(&problems, after, limit); len(problems) > 0 {
		return Page{}, problems.Err()
	}
	page, listed, last := Page{Rows: []Row{}}, 0, ""
	for row, err := range s.rows(ctx, actor, filter, after, min(limit+1, reportBatch)) {
		if err != nil {
			return Page{}, err
		}
		if row.Account != last {
			if listed++; listed > limit {
				page.Next = last
				break
			}
		}
		page.Rows, last = append(page.Rows, row), row.Account
	}
	return page, nil
}

// Totals sums a whole report by currency, in order of currency. Accounts that
// have never had a price come first, under an empty currency.
func (s *Service) Totals(ctx context.Context, actor access.Actor, filter Filter) ([]Total, error) {
	byCurrency := map[string]Total{}
	for row, err := range s.rows(ctx, actor, filter, "", reportBatch) {
		if err != nil {
			return nil, err
		}
		total := byCurrency[row.Currency]
		total.Currency = row.Currency
		total.Periods++
		total.Add(row.Figures)
		if err := total.add(row.Amounts); err != nil {
			return nil, err
		}
		byCurrency[row.Currency] = total
	}
	totals := slices.AppendSeq([]Total{}, maps.Values(byCurrency))
	slices.SortFunc(totals, func(a, b Total) int { return cmp.Compare(a.Currency, b.Currency) })
	return totals, nil
}

// selection is a checked Filter, and how far its report has come.
type selection struct {
	now, at, month time.Time
	search, after  string
}

func (f Filter) check(actor access.Actor, after string, now time.Time) (selection, error) {
	if err := actor.Require(access.Read); err != nil {
		return selection{}, err
	}
	var problems fault.Fields
	sel := selection{now: now, at: cmp.Or(f.At, now), search: strings.TrimSpace(f.Search), after: after}
	problems.Time("at", sel.at)
	if sel.month = CheckMonth(&problems, "month", f.Month, now); !sel.month.IsZero() && !f.At.IsZero() {
		problems.Add("month", "can't be given together with at")
	}
	if sel.search != "" {
		problems.Text("search", sel.search, 200)
	}
	return sel, problems.Err()
}

// CheckMonth returns the start in UTC of a month such as "2027-03". It is zero
// if the text is empty or wrong.
func CheckMonth(problems *fault.Fields, field, text string, now time.Time) time.Time {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}
	}
	month, err := time.Parse("2006-1", text)
	if err != nil {
		problems.Add(field, "must be a year and a month, such as %s", now.Format(MonthLayout))
		return time.Time{}
	}
	problems.Time(field, month)
	return month
}

// PeriodsOf returns the periods that start, in their own zone, in the month that
// begins at the given time in UTC. For a zero month, it is the one that holds at.
func PeriodsOf(calendar period.Calendar, month, at time.Time) []period.Period {
	if month.IsZero() {
		return []period.Period{calendar.At(at)}
	}
	// A day on either side covers every zone's offset.
	return slices.DeleteFunc(calendar.Between(month.AddDate(0, 0, -1), month.AddDate(0, 1, 1)), func(p period.Period) bool {
		return p.Start.In(calendar.Zone(p.Start)).Month() != month.Month()
	})
}
