package grants

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants/store"
	"github.com/headroom/headroom/internal/postgres"
)

// MaxWaiting is the most requests of one account that wait at once.
const MaxWaiting = 50

// ask stores a draft of a locked account as a request.
func ask(ctx context.Context, tx *change.Tx, actor access.Actor, d Draft) (*Request, error) {
	g, terms := d.row, d.terms
	waiting, err := Waiting(ctx, tx, []int64{g.AccountID}, tx.Now)
	if err != nil {
		return nil, err
	}
	if len(waiting) >= MaxWaiting {
		return nil, fault.New(fault.Conflict, "The account has %d requests waiting, which is the most. Withdraw one, or ask an admin to answer them.", MaxWaiting)
	}
	params := store.RequestInsertParams{
		AccountID: g.AccountID, TierName: g.TierName, BudgetUnits: g.BudgetUnits, Cause: string(d.Cause),
		AuthorID: g.AuthorID, TokenID: postgres.NullIfZero(actor.TokenID), CreatedAt: tx.Now,
	}
	terms.Reason, terms.Lifts, terms.Price, terms.StartsAt, terms.EndsAt = g.Reason, Lifts(g.Lifts), g.Price, nil, g.EndsAt
	if g.StartsAt.After(tx.Now) || d.fixedEnd {
		terms.StartsAt, params.ExpiresAt = &g.StartsAt, g.EndsAt
	}
	if params.Terms, err = json.Marshal(terms); err != nil {
		return nil, fmt.Errorf("encode request: %w", err)
	}
	id, err := store.New(tx).RequestInsert(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("insert request: %w", err)
	}
	request, err := recordRequest(ctx, tx, "grant.request", id, nil)
	return &request, err
}

// recordRequest audits a request that was just written, and returns it.
func recordRequest(ctx context.Context, tx *change.Tx, action string, id int64, before *Request) (Request, error) {
	after, err := findRequest(ctx, tx, id, tx.Now)
	if err != nil {
		return after, err
	}
	return after, change.Audit(ctx, tx, change.Entry[Request]{
		Action: action, Subject: strconv.FormatInt(id, 10), AccountID: after.AccountID, Before: before, After: &after,
	})
}
