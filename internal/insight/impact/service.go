// Package impact says whom an edit to a plan would hurt, and whom its shadow
// limits would have refused. It only reads.
package impact

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/insight/impact/store"
)

// How many days back each kind of evidence goes.
const (
	TrafficDays  = 7
	EndpointDays = 30
)

const (
	day = 24 * time.Hour
	// named is how many accounts a finding names.
	named = 10
)

// Service answers for the package.
type Service struct {
	store   *change.Store
	insight *insight.Service
	// patience is how long an assessment may go on starting batches of batchSize accounts.
	patience  time.Duration
	batchSize int
	// mostShadowed is how many accounts the results of shadow limits are read for.
	mostShadowed int
}

// New returns a Service.
func New(store *change.Store) *Service {
	return &Service{store: store, insight: insight.New(store), patience: 5 * time.Second, batchSize: 500, mostShadowed: 500}
}

func (s *Service) queries(ctx context.Context) *store.Queries { return store.New(s.store.DB(ctx)) }

// firstDay returns the bucket of the first of the last so many days, today included.
func firstDay(now time.Time, days int) int64 { return now.Truncate(day).AddDate(0, 0, 1-days).Unix() }

// Account is an account that a finding is about.
type Account struct {
	Slug   string `json:"slug"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty" doc:"How it is affected, in words."`
	Amount int64  `json:"amount" doc:"What accounts are ranked by: calls for endpoints and shadow limits, 0 for a price, and otherwise units."`

	id int64
}

// worst returns those with the largest amounts, with their names.
func (s *Service) worst(ctx context.Context, all []Account) ([]Account, error) {
	if len(all) == 0 {
		return []Account{}, nil
	}
	slices.SortFunc(all, func(a, b Account) int { return cmp.Or(cmp.Compare(b.Amount, a.Amount), cmp.Compare(a.id, b.id)) })
	all = all[:min(len(all), named)]
	ids := make([]int64, len(all))
	for i := range all {
		ids[i] = all[i].id
	}
	loaded, err := accounts.Load(ctx, s.store.DB(ctx), ids)
	for i := range loaded {
		account := &all[slices.Index(ids, loaded[i].ID)]
		account.Slug, account.Name = loaded[i].Slug, loaded[i].Name
	}
	return all, err
}
