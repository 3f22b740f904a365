package auth

import (
	"context"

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
