package auth

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// ChangePassword replaces the password of a user who knows the current one, ends
// their sessions and starts a new one. Guesses count as attempts to sign in.
func (s *Service) ChangePassword(ctx context.Context, userID int64, current Credentials, password string) (Session, error) {
	current.only = userID
	hash, err := s.hashNew(ctx, password)
	if err != nil {
		return Session{}, err
	}
	session, err := s.withPassword(ctx, current, func(ctx context.Context, tx *change.Tx, user User) (Session, error) {
		return s.replacePassword(ctx, tx, user, hash)
	})
	if fault.Is(err, fault.Unauthenticated) {
		return Session{}, fault.On(fault.Invalid, "current_password", "is wrong")
	}
	return session, err
}

func (s *Service) hashNew(ctx context.Context, password string) (string, error) {
	var fields fault.Fields
	checkPassword(&fields, password)
	if err := fields.Err(); err != nil {
		return "", err
	}
	return s.hasher.hash(ctx, password)
}

// replacePassword expects the person to be locked.
func (s *Service) replacePassword(ctx context.Context, tx *change.Tx, user User, hash string) (Session, error) {
	queries := store.New(tx)
	if err := queries.UserSetPassword(ctx, store.UserSetPasswordParams{ID: user.ID, PasswordHash: &hash}); err != nil {
		return Session{}, fmt.Errorf("set password: %w", err)
	}
	if err := queries.LinkDeletePassword(ctx, &user.ID); err != nil {
		return Session{}, fmt.Errorf("end links: %w", err)
	}
	if err := queries.SessionDeleteByUser(ctx, user.ID); err != nil {
		return Session{}, fmt.Errorf("end sessions: %w", err)
	}
	if err := auditUser(ctx, tx, "user.set_password", user.ID, nil); err != nil {
		return Session{}, err
	}
	user.HasPassword = true
	return s.startSession(ctx, user)
}
