package impact

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/insight/impact/store"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

// setback is how an edit makes one endpoint worse.
type setback struct {
	kind  Kind
	words string
}

func passes(plan plans.Plan, charge plans.Charge) bool {
	return !charge.Blocked && !slices.ContainsFunc(plan.Limits, func(l plans.Limit) bool { return !l.Shadow && !l.Admits(charge.Cost) })
}

func (a *assessment) endpointChecks(catalog endpoints.Catalog) []check {
	setbacks, before := map[int64]setback{}, a.before.Charges(catalog)
	for i, after := range a.after.Charges(catalog) {
		switch id := after.Endpoint.ID; {
		case !passes(a.before, before[i]):
		case after.Blocked:
			setbacks[id] = setback{EndpointRefused, after.Name() + " would be blocked."}
		case !passes(a.after, after):
			setbacks[id] = setback{EndpointRefused, "A rate limit would never admit " + after.Name() + " (cost " + humanize.Comma(after.Cost) + ")."}
		case after.Cost > before[i].Cost:
			setbacks[id] = setback{EndpointDearer, after.Name() + " would cost " + humanize.Comma(after.Cost) + " in place of " + humanize.Comma(before[i].Cost) + "."}
		}
	}
	if len(setbacks) == 0 {
		return nil
	}
	return []check{a.breakdownCheck(EndpointDays, func(account int64, used map[int64]series.Figures, _ []series.Refusal) {
		for endpoint, figures := range used {
			if s, ok := setbacks[endpoint]; ok && figures.Requests > 0 {
				a.add(s.kind, account, figures.Requests, "%s Calls to it: %s.", s.words, humanize.Comma(figures.Requests))
			}
		}
	})}
}

// breakdownCheck gives judge each account's usage of the last so many days.
func (a *assessment) breakdownCheck(days int, judge func(account int64, byEndpoint map[int64]series.Figures, refusals []series.Refusal)) check {
	return func(ctx context.Context, ids []int64) error {
		rows, err := a.queries(ctx).BreakdownList(ctx, store.BreakdownListParams{Accounts: ids, FirstDay: firstDay(a.now, days)})
		if err != nil {
			return fmt.Errorf("read recent usage: %w", err)
		}
		for _, row := range rows {
			byEndpoint, refusals, err := series.Unpack(row.Breakdown)
			if err != nil {
				return err
			}
			judge(row.AccountID, byEndpoint, refusals)
		}
		return nil
	}
}
