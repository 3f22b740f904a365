package auth

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
)

// What stands in the place of an erased person's name, and of their tokens' names.
const (
	erasedName      = "Erased person"
	erasedTokenName = "Erased"
)

// EraseUser deactivates a person and removes their name and email for good, and
// does so to the guests who go by that email. Erasing a guest reaches nobody
// else. What they did stays, under their id.
func (s *Service) EraseUser(ctx context.Context, actor access.Actor, id int64, handover Handover) (user User, err error) {
	erase := func(tx *change.Tx, row *store.User) error {
		*row = store.User{ID: row.ID, Name: erasedName, Role: row.Role, DeactivatedAt: &tx.Now, ErasedAt: &tx.Now}
		return nil
	}
	err = s.store.Do(ctx, actor, func(ctx context.Context, _ *change.Tx) error {
		var old store.User
		user, err = s.rewrite(ctx, actor, id, handover, func(tx *change.Tx, row *store.User) error {
			old = *row
			return erase(tx, row)
		})
		if err != nil || old.GuestOf != 0 {
			return err
		}
		guests, err := s.queries(ctx).UserListByEmail(ctx, old.Email)
		if err != nil {
			return fmt.Errorf("list guests: %w", err)
		}
		for _, guest := range guests {
			if _, err := s.rewrite(ctx, actor, guest.ID, Handover{}, erase); err != nil {
				return err
			}
		}
		return nil
	})
	return user, err
}
