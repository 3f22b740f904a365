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
// who has no password yet.
func (s *Service) PasswordLink(ctx context.Context, actor access.Actor, userID int64) (Link, error) {
	if err := actor.Require(access.ManageAccounts); err != nil {
		return Link{}, err
	}
	if _, err := s.User(ctx, actor, userID); err != nil {
		return Link{}, err
	}
	var link Link
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		row, err := store.New(tx).UserLock(ctx, userID)
		if err != nil {
			return fmt.Errorf("lock user: %w", err)
		}
		needs := permissionOver(access.Role(row.Role))
		if row.PasswordHash != nil {
			needs = access.Administer
		}
		if err := actor.Require(needs); err != nil {
			return err
		}
		if err := store.New(tx).LinkDeletePassword(ctx, &userID); err != nil {
			return fmt.Errorf("end earlier links: %w", err)
		}
		if link, err = s.insertLink(ctx, passwordLink, &userID); err != nil {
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
	var fields fault.Fields
	checkPassword(&fields, password)
	if err := fields.Err(); err != nil {
		return Session{}, err
	}
	hash, err := s.hasher.hash(ctx, password)
	if err != nil {
		return Session{}, err
	}
	var session Session
	err = s.store.Do(ctx, access.Actor{UserID: user.ID}, func(ctx context.Context, tx *change.Tx) error {
		queries := store.New(tx)
		// The update locks the person, so of two uses of a link the second finds it gone.
		if err := queries.UserSetPassword(ctx, store.UserSetPasswordParams{ID: user.ID, PasswordHash: &hash}); err != nil {
			return fmt.Errorf("set password: %w", err)
		}
		if user, err = s.CheckPasswordLink(ctx, secret); err != nil {
			return err
		}
		if err := queries.LinkDeletePassword(ctx, &user.ID); err != nil {
			return fmt.Errorf("end links: %w", err)
		}
		if err := queries.SessionDeleteByUser(ctx, user.ID); err != nil {
			return fmt.Errorf("end sessions: %w", err)
		}
		if session, err = s.startSession(ctx, user); err != nil {
			return err
		}
		return auditUser(ctx, tx, "user.set_password", user.ID, nil)
	})
	return session, err
}
