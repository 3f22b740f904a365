package accounts

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// reassignment is what the audit log keeps of each account of a Reassign.
type reassignment struct {
	ManagerID *int64 `json:"manager_id,string"`
}

// Reassign gives all of one person's accounts to another manager or admin, or
// to nobody if toUserID is nil, and returns how many there were. Only an admin
// may. No decision depends on an account's manager, so nodes are not told.
func (s *Service) Reassign(ctx context.Context, actor access.Actor, fromUserID int64, toUserID *int64) (int, error) {
	if err := actor.Require(access.Administer); err != nil {
		return 0, err
	}
	var moved []store.AccountReassignRow
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) (err error) {
		if toUserID != nil {
			if *toUserID == fromUserID {
				return fault.On(fault.Invalid, "manager_id", "must be somebody else")
			}
			if err := checkManager(ctx, tx, *toUserID); err != nil {
				return err
			}
		}
		if moved, err = store.New(tx).AccountReassign(ctx, store.AccountReassignParams{FromID: fromUserID, ToID: toUserID}); err != nil {
			return fmt.Errorf("reassign accounts: %w", err)
		}
		if len(moved) == 0 {
			return nil
		}
		entries := make([]change.Entry[reassignment], len(moved))
		for i, account := range moved {
			entries[i] = change.Entry[reassignment]{
				Action: "account.reassign", Subject: account.Slug, AccountID: account.ID,
				Before: &reassignment{&fromUserID}, After: &reassignment{toUserID},
			}
		}
		return change.AuditMany(ctx, tx, entries)
	})
	if err != nil {
		return 0, err
	}
	return len(moved), nil
}
