package demo

import (
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
)

const peakSeason = "peak-season"

// addTiers adds to those of a new install one that needs approval, and one with a price.
func (b *builder) addTiers(ctx context.Context) error {
	const month = int64(30 * day / time.Second)
	service, admin := grants.New(b.store), b.actors[access.Admin]
	if _, _, err := service.PutTier(ctx, admin, peakSeason, grants.TierInput{
		Name: "Peak season", Description: "For a large partner's busiest month.", NeedsApproval: true,
		BurstTokens: 2000, RefillPerSecond: 20, Lifts: grants.LiftsAll, ExtraUnits: 2_000_000, DurationSeconds: month,
	}); err != nil {
		return err
	}
	_, _, err := service.PutTier(ctx, admin, "million-pack", grants.TierInput{
		Name: "Million pack", Description: "Prepaid volume, once the partner has agreed to the price.",
		ExtraUnits: 1_000_000, Price: new("349.00"), Currency: "USD",
	})
	return err
}

// give asks for a gift as the manager, and approves it as the admin if it needs that.
func (b *builder) give(ctx context.Context, manager access.Actor, accountID int64, g gift, at time.Time) error {
	b.at(at)
	start := at
	if g.startsIn > 0 {
		start = at.AddDate(0, 0, g.startsIn).Truncate(time.Hour)
	}
	if g.StartsAt = &start; g.Tier == "" {
		g.EndsAt = new(start.AddDate(0, 0, g.days))
	}
	service := grants.New(b.store)
	outcome, err := service.Submit(ctx, manager, accountID, g.Input)
	if err == nil && outcome.Request != nil && !g.waits {
		_, err = service.Approve(ctx, b.actors[access.Admin], outcome.Request.ID, grants.Answer{Note: "Agreed."})
	}
	return err
}

// renewGrants puts the partners who began on a grant back on it, if they have none now.
func (b *builder) renewGrants(ctx context.Context) error {
	w, err := b.loadWorld(ctx)
	if err != nil {
		return err
	}
	author, found := b.actors[access.Manager]
	if !found {
		author = b.actors[access.Admin]
	}
	for _, c := range w.customers {
		lasts := func(g grants.Grant) bool { return g.End().IsZero() || g.End().After(b.now) }
		if c.account.ClosedAt(b.now) || slices.ContainsFunc(c.grants, lasts) {
			continue
		}
		for _, g := range c.gifts {
			if g.waits || g.days <= g.daysAgo {
				continue
			}
			// A gift is invalid if a visitor has archived its tier.
			if err := b.give(ctx, author, c.account.ID, g, b.now); err != nil && !fault.Is(err, fault.Invalid) {
				return err
			}
		}
	}
	return nil
}
