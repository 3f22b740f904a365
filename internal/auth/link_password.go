package auth

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// PasswordLink returns a new link at which a person sets their password, and
// ends their earlier ones. Admins may ask for anyone; managers for a partner
// who has never signed in.
func (s *Service) PasswordLink(ctx context.Context, actor access.Actor, userID int64) (Link, error) {
	if err := actor.Require(access.ManageAccounts); err != nil {
		return Link{}, err
	}
	var link Link
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		row, err := lockUser(ctx, tx, userID)
		if err != nil {
			return err
		}
		needs := permissionOver(access.Role(row.Role))
		if row.SignedInAt != nil {
			needs = access.Administer
		}
		if err := actor.Require(needs); err != nil {
			return err
		}
		if row.DeactivatedAt != nil {
			return fault.New(fault.Conflict, "This person is deactivated. Reactivate them first.")
		}
		if err := store.New(tx).LinkDeletePassword(ctx, &userID); err != nil {
			return fmt.Errorf("end earlier links: %w", err)
		}
		if link, err = s.insertLink(ctx, passwordLink, &userID, actor.UserID); err != nil {
			return err
		}
		return auditUser(ctx, tx, "user.link", userID, nil)
	})
	return link, err
}

// CheckPasswordLink returns whom a link is for, or a Gone fault. It does not
// use the link up, so a mail scanner that opens it does no harm.
func (s *Service) CheckPasswordLink(ctx context.Context, secret string) (User, error) {
	return s.linkUser(ctx, passwordLink, secret)
}

// SetPassword uses a link up, ends the person's sessions and starts a new one.
func (s *Service) SetPassword(ctx context.Context, secret, password string) (Session, error) {
	user, err := s.CheckPasswordLink(ctx, secret)
	if err != nil {
		return Session{}, err
	}
	hash, err := s.hashNew(ctx, password)
	if err != nil {
		return Session{}, err
	}
	var session Session
	err = s.store.Do(ctx, access.Actor{UserID: user.ID}, func(ctx context.Context, tx *change.Tx) error {
		// Of two uses of a link, the second waits here and then finds it gone.
		if _, err := store.New(tx).UserLock(ctx, user.ID); err != nil {
			return fmt.Errorf("lock user: %w", err)
		}
		if user, err = s.CheckPasswordLink(ctx, secret); err != nil {
			return err
		}
		if err := store.New(tx).UserConfirmByLink(ctx, digest(secret)); err != nil {
			return fmt.Errorf("confirm email: %w", err)
		}
		session, err = s.replacePassword(ctx, tx, user, hash)
		return err
	})
	return session, err
}
