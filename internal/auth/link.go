package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/fault"
)

// The pages that links lead to. A link's secret is the query parameter LinkParameter.
const (
	SetupPath     = "/setup"
	PasswordPath  = "/password"
	DemoPath      = "/demo"
	JoinPath      = "/join"
	LinkParameter = "token"
)

// Link lets its holder in without a password.
type Link struct {
	Secret string
	// Path is the link without scheme and host, such as "/setup?token=…".
	Path      string
	ExpiresAt time.Time
}

type linkKind struct {
	purpose  string
	path     string
	lifetime time.Duration
	// remedy tells the holder of a dead link what to do.
	remedy string
}

var (
	setupLink    = linkKind{"setup", SetupPath, 24 * time.Hour, "Sign in or, if there are no users yet, restart Headroom for a new link."}
	passwordLink = linkKind{"password", PasswordPath, 7 * 24 * time.Hour, "Ask whoever sent it for a new one."}
	resetLink    = linkKind{"password", PasswordPath, time.Hour, ""}
	joinLink     = linkKind{"", JoinPath, 7 * 24 * time.Hour, "Ask an owner of the account to invite you again."}
	demoLink     = linkKind{"demo", DemoPath, 365 * 24 * time.Hour, "The demo prints new links when it starts."}
)

func (k linkKind) dead() error {
	return fault.New(fault.Gone, "This link has been used or has expired. %s", k.remedy)
}

func (k linkKind) newLink(now time.Time) Link {
	secret := rand.Text()
	return Link{Secret: secret, Path: k.path + "?" + LinkParameter + "=" + secret, ExpiresAt: now.Add(k.lifetime)}
}

// insertLink takes an issuedBy of 0 for a link that no person issued.
func (s *Service) insertLink(ctx context.Context, kind linkKind, userID *int64, issuedBy int64) (Link, error) {
	link := kind.newLink(s.store.Now())
	err := s.queries(ctx).LinkInsert(ctx, store.LinkInsertParams{
		Hash: digest(link.Secret), Purpose: kind.purpose, UserID: userID, IssuedBy: issuedBy, Mailed: kind == resetLink, ExpiresAt: link.ExpiresAt,
	})
	if err != nil {
		return Link{}, fmt.Errorf("insert link: %w", err)
	}
	return link, nil
}

// linkUser returns the person whom a live link is for.
func (s *Service) linkUser(ctx context.Context, kind linkKind, secret string) (User, error) {
	row, err := s.queries(ctx).UserGetByLink(ctx, store.UserGetByLinkParams{
		Hash: digest(secret), Purpose: kind.purpose, Now: s.store.Now(),
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return User{}, kind.dead()
	}
	if err != nil {
		return User{}, fmt.Errorf("read link: %w", err)
	}
	return userFrom(row), nil
}
