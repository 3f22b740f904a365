package impact

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight/impact/store"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

const quarterSeconds = 15 * 60

// tighter returns the live limits of after that may refuse what before admits.
func tighter(before, after plans.Plan) []plans.Limit {
	return slices.DeleteFunc(slices.Clone(after.Limits), func(limit plans.Limit) bool {
		return limit.Shadow || slices.ContainsFunc(before.Limits, func(old plans.Limit) bool { return old.Implies(limit) })
	})
}

// rateCheck finds traffic that the limit could not have admitted, however it was
// timed. Where the limit ran in shadow mode, it takes those results instead.
func (a *assessment) rateCheck(limit plans.Limit) check {
	for _, old := range a.before.Limits {
		trial := old
		if trial.Shadow = false; old.Shadow && trial.Implies(limit) && limit.Implies(trial) {
			return a.shadowCheck(old.Name)
		}
	}
	block := (limit.WindowSeconds + quarterSeconds - 1) / quarterSeconds * quarterSeconds
	from := a.now.AddDate(0, 0, -TrafficDays)
	return func(ctx context.Context, ids []int64) error {
		rows, err := a.queries(ctx).ExcessList(ctx, store.ExcessListParams{
			Accounts: ids, FirstQuarter: from.Unix(), BlockSeconds: block, Most: limit.MostIn(block), Keyed: limit.Scope == plans.ScopeKey,
		})
		if err != nil {
			return fmt.Errorf("read recent traffic: %w", err)
		}
		recent, err := grants.Load(ctx, a.store.DB(ctx), ids, from)
		lifted := map[int64]string{}
		for i := range recent {
			if g := &recent[i]; g.BurstTokens > 0 && g.StartsAt.Before(a.now) && g.Lifts.Covers(limit.WindowSeconds) {
				lifted[g.AccountID] = ", less what its burst grant covered"
			}
		}
		for _, row := range rows {
			a.add(RateLimited, row.AccountID, row.Excess, "Sent up to %s units within %s minutes. The %s limit would have refused at least %s in all%s.",
				humanize.Comma(row.Peak), humanize.Comma(block/60), limit.Name, humanize.Comma(row.Excess), lifted[row.AccountID])
		}
		return err
	}
}

func (a *assessment) shadowCheck(name string) check {
	return a.breakdownCheck(TrafficDays, func(id int64, _ map[int64]series.Figures, refusals []series.Refusal) {
		if calls := shadowedBy(refusals, name); calls > 0 {
			a.add(RateLimited, id, calls, "In shadow mode, the %s limit would have refused %s of its calls.", name, humanize.Comma(calls))
		}
	})
}
