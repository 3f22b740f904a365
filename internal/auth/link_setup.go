package auth

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
)

// FirstAdmin is what the set-up page asks for.
type FirstAdmin struct {
	Email    string
	Name     string
	Password string
}

// NeedsSetup reports whether there are no users yet.
func (s *Service) NeedsSetup(ctx context.Context) (bool, error) {
	exists, err := s.queries(ctx).UserExists(ctx)
	if err != nil {
		return false, fmt.Errorf("look for users: %w", err)
	}
	return !exists, nil
}

// SetupLink returns a link that creates the first admin, or nil if there are
// users. Each node may print one of its own: the first use ends them all.
func (s *Service) SetupLink(ctx context.Context) (*Link, error) {
	if needed, err := s.NeedsSetup(ctx); !needed {
		return nil, err
	}
	link, err := s.insertLink(ctx, setupLink, nil, 0)
	if err != nil {
		return nil, err
	}
	return &link, nil
}

// CheckSetupLink returns a Gone fault unless Setup would accept the secret.
func (s *Service) CheckSetupLink(ctx context.Context, secret string) error {
	live, err := s.queries(ctx).LinkIsLiveSetup(ctx, store.LinkIsLiveSetupParams{Hash: digest(secret), Now: s.store.Now()})
	if err != nil {
		return fmt.Errorf("read link: %w", err)
	}
	if !live {
		return setupLink.dead()
	}
	return nil
}

// Setup creates the first admin and signs them in.
func (s *Service) Setup(ctx context.Context, secret string, in FirstAdmin) (Session, error) {
	if err := s.CheckSetupLink(ctx, secret); err != nil {
		return Session{}, err
	}
	admin := NewUser{Email: in.Email, Name: in.Name, Role: access.Admin}
	fields := admin.check()
	checkPassword(&fields, in.Password)
	if err := fields.Err(); err != nil {
		return Session{}, err
	}
	hash, err := s.hasher.hash(ctx, in.Password)
	if err != nil {
		return Session{}, err
	}
	var session Session
	err = s.store.Do(ctx, access.System(), func(ctx context.Context, tx *change.Tx) error {
		if err := store.New(tx).UserLockTable(ctx); err != nil {
			return fmt.Errorf("lock users: %w", err)
		}
		if err := s.CheckSetupLink(ctx, secret); err != nil {
			return err
		}
		user, err := insertUser(ctx, tx, admin, &hash)
		if err != nil {
			return err
		}
		session, err = s.startSession(ctx, user)
		return err
	})
	return session, err
}
