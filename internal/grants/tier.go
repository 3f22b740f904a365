package grants

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
)

// TierInput is what an admin says of a tier.
type TierInput struct {
	Name            string  `json:"name"`
	Description     string  `json:"description" required:"false"`
	BurstTokens     int64   `json:"burst_tokens" required:"false"`
	RefillPerSecond float64 `json:"refill_per_second" required:"false"`
	Lifts           Lifts   `json:"lifts,omitempty" doc:"short (the default) or all."`
	ExtraUnits      int64   `json:"extra_units" required:"false"`
	DurationSeconds int64   `json:"duration_seconds" required:"false" doc:"0 lasts until it is used up. A bucket that refills needs more."`
	Price           *string `json:"price" required:"false"`
	Currency        string  `json:"currency,omitempty" doc:"Of the price. Only accounts that are billed in it can get the tier."`
	NeedsApproval   bool    `json:"needs_approval" required:"false" doc:"A manager's grant of it always waits for an admin."`
	Offered         bool    `json:"offered" required:"false" doc:"Partners may ask for it in the portal."`
	Archived        bool    `json:"archived" required:"false" doc:"It can no longer be granted."`
	Revision        *int64  `json:"revision,omitempty" doc:"If given, saving is a 409 unless this is the tier's revision; 0 for a new tier."`
}

// Tier is a named preset for grants.
type Tier struct {
	ID   int64  `json:"id,string"`
	Slug string `json:"slug"`
	TierInput
}

func tierFrom(row store.BurstTier) Tier {
	return Tier{ID: row.ID, Slug: row.Slug, TierInput: TierInput{
		Name: row.Name, Description: row.Description, BurstTokens: row.BurstTokens, RefillPerSecond: float64(row.RefillMilli) / 1000,
		Lifts: Lifts(row.Lifts), ExtraUnits: row.ExtraUnits, DurationSeconds: row.DurationSeconds, Price: row.Price, Currency: row.Currency,
		NeedsApproval: row.NeedsApproval, Offered: row.Offered, Archived: row.Archived, Revision: &row.Revision,
	}}
}

// gift returns what the tier gives.
func (t TierInput) gift() Input {
	return Input{BurstTokens: t.BurstTokens, RefillPerSecond: t.RefillPerSecond, Lifts: t.Lifts, ExtraUnits: t.ExtraUnits, Price: t.Price}
}

// Gives returns a grant of the tier, for no account and with no dates.
func (t TierInput) Gives() Grant { return unsaved(t.gift().checkGift(new(fault.Fields))) }

// SoldIn reports whether an account that is billed in that currency can get the tier.
func (t TierInput) SoldIn(currency string) bool { return t.Price == nil || t.Currency == currency }

// BudgetUnits returns what a grant of the tier takes from a manager's budget.
func (t TierInput) BudgetUnits() int64 {
	if t.Price != nil {
		if price, ok := new(big.Rat).SetString(*t.Price); ok && price.Sign() > 0 {
			return 0
		}
	}
	return t.ExtraUnits
}

// Tiers returns the tiers oldest first, and then the archived ones if asked.
func (s *Service) Tiers(ctx context.Context, actor access.Actor, withArchived bool) ([]Tier, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	rows, err := store.New(s.store.DB(ctx)).TierList(ctx, withArchived)
	if err != nil {
		return nil, fmt.Errorf("list tiers: %w", err)
	}
	tiers := make([]Tier, len(rows))
	for i, row := range rows {
		tiers[i] = tierFrom(row)
	}
	return tiers, nil
}

// Tier returns one tier, archived or not.
func (s *Service) Tier(ctx context.Context, actor access.Actor, slug string) (Tier, error) {
	if err := actor.Require(access.Read); err != nil {
		return Tier{}, err
	}
	return findTier(ctx, store.New(s.store.DB(ctx)), slug)
}

func findTier(ctx context.Context, q *store.Queries, slug string) (Tier, error) {
	missing := fault.New(fault.NotFound, "There is no such burst tier.")
	if !fault.IsSlug(slug) {
		return Tier{}, missing
	}
	row, err := q.TierGet(ctx, slug)
	if errors.Is(err, pgx.ErrNoRows) {
		return Tier{}, missing
	} else if err != nil {
		return Tier{}, fmt.Errorf("get tier: %w", err)
	}
	return tierFrom(row), nil
}

// withTier returns the input with its tier's numbers and end filled in, and that
// tier. A custom grant has the zero Tier.
func (in Input) withTier(ctx context.Context, q *store.Queries, accountID int64, now time.Time) (Input, Tier, error) {
	slug := strings.ToLower(strings.TrimSpace(in.Tier))
	if in.Tier = slug; slug == "" {
		return in, Tier{}, nil
	}
	tier, err := findTier(ctx, q, slug)
	if fault.Is(err, fault.NotFound) {
		return in, tier, fault.On(fault.Invalid, "tier", "must be the slug of a burst tier, and %.70q is none", slug)
	} else if err != nil {
		return in, tier, err
	}
	var fields fault.Fields
	if tier.Archived {
		fields.Add("tier", "is archived")
	}
	for _, field := range []struct {
		name  string
		given bool
	}{
		{"burst_tokens", in.BurstTokens != 0},
		{"refill_per_second", in.RefillPerSecond != 0},
		{"lifts", in.Lifts != ""},
		{"extra_units", in.ExtraUnits != 0},
		{"price", in.Price != nil},
		{"ends_at", in.EndsAt != nil},
	} {
		if field.given {
			fields.Add(field.name, "is set by the tier: leave it out, or leave the tier out for a custom grant")
		}
	}
	if tier.Price != nil {
		currency, err := q.AccountCurrency(ctx, accountID)
		if err != nil {
			return in, tier, fmt.Errorf("find currency: %w", err)
		}
		if !tier.SoldIn(currency) {
			fields.Add("tier", "is priced in %s, and the account is not billed in that", tier.Currency)
		}
	}
	terms := tier.gift()
	terms.Tier, terms.Reason, terms.KeyID, terms.StartsAt = slug, in.Reason, in.KeyID, in.StartsAt
	if tier.DurationSeconds > 0 {
		start, _ := terms.checkTimes(&fields, now)
		terms.EndsAt = new(start.Add(time.Duration(tier.DurationSeconds) * time.Second))
	}
	return terms, tier, fields.Err()
}
