package grants

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/grants/store"
)

// Outcome is what came of asking for a grant. Exactly one field is set.
type Outcome struct {
	Grant   *Status
	Request *Request
}

// Submit makes a grant in the name of the actor, or a request if it needs an admin.
func (s *Service) Submit(ctx context.Context, actor access.Actor, accountID int64, in Input) (Outcome, error) {
	if err := actor.RequireOn(access.ManageAccounts, accountID); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		if err := lockFor(ctx, tx, actor, accountID); err != nil {
			return err
		}
		d, err := draft(ctx, tx, actor, accountID, in, tx.Now)
		if err != nil {
			return err
		}
		if d.Cause != "" {
			outcome.Request, err = ask(ctx, tx, actor, d)
			return err
		}
		row, err := insert(ctx, tx, d.row)
		if err != nil {
			return err
		}
		outcome.Grant = new(statusOf(store.GrantGetRow{Grant: row}, actor, tx.Now))
		return record(ctx, tx, "grant.create", nil, &outcome.Grant.Grant)
	})
	return outcome, err
}

// lockFor has an account's grants made one at a time, so that none slips past
// MaxLive, and a manager's too, so that none slips past the budget.
func lockFor(ctx context.Context, tx *change.Tx, actor access.Actor, accountID int64) error {
	q := store.New(tx)
	if err := q.AccountLock(ctx, accountID); err != nil {
		return fmt.Errorf("lock account: %w", err)
	}
	if hasBudget(actor) {
		if err := q.BudgetLock(ctx, actor.UserID); err != nil {
			return fmt.Errorf("lock budget: %w", err)
		}
	}
	return nil
}

// insert stores a checked grant of an account that is locked.
func insert(ctx context.Context, tx *change.Tx, g store.GrantInsertParams) (store.Grant, error) {
	q := store.New(tx)
	if err := checkRoom(ctx, q, g); err != nil {
		return store.Grant{}, err
	}
	row, err := q.GrantInsert(ctx, g)
	if err != nil {
		return row, fmt.Errorf("insert grant: %w", err)
	}
	return row, nil
}
