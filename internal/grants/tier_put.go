package grants

import (
	"context"
	"fmt"
	"strings"

	"github.com/bojanz/currency"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
)

const (
	// maxTiers is the most tiers that are not archived.
	maxTiers = 50

	maxTierNameChars = 100
	maxTierDays      = 3660
)

// PutTier creates a tier or replaces all of it. Its grants and requests keep their numbers.
func (s *Service) PutTier(ctx context.Context, actor access.Actor, slug string, in TierInput) (tier Tier, created bool, err error) {
	if err := actor.Require(access.Administer); err != nil {
		return tier, false, err
	}
	params, err := in.check(slug)
	if err != nil {
		return tier, false, err
	}
	err = s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		q := store.New(tx)
		if err := q.TierLockAll(ctx); err != nil {
			return fmt.Errorf("lock tiers: %w", err)
		}
		before, err := findTier(ctx, q, slug)
		if created = fault.Is(err, fault.NotFound); err != nil && !created {
			return err
		}
		entry := change.Entry[Tier]{Action: "tier.create", Subject: slug, After: &tier}
		if !created {
			entry.Action, entry.Before = "tier.update", &before
		}
		if err := checkRevision(entry.Before, in.Revision); err != nil {
			return err
		}
		row, err := q.TierPut(ctx, params)
		if err != nil {
			return fmt.Errorf("save tier: %w", err)
		}
		current, err := s.Tiers(ctx, actor, false)
		if err != nil {
			return err
		}
		if len(current) > maxTiers {
			return fault.New(fault.Conflict, "There are %d burst tiers, which is the most. Archive one first.", maxTiers)
		}
		tier = tierFrom(row)
		return change.Audit(ctx, tx, entry)
	})
	return tier, created, err
}

func checkRevision(saved *Tier, seen *int64) error {
	switch {
	case seen == nil, saved == nil && *seen == 0:
		return nil
	case *seen == 0:
		return fault.On(fault.Conflict, "slug", "belongs to another tier")
	case saved == nil || *saved.Revision != *seen:
		return fault.New(fault.Conflict, "Somebody changed this tier since you read it. Open it again, and repeat your edit.")
	default:
		return nil
	}
}

func (t TierInput) check(slug string) (store.TierPutParams, error) {
	var fields fault.Fields
	name, description := strings.TrimSpace(t.Name), strings.TrimSpace(t.Description)
	fields.Slug("slug", slug)
	fields.Text("name", name, maxTierNameChars)
	if description != "" {
		fields.Text("description", description, maxReasonChars)
	}
	g := t.gift().checkGift(&fields)
	switch {
	case t.DurationSeconds < 0 || t.DurationSeconds > maxTierDays*24*60*60:
		fields.Add("duration_seconds", "must come to between 0 and %d days", maxTierDays)
	case t.DurationSeconds == 0 && g.RefillMilli > 0:
		fields.Add("duration_seconds", "is required for a bucket that refills")
	}
	code := strings.ToUpper(strings.TrimSpace(t.Currency))
	if g.Price == nil {
		code = ""
	} else if code == "" || !currency.IsValid(code) {
		fields.Add("currency", "must be the ISO 4217 code of the price, such as USD")
	}
	return store.TierPutParams{
		Slug: slug, Name: name, Description: description, BurstTokens: g.BurstTokens, RefillMilli: g.RefillMilli, Lifts: g.Lifts,
		ExtraUnits: g.ExtraUnits, DurationSeconds: t.DurationSeconds, Price: g.Price, Currency: code,
		NeedsApproval: t.NeedsApproval, Offered: t.Offered, Archived: t.Archived,
	}, fields.Err()
}
