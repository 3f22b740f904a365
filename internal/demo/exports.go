package demo

import (
	"context"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/export"
	"github.com/headroom/headroom/internal/billing/reconcile"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/internal/usage/series"
)

// sendStatements marks all but the last two months' statements as sent, gives
// one account a made-up Stripe customer, and asks for a reconciliation.
func (b *builder) sendStatements(ctx context.Context) error {
	finance, history := b.actors[access.Billing], series.New(b.store)
	prices := billing.New(b.store, history)
	exports := export.New(b.store, statements.New(b.store, prices), queue.New(b.store), nil)
	months, err := exports.Months(ctx, finance)
	if err != nil {
		return err
	}
	for _, month := range months[min(2, len(months)):] {
		if _, err := exports.Act(ctx, finance, export.Request{Action: export.Mark, Month: month}); err != nil {
			return err
		}
	}
	if _, err := exports.SetCustomer(ctx, finance, homeSlug, "cus_MadeUp"); err != nil {
		return err
	}
	// Asking needs no enforcer: the node runs it once it has started.
	_, err = reconcile.New(b.store, nil, history, prices).Request(ctx, finance)
	return err
}
