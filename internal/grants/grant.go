// Package grants holds dated extras for an account or one of its keys: a
// bucket of burst tokens, extra units, or both. A grant starts and ends by the
// clock, and is never edited.
//
// A tier is a preset for grants. A manager's grant spends a monthly budget, and
// becomes a request if it needs an admin. A request is no grant until approved.
package grants

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/grants/store"
)

// Lifts says which rate limits a grant's tokens may pay for.
type Lifts string

// The values of Lifts.
const (
	// LiftsShort is the limits with windows up to shortWindowSeconds.
	LiftsShort Lifts = "short"
	LiftsAll   Lifts = "all"
)

// shortWindowSeconds is the longest window that LiftsShort covers.
const shortWindowSeconds = 60

// Covers reports whether a limit with the given window is lifted.
func (l Lifts) Covers(windowSeconds int64) bool {
	return l == LiftsAll || windowSeconds <= shortWindowSeconds
}

// Grant is an extra for an account.
type Grant struct {
	ID        int64 `json:"id,string"`
	AccountID int64 `json:"account_id,string"`
	// KeyID is nil for a grant that all the account's keys share.
	KeyID *int64 `json:"key_id,string"`
	// Tier is nil for a custom grant. TierName is as it was when the grant was asked for.
	Tier     *string `json:"tier"`
	TierName string  `json:"tier_name,omitempty"`
	// Reason and AuthorID are not shown to partners.
	Reason      string `json:"reason,omitempty"`
	AuthorID    *int64 `json:"author_id,string,omitempty"`
	BurstTokens int64  `json:"burst_tokens"`
	// RefillPerSecond is for showing; RefillMilliPerSecond is the same rate
	// exactly, in thousandths of a token. Both are 0 for a one-time pot.
	RefillPerSecond      float64 `json:"refill_per_second"`
	RefillMilliPerSecond int64   `json:"-"`
	Lifts                Lifts   `json:"lifts"`
	ExtraUnits           int64   `json:"extra_units"`
	// Price is a decimal in the account's currency, or nil if the grant is free.
	Price     *string    `json:"price"`
	StartsAt  time.Time  `json:"starts_at"`
	EndsAt    *time.Time `json:"ends_at"`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`
	// SpentAt is when [MarkSpent] found the grant used up for good.
	SpentAt *time.Time `json:"spent_at"`
}

// End returns the moment from which the grant gives nothing, because it ended,
// was revoked or was spent. It is zero if there is none yet, and is before
// StartsAt for a grant that was revoked while it was still to come.
func (g *Grant) End() time.Time {
	var end time.Time
	for _, t := range []*time.Time{g.EndsAt, g.RevokedAt, g.SpentAt} {
		if t != nil && (end.IsZero() || t.Before(end)) {
			end = *t
		}
	}
	return end
}

// keepSpent outlasts the longest period, for the rest of which a spent grant
// still counts in the account's allowance.
const keepSpent = 50 * 24 * time.Hour

// Load returns the grants of the given accounts, by account and then oldest
// first. It leaves out those that ended or were revoked by endedAfter, or were
// spent 50 days before that.
func Load(ctx context.Context, db change.DB, accountIDs []int64, endedAfter time.Time) ([]Grant, error) {
	rows, err := store.New(db).GrantListCurrent(ctx, store.GrantListCurrentParams{
		AccountIds: accountIDs, EndedAfter: endedAfter, SpentAfter: endedAfter.Add(-keepSpent),
	})
	if err != nil {
		return nil, fmt.Errorf("load grants: %w", err)
	}
	grants := make([]Grant, len(rows))
	for i, row := range rows {
		grants[i] = fromRow(row)
	}
	return grants, nil
}

func fromRow(row store.Grant) Grant {
	return Grant{
		ID: row.ID, AccountID: row.AccountID, KeyID: row.KeyID, Reason: row.Reason, AuthorID: row.AuthorID,
		BurstTokens: row.BurstTokens, RefillPerSecond: float64(row.RefillMilli) / 1000, RefillMilliPerSecond: row.RefillMilli,
		Lifts: Lifts(row.Lifts), ExtraUnits: row.ExtraUnits, Price: row.Price,
		StartsAt: row.StartsAt, EndsAt: row.EndsAt, CreatedAt: row.CreatedAt,
		RevokedAt: row.RevokedAt, SpentAt: row.SpentAt, Tier: row.Tier, TierName: row.TierName,
	}
}

// Currency returns that of the prices of an account's grants, or "" if it has none.
func Currency(ctx context.Context, db change.DB, accountID int64) (string, error) {
	currency, err := store.New(db).AccountCurrency(ctx, accountID)
	if err != nil {
		return "", fmt.Errorf("find currency: %w", err)
	}
	return currency, nil
}
