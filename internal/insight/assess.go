package insight

import (
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/usage/series"
)

// Assessment is an account's outlook, with the concerns that rest on its usage.
type Assessment struct {
	*Outlook
	Concerns []Concern
}

// Assess returns what Today would find of each account, in the same order and
// in a fixed number of queries.
func (s *Service) Assess(ctx context.Context, actor access.Actor, list ...accounts.Account) ([]Assessment, error) {
	now := s.store.Now()
	outlooks, err := s.outlooks(ctx, actor, list, now)
	if err != nil {
		return nil, err
	}
	return s.assess(ctx, outlooks, now)
}

// look is Assess by id, for a job.
func (s *Service) look(ctx context.Context, ids []int64, now time.Time) (map[int64]Assessment, error) {
	found := make(map[int64]Assessment, len(ids))
	if len(ids) == 0 {
		return found, nil
	}
	outlooks, err := s.Outlooks(ctx, ids, now)
	if err != nil {
		return nil, err
	}
	all, err := s.assess(ctx, outlooks, now)
	for _, a := range all {
		found[a.Account.ID] = a
	}
	return found, err
}

func (s *Service) assess(ctx context.Context, outlooks []Outlook, now time.Time) ([]Assessment, error) {
	ids := make([]int64, len(outlooks))
	for i := range outlooks {
		ids[i] = outlooks[i].Account.ID
	}
	throttled, err := series.LastThrottled(ctx, s.store.DB(ctx), ids)
	if err != nil {
		return nil, err
	}
	all := make([]Assessment, len(outlooks))
	for i := range outlooks {
		o := &outlooks[i]
		if all[i].Outlook = o; o.Open(now) {
			all[i].Concerns = slices.Concat(o.quotaConcerns(), o.throttleConcerns(throttled[o.Account.ID], now), o.shiftConcerns())
		}
	}
	return all, nil
}
