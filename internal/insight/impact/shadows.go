package impact

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/insight/impact/store"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

// Shadows is what a plan's shadow limits would have refused lately, of the
// accounts that are on it now.
type Shadows struct {
	Days    int      `json:"days" doc:"How many days are counted, today included."`
	Partial bool     `json:"partial" doc:"Only the 500 most affected accounts are counted, and there are more."`
	Limits  []Shadow `json:"limits"`
}

// Shadow is the result of one shadow limit. Results are kept by a limit's name,
// so they span any edit of its numbers.
type Shadow struct {
	Limit    plans.Limit `json:"limit"`
	Calls    int64       `json:"calls" doc:"Calls that it would have refused."`
	Accounts int         `json:"accounts"`
	Worst    []Account   `json:"worst" doc:"At most 10."`
}

// Shadows returns the results of the plan's shadow limits.
func (s *Service) Shadows(ctx context.Context, actor access.Actor, plan plans.Plan) (Shadows, error) {
	if err := actor.Require(access.Read); err != nil {
		return Shadows{}, err
	}
	results := Shadows{Days: TrafficDays, Limits: []Shadow{}}
	trials := slices.DeleteFunc(slices.Clone(plan.Limits), func(l plans.Limit) bool { return !l.Shadow })
	if len(trials) == 0 {
		return results, nil
	}
	now := s.store.Now()
	rows, err := s.queries(ctx).ShadowedList(ctx, store.ShadowedListParams{
		PlanID: plan.ID, Now: now, FirstDay: firstDay(now, TrafficDays), Most: int64(s.mostShadowed) + 1,
	})
	if err != nil {
		return Shadows{}, fmt.Errorf("read results of shadow limits: %w", err)
	}
	if results.Partial = len(rows) > s.mostShadowed; results.Partial {
		rows = rows[:s.mostShadowed]
	}
	refusals := make([][]series.Refusal, len(rows))
	for i, row := range rows {
		if _, refusals[i], err = series.Unpack(row.Breakdown); err != nil {
			return Shadows{}, err
		}
	}
	for _, limit := range trials {
		result := Shadow{Limit: limit}
		var all []Account
		for i, row := range rows {
			if calls := shadowedBy(refusals[i], limit.Name); calls > 0 {
				all, result.Calls = append(all, Account{id: row.AccountID, Amount: calls}), result.Calls+calls
			}
		}
		result.Accounts = len(all)
		if result.Worst, err = s.worst(ctx, all); err != nil {
			return Shadows{}, err
		}
		results.Limits = append(results.Limits, result)
	}
	return results, nil
}

func shadowedBy(refusals []series.Refusal, limit string) (calls int64) {
	for _, refusal := range refusals {
		if refusal.Limit == limit {
			calls += refusal.Shadowed
		}
	}
	return calls
}
