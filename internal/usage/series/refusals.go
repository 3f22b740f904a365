package series

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// Refusal counts the calls that one cause refused, or would have.
type Refusal struct {
	Reason   client.Reason `json:"reason"`
	Limit    string        `json:"limit" doc:"The name of the limit, if one was the cause."`
	Refused  int64         `json:"refused"`
	Observed int64         `json:"observed" doc:"Calls that only observe mode let through."`
	Shadowed int64         `json:"shadowed" doc:"Calls that this limit would have refused, were it not in shadow mode."`
}

// RecentRefusals returns each account's refusals in the quarters that overlap
// the last hour, in one query. An account that had none is absent.
func (s *Service) RecentRefusals(ctx context.Context, actor access.Actor, accountIDs []int64) (map[int64][]Refusal, error) {
	for _, id := range accountIDs {
		if err := actor.RequireOn(access.Read, id); err != nil {
			return nil, err
		}
	}
	now := s.store.Now()
	rows, err := s.queries(ctx).SeriesListRefused(ctx, store.SeriesListRefusedParams{
		Accounts: accountIDs, Grain: quarterly.id, FirstBucket: quarterOf(now.Add(-time.Hour).Unix()), LastBucket: now.Unix(),
	})
	if err != nil {
		return nil, fmt.Errorf("read recent refusals: %w", err)
	}
	packed := map[int64][]byte{}
	for _, row := range rows {
		packed[row.AccountID] = append(packed[row.AccountID], row.Breakdown...)
	}
	refusals := make(map[int64][]Refusal, len(packed))
	var sum tally
	for id, breakdown := range packed {
		sum.reset()
		if err := sum.add(breakdown); err != nil {
			return nil, err
		}
		refusals[id] = sum.refusals()
	}
	return refusals, nil
}

func (t *tally) refusals() []Refusal {
	refusals := []Refusal{}
	for _, s := range t.of(byRefusal) {
		refusals = append(refusals, Refusal{Reason: s.reason, Limit: s.limit, Refused: s.Refused, Observed: s.Observed, Shadowed: s.Shadowed})
	}
	slices.SortFunc(refusals, func(a, b Refusal) int {
		return cmp.Or(cmp.Compare(b.Refused, a.Refused), cmp.Compare(b.Observed+b.Shadowed, a.Observed+a.Shadowed),
			cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Limit, b.Limit))
	})
	return refusals
}
