// Package auth knows who is asking: people with their passwords, sessions and
// links, and API tokens.
//
// A session, link or token is a random secret that is handed out once. Only its
// SHA-256 is stored, which is enough for a value that nobody can guess.
// Passwords are stored as Argon2id hashes. The audit log refers to people by id
// alone.
package auth

import (
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"

	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
)

// Service manages people and their credentials.
type Service struct {
	store  *change.Store
	hasher hasher
}

// New returns a Service. Hashing passwords takes at most half of the
// processors, so that a flood of sign-ins leaves room for decisions.
func New(s *change.Store) *Service {
	return &Service{store: s, hasher: newHasher(max(1, runtime.GOMAXPROCS(0)/2))}
}

// Cleanup deletes the sessions, links and counts of attempts that have expired.
// They have no effect by then, so it only frees space.
func (s *Service) Cleanup(ctx context.Context) error {
	if err := s.queries(ctx).ExpiredDelete(ctx, s.store.Now()); err != nil {
		return fmt.Errorf("delete expired sessions and links: %w", err)
	}
	return nil
}

func (s *Service) queries(ctx context.Context) *store.Queries { return store.New(s.store.DB(ctx)) }

func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
