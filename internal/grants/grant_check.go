package grants

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
)

// MaxLive is the most grants of one account that are live and unspent at any moment.
const MaxLive = 16

// checkFor returns the grant as it is stored, or all that is wrong with it.
func (in Input) checkFor(ctx context.Context, q *store.Queries, accountID int64, now time.Time) (store.GrantInsertParams, error) {
	var fields fault.Fields
	g := in.check(&fields, now)
	g.AccountID = accountID
	closesAt, err := q.AccountEnd(ctx, accountID)
	if errors.Is(err, pgx.ErrNoRows) {
		return g, fault.New(fault.NotFound, "There is no such account.")
	} else if err != nil {
		return g, fmt.Errorf("find account: %w", err)
	}
	if closesAt != nil && !g.StartsAt.Before(*closesAt) {
		fields.Add("starts_at", "must be before the account's end, %s", closesAt.UTC().Format(time.RFC3339))
	}
	if err := errors.Join(checkKey(ctx, q, &fields, g), checkCurrency(ctx, q, &fields, g)); err != nil {
		return g, err
	}
	return g, fields.Err()
}

func checkKey(ctx context.Context, q *store.Queries, fields *fault.Fields, g store.GrantInsertParams) error {
	if g.KeyID == nil {
		return nil
	}
	revokedAt, err := q.KeyGetRevoked(ctx, store.KeyGetRevokedParams{ID: *g.KeyID, AccountID: g.AccountID})
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		fields.Add("key_id", "must be the id of one of this account's keys")
	case err != nil:
		return fmt.Errorf("find key: %w", err)
	case revokedAt != nil:
		fields.Add("key_id", "is a revoked key")
	}
	return nil
}

func checkCurrency(ctx context.Context, q *store.Queries, fields *fault.Fields, g store.GrantInsertParams) error {
	if g.Price == nil {
		return nil
	}
	currency, err := q.AccountCurrency(ctx, g.AccountID)
	if err != nil {
		return fmt.Errorf("find currency: %w", err)
	}
	if currency == "" {
		fields.Add("price", "needs the account to have a currency: give its plan a price, which may be 0")
	}
	return nil
}

// checkRoom refuses a grant if MaxLive others are live at some moment of its
// life. Their number only rises when one starts, so those moments are enough.
func checkRoom(ctx context.Context, q *store.Queries, g store.GrantInsertParams) error {
	others, err := q.GrantListUnspent(ctx, store.GrantListUnspentParams{AccountID: g.AccountID, After: g.StartsAt})
	if err != nil {
		return fmt.Errorf("list unspent grants: %w", err)
	}
	for _, starting := range others {
		at := starting.Grant.StartsAt
		if at.Before(g.StartsAt) {
			at = g.StartsAt
		}
		if !lastsPast(g.EndsAt, at) {
			continue
		}
		live := 0
		for _, other := range others {
			if !other.Grant.StartsAt.After(at) && lastsPast(other.Grant.EndsAt, at) {
				live++
			}
		}
		if live >= MaxLive {
			return fault.New(fault.Conflict, "The account has %d grants live and unspent at %s, which is the most. Revoke one, or choose other dates.",
				MaxLive, at.UTC().Format(time.RFC3339))
		}
	}
	return nil
}

func lastsPast(end *time.Time, t time.Time) bool { return end == nil || end.After(t) }
