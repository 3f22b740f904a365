package auth

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
)

// DemoLink returns a link that signs its holder in as the given person, any
// number of times. Such links are made, and work, only in a demo's database.
func (s *Service) DemoLink(ctx context.Context, actor access.Actor, userID int64) (Link, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Link{}, err
	}
	if err := s.requireDemo(ctx); err != nil {
		return Link{}, err
	}
	if _, err := s.User(ctx, actor, userID); err != nil {
		return Link{}, err
	}
	return s.insertLink(ctx, demoLink, &userID, 0)
}

// SignInDemo starts a new session from a demo link, or returns a Gone fault.
func (s *Service) SignInDemo(ctx context.Context, secret string) (Session, error) {
	if err := s.requireDemo(ctx); err != nil {
		return Session{}, err
	}
	user, err := s.linkUser(ctx, demoLink, secret)
	if err != nil {
		return Session{}, err
	}
	return s.startSession(ctx, user)
}

func (s *Service) requireDemo(ctx context.Context) error {
	demo, err := s.queries(ctx).InstallIsDemo(ctx)
	if err != nil {
		return fmt.Errorf("read installation: %w", err)
	}
	if !demo {
		return fault.New(fault.Gone, "Sign-in links work only in the demo.")
	}
	return nil
}
