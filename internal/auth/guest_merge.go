package auth

import (
	"context"
	"fmt"
	"strconv"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
)

// twinsOf returns the guests who have a partner's password as well as their
// email. Signing in finds the partner first, so it could never reach these.
func (s *Service) twinsOf(ctx context.Context, user store.User, guests []store.User, password string) (twins []store.User, err error) {
	if user.GuestOf != 0 || access.Role(user.Role) != access.Partner {
		return nil, nil
	}
	for _, guest := range guests {
		if guest.PasswordHash == nil {
			continue
		}
		ok, err := s.hasher.verify(ctx, password, guest.PasswordHash)
		if err != nil {
			return nil, err
		}
		if ok {
			twins = append(twins, guest)
		}
	}
	return twins, nil
}

// absorb gives a locked partner the accounts of their twins, and retires those.
// It passes over a twin who is deactivated, has changed meanwhile, or has more
// accounts than the partner has room for.
func absorb(ctx context.Context, tx *change.Tx, user store.User, twins []store.User) error {
	queries := store.New(tx)
	for _, twin := range twins {
		old, err := queries.UserLock(ctx, twin.ID)
		if err != nil {
			return fmt.Errorf("lock guest: %w", err)
		}
		if old.DeactivatedAt != nil || old.PasswordHash == nil || *old.PasswordHash != *twin.PasswordHash {
			continue
		}
		held, err := queries.MembershipListByUser(ctx, user.ID)
		if err != nil {
			return fmt.Errorf("list memberships: %w", err)
		}
		gained, err := queries.MembershipListByUser(ctx, twin.ID)
		if err != nil {
			return fmt.Errorf("list memberships: %w", err)
		}
		if len(held)+len(gained) > maxMemberships {
			continue
		}
		if err := queries.MembershipMove(ctx, store.MembershipMoveParams{FromID: twin.ID, ToID: user.ID}); err != nil {
			return fmt.Errorf("move memberships: %w", err)
		}
		row := old
		row.PasswordHash, row.DeactivatedAt = nil, &tx.Now
		if _, err := saveUser(ctx, tx, row); err != nil {
			return err
		}
		if _, err := endAccess(ctx, tx, old, row); err != nil {
			return err
		}
		// The entry's author is the partner who has the accounts now.
		before, after := auditOf(old), auditOf(row)
		entry := change.Entry[userAudit]{Action: "user.merge", Subject: strconv.FormatInt(twin.ID, 10), Before: &before, After: &after}
		if err := change.Audit(ctx, tx, entry); err != nil {
			return err
		}
	}
	return nil
}
