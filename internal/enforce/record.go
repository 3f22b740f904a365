package enforce

import (
	"context"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage"
)

// Record adds usage from outside to an account's current period, once for each
// id. It spends quota and no rate limit; what passes a hard limit is unbilled.
// It is classed in the ledger, in one transaction with its audit entry.
func (e *Enforcer) Record(ctx context.Context, actor access.Actor, accountID int64, recording usage.Recording) (usage.Recorded, error) {
	if err := actor.RequireOn(access.ManageAccounts, accountID); err != nil {
		return usage.Recorded{}, err
	}
	e.Sync(ctx)
	account, ok := e.policy.Account(accountID)
	if !ok {
		return usage.Recorded{}, fault.New(fault.NotFound, "There is no such account.")
	}
	if err := e.journal.Drain(ctx, e.shards.For(accountID)); err != nil {
		return usage.Recorded{}, err
	}

	var recorded usage.Recorded
	store := &change.Store{Pool: e.config.Pool, Clock: e.Now}
	err := store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) (err error) {
		terms := account.Terms(tx.Now.UnixMilli(), 0)
		if terms.Closed {
			return fault.New(fault.Conflict, "The account is closed or has not started, so it has no period to record usage in.")
		}
		// If Redis is down now, it loads the new total when it is back.
		tx.AfterCommit(func(ctx context.Context) { _ = e.journal.Reload(ctx) })
		recorded, err = usage.Record(ctx, tx, recording, usage.Entry{
			Origin: usage.Origin{Account: accountID, Period: terms.Period, Minute: tx.Now.Unix() / 60},
			Tariff: terms.Tariff, Allowances: terms.Allowances,
		})
		return err
	})
	return recorded, err
}
