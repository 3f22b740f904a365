package reports

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/insight/reports/store"
	"github.com/headroom/headroom/internal/plans"
)

const (
	// maxMonths is the longest range of a report, and as long as daily detail is kept.
	maxMonths     = 25
	defaultMonths = 12
)

// Span says how a report is limited in time.
type Span int

// The spans.
const (
	// Recent takes no months.
	Recent Span = iota
	// OneMonth takes Filter.Month.
	OneMonth
	// Months takes Filter.From and Filter.To.
	Months
)

// Filter narrows a report. Months are such as "2027-03".
type Filter struct {
	Month  string `json:"month" query:"month" doc:"Utilisation only: the periods that start in this month, such as 2027-03. The default is the current periods."`
	From   string `json:"from" query:"from" doc:"Reports over months only: the first month. The default makes 12 months."`
	To     string `json:"to" query:"to" doc:"Reports over months only: the last month. The default is this month."`
	Search string `json:"search" query:"search" doc:"Part of an account's name or slug, in any letter case."`
	Plan   string `json:"plan" query:"plan" doc:"A plan's slug: the accounts that are on it now."`
}

// selection is a checked Filter, with its defaults filled in.
type selection struct {
	Filter
	now, month, from, to time.Time
	planID               int64
}

func (s *Service) check(ctx context.Context, actor access.Actor, span Span, f Filter) (*selection, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	var problems fault.Fields
	sel := &selection{now: s.store.Now()}
	month := func(field, text string, taken Span) time.Time {
		if span != taken && strings.TrimSpace(text) != "" {
			problems.Add(field, "is no filter of this report")
		}
		return billing.CheckMonth(&problems, field, text, sel.now)
	}
	sel.month, sel.from, sel.to = month("month", f.Month, OneMonth), month("from", f.From, Months), month("to", f.To, Months)
	if !sel.month.IsZero() {
		sel.Month = sel.month.Format(billing.MonthLayout)
	}
	if span == Months {
		sel.checkRange(&problems)
	}
	if sel.Search = strings.TrimSpace(f.Search); sel.Search != "" {
		problems.Text("search", sel.Search, 200)
	}
	if sel.Plan = strings.ToLower(strings.TrimSpace(f.Plan)); sel.Plan != "" {
		plan, err := plans.Find(ctx, s.store.DB(ctx), sel.Plan)
		if fault.Is(err, fault.NotFound) {
			problems.Add("plan", "must be the slug of a plan")
		} else if err != nil {
			return nil, err
		}
		sel.planID = plan.ID
	}
	return sel, problems.Err()
}

func (sel *selection) checkRange(problems *fault.Fields) {
	sel.to = cmp.Or(sel.to, time.Date(sel.now.Year(), sel.now.Month(), 1, 0, 0, 0, 0, time.UTC))
	sel.from = cmp.Or(sel.from, sel.to.AddDate(0, 1-defaultMonths, 0))
	sel.From, sel.To = sel.from.Format(billing.MonthLayout), sel.to.Format(billing.MonthLayout)
	if sel.from.After(sel.to) {
		problems.Add("from", "must not be after the last month, %s", sel.To)
	} else if !sel.from.AddDate(0, maxMonths, 0).After(sel.to) {
		problems.Add("from", "must leave at most %d months up to %s", maxMonths, sel.To)
	}
}

// PlanChoice is a plan to offer for Filter.Plan.
type PlanChoice = store.PlanListPublicRow

// PlanChoices lists the first plans that are no account's own, by name.
func (s *Service) PlanChoices(ctx context.Context, actor access.Actor) ([]PlanChoice, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	const most = 200
	return s.queries(ctx).PlanListPublic(ctx, most)
}
