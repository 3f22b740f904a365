package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// RecoverAdmin makes the person with this email an active admin, and returns a
// link at which they set a new password. It is for whoever can reach the
// database, so it asks for no actor.
func (s *Service) RecoverAdmin(ctx context.Context, email string) (Link, error) {
	var link Link
	err := s.store.Do(ctx, access.System(), func(ctx context.Context, _ *change.Tx) error {
		user, err := s.UserByEmail(ctx, access.System(), email)
		if err != nil {
			return err
		}
		if user.Role == access.Partner {
			return fault.On(fault.Invalid, "email", "belongs to a partner: name a member of staff")
		}
		if user.Role != access.Admin || !user.Enabled() {
			if _, err := s.EditUser(ctx, access.System(), user.ID, UserEdit{Role: new(access.Admin), Active: new(true)}); err != nil {
				return err
			}
		}
		link, err = s.PasswordLink(ctx, access.System(), user.ID)
		return err
	})
	return link, err
}

// UserByEmail returns the person with an email in any letter case, to staff.
func (s *Service) UserByEmail(ctx context.Context, actor access.Actor, email string) (User, error) {
	if err := actor.Require(access.Read); err != nil {
		return User{}, err
	}
	email = strings.TrimSpace(email)
	if fields := checkEmail(email); len(fields) > 0 {
		return User{}, fields.Err()
	}
	row, err := s.queries(ctx).UserGetByEmail(ctx, email)
	if errors.Is(err, pgx.ErrNoRows) {
		return User{}, fault.On(fault.NotFound, "email", "belongs to no user")
	}
	if err != nil {
		return User{}, fmt.Errorf("read user: %w", err)
	}
	return userFrom(row), nil
}
