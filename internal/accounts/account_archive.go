package accounts

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// Archive takes a closed account out of lists for good. Its usage keeps its
// name, and its slug stays taken. Archiving it again changes nothing.
func (s *Service) Archive(ctx context.Context, actor access.Actor, slug string) (Account, error) {
	var after Account
	err := s.edit(ctx, actor, slug, func(ctx context.Context, tx *change.Tx, before Account) error {
		after = before
		if before.Archived {
			return nil
		}
		if !before.ClosedAt(tx.Now) {
			return fault.On(fault.Conflict, "ends_at", "must have passed before the account is archived")
		}
		if err := store.New(tx).AccountArchive(ctx, store.AccountArchiveParams{ID: before.ID, Now: tx.Now}); err != nil {
			return fmt.Errorf("archive account: %w", err)
		}
		after.Archived = true
		return publish(ctx, tx, after, "account.archive", &before, &after)
	})
	return after, err
}

func errArchived() error {
	return fault.On(fault.Conflict, "slug", "belongs to an archived account, which can't be changed")
}
