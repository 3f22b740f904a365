package statements

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/change"
)

// Service freezes and reads statements and adjustments. Staff may read any, and
// a partner those of their own accounts.
type Service struct {
	store    *change.Store
	accounts *accounts.Service
	billing  *billing.Service
	hooks    []Hook
	// ownClock is nil if there is only the store's.
	ownClock func() time.Time
}

// New returns a Service.
func New(store *change.Store, billing *billing.Service) *Service {
	return &Service{store: store, accounts: accounts.New(store), billing: billing}
}

// Hook runs inside the transaction that freezes statements, after they are
// written. It gets up to 1,000 of them, whole and in order of number. All freezing
// waits for it, so it should make a few set-based writes and call nothing outside.
// Its error undoes the freeze, which is tried again.
type Hook func(ctx context.Context, tx *change.Tx, frozen []Statement) error

// OnFreeze adds a hook. Call it before anything is frozen.
func (s *Service) OnFreeze(hook Hook) { s.hooks = append(s.hooks, hook) }
