// Package insight reads across features to say who needs attention and what lies ahead.
//
// Today has two halves. A job reviews the accounts whose usage or policy has
// moved, and keeps only which concerns it found and how urgent they are. A
// reader takes the most urgent of those and looks at these accounts again, so
// every figure is current, and a concern that was just dealt with is gone.
package insight

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/pace"
	"github.com/headroom/headroom/internal/usage/series"
)

// Service answers for the package.
type Service struct {
	store    *change.Store
	accounts *accounts.Service
	series   *series.Service
	billing  *billing.Service
	// reviewing guards due.
	reviewing sync.Mutex
	due       worklist
	// reviewedAt is when this node last found no review due, in Unix seconds.
	reviewedAt atomic.Int64
}

// New returns a Service.
func New(store *change.Store) *Service {
	history := series.New(store)
	return &Service{store: store, accounts: accounts.New(store), series: history, billing: billing.New(store, history)}
}

// jobTimeout ends a step whose connection has gone silent.
const jobTimeout = 10 * time.Minute

// Run reviews accounts until ctx ends. Every node may run it.
func (s *Service) Run(ctx context.Context, logger *slog.Logger) {
	pace.Repeat(ctx, logger, reviewEvery, jobTimeout, "Today may fall behind until this passes.", s.Review)
}
