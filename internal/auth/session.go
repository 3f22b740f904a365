package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/fault"
)

// SessionLifetime is how long a sign-in lasts.
const SessionLifetime = 14 * 24 * time.Hour

// Session is a new sign-in. Secret goes into the cookie and is stored nowhere else.
type Session struct {
	Secret    string
	ExpiresAt time.Time
	User      User
}

// Identity is the person behind a session, and what they may do.
type Identity struct {
	User  User
	Actor access.Actor
}

// Identify returns whom a session's secret belongs to, or an Unauthenticated
// fault. The role and memberships are read afresh, so a change holds at once.
func (s *Service) Identify(ctx context.Context, secret string) (Identity, error) {
	queries := s.queries(ctx)
	row, err := queries.UserGetBySession(ctx, store.UserGetBySessionParams{Hash: digest(secret), Now: s.store.Now()})
	if errors.Is(err, pgx.ErrNoRows) {
		return Identity{}, fault.New(fault.Unauthenticated, "Your session has ended. Sign in again.")
	}
	if err != nil {
		return Identity{}, fmt.Errorf("read session: %w", err)
	}
	user := userFrom(row)
	actor := access.Actor{UserID: user.ID, Role: user.Role}
	if user.Role == access.Partner {
		memberships, err := queries.MembershipListByUser(ctx, user.ID)
		if err != nil {
			return Identity{}, fmt.Errorf("read memberships: %w", err)
		}
		actor.Accounts = make(map[int64]access.Membership, len(memberships))
		for _, m := range memberships {
			actor.Accounts[m.AccountID] = access.Membership(m.Role)
		}
	}
	return Identity{User: user, Actor: actor}, nil
}

// SignOut ends a session, if there is one with this secret.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	if err := s.queries(ctx).SessionDelete(ctx, digest(secret)); err != nil {
		return fmt.Errorf("delete session: %w", err)
	}
	return nil
}

func (s *Service) startSession(ctx context.Context, user User) (Session, error) {
	now := s.store.Now()
	user.State, user.SignedInAt = Active, &now
	session := Session{Secret: rand.Text(), ExpiresAt: now.Add(SessionLifetime), User: user}
	_, err := s.queries(ctx).SessionStart(ctx, store.SessionStartParams{
		Hash: digest(session.Secret), UserID: user.ID, Now: now, ExpiresAt: session.ExpiresAt,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return Session{}, fault.New(fault.Unauthenticated, "You have been deactivated. Ask an admin to let you back in.")
	}
	if err != nil {
		return Session{}, fmt.Errorf("insert session: %w", err)
	}
	return session, nil
}
