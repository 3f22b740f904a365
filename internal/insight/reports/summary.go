package reports

import (
	"context"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
)

// usageAndCost has only groups, since billing pages the rows itself.
var usageAndCost = &Report[billing.Total, struct{}]{
	About: About{Name: "usage-and-cost", Span: OneMonth},
	build: func(ctx context.Context, s *Service, sel *selection) (result[billing.Total, struct{}], error) {
		totals, err := s.billing.Totals(ctx, access.System(), billing.Filter{Month: sel.Month, Search: sel.Search})
		return result[billing.Total, struct{}]{groups: totals, rows: func(func(struct{}, error) bool) {}}, err
	},
}

// Summary is [billing.Service.Totals] for a page, which can't wait for those of many accounts.
func (s *Service) Summary(ctx context.Context, actor access.Actor, month, search string) (billing.Summary, error) {
	page, err := usageAndCost.Read(ctx, s, actor, Query{Filter: Filter{Month: month, Search: search}})
	if !page.Kept {
		return billing.Summary{Totals: page.Groups}, err
	}
	return billing.Summary{Totals: page.Groups, Deferred: true, SummedAt: page.MadeAt}, err
}
