// Package export passes frozen statements on: as files, and as invoice items in
// Stripe. It keeps how far each has come, also for those that finance sends by
// other means and marks as sent.
package export

import (
	"context"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/export/store"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/queue"
)

// Service exports statements. Staff may read how far they have come, and
// changing that needs access.Bill.
type Service struct {
	store      *change.Store
	accounts   *accounts.Service
	statements *statements.Service
	queue      *queue.Queue
	// stripe is nil while Stripe is off.
	stripe Invoicer
}

// New returns a Service that sends each statement to stripe as it is frozen, if
// its account has a customer id. A nil stripe sends nothing.
func New(store *change.Store, all *statements.Service, jobs *queue.Queue, stripe Invoicer) *Service {
	s := &Service{store: store, accounts: accounts.New(store), statements: all, queue: jobs, stripe: stripe}
	queue.Handle(jobs, s.attempt)
	if s.StripeOn() {
		all.OnFreeze(s.sendFrozen)
	}
	return s
}

// StripeOn reports whether this node has a key for Stripe.
func (s *Service) StripeOn() bool { return s.stripe != nil }

func (s *Service) queries(ctx context.Context) *store.Queries { return store.New(s.store.DB(ctx)) }
