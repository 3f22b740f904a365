package auth

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// How many resets one network may ask for, and one email gets, in an attemptWindow.
const (
	maxNetworkResets = 20
	maxResets        = 2
)

// ForgotPassword has send mail a short-lived password link to whoever has the
// email. Its answer is the same if nobody does. It ends no other link, since
// anyone may ask, and sends none to a person who signs in only by single sign-on.
func (s *Service) ForgotPassword(ctx context.Context, email, address string, send func(context.Context, User, Link) error) error {
	email = strings.TrimSpace(email)
	if fields := checkEmail(email); len(fields) > 0 {
		return fields.Err()
	}
	// What holds a space is no email, so these counts are apart from those of signing in.
	if _, err := s.countAttempt(ctx, "any reset", address, maxNetworkResets); err != nil {
		return err
	}
	if _, err := s.countAttempt(ctx, "reset "+email, "", maxResets); fault.Is(err, fault.TooMany) {
		return nil
	} else if err != nil {
		return err
	}
	return s.store.Do(ctx, access.Actor{}, func(ctx context.Context, tx *change.Tx) error {
		rows, err := store.New(tx).UserListByEmail(ctx, email)
		if err != nil {
			return fmt.Errorf("read users: %w", err)
		}
		i := slices.IndexFunc(rows, func(row store.User) bool {
			// Somebody who gets no link of their own must not get a guest's instead.
			if row.GuestOf != 0 && rows[0].GuestOf == 0 {
				return false
			}
			return row.DeactivatedAt == nil && (row.PasswordHash != nil || row.SsoSubject == nil)
		})
		if i < 0 {
			return nil
		}
		link, err := s.insertLink(ctx, resetLink, &rows[i].ID, 0)
		if err != nil {
			return err
		}
		if err := send(ctx, userFrom(rows[i]), link); err != nil {
			return err
		}
		return auditUser(ctx, tx, "user.link", rows[i].ID, nil)
	})
}
