package auth

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
)

// Handover says who takes over from a person who can no longer manage accounts.
type Handover struct {
	ReassignTo *int64 `json:"reassign_to,string,omitempty" doc:"The manager or admin who gets this person's accounts, if they lose them. Without it, those have no manager."`
}

// UserEdit changes what it names, and keeps the rest.
type UserEdit struct {
	Name      *string      `json:"name,omitempty"`
	Email     *string      `json:"email,omitempty"`
	Role      *access.Role `json:"role,omitempty" doc:"Revokes the person's tokens that allow more than this role. A partner who joins the staff loses their password, single sign-on identity and sessions, and needs a new link."`
	Active    *bool        `json:"active,omitempty" doc:"False ends the person's sessions, links and tokens. True lets them sign in again."`
	UnbindSSO bool         `json:"unbind_sso,omitempty" doc:"Forget the person's identity at the provider, so that their next single sign-on goes by email."`
	Handover
}

// EditUser changes a person, for admins. The last admin stays one, and active.
func (s *Service) EditUser(ctx context.Context, actor access.Actor, id int64, in UserEdit) (User, error) {
	return s.rewrite(ctx, actor, id, in.Handover, func(tx *change.Tx, row *store.User) error {
		if in.Name != nil {
			row.Name = strings.TrimSpace(*in.Name)
		}
		if in.Email != nil {
			row.Email = strings.TrimSpace(*in.Email)
		}
		if in.Role != nil {
			row.Role = string(*in.Role)
		}
		if in.Active != nil && *in.Active {
			row.DeactivatedAt = nil
		} else if in.Active != nil && row.DeactivatedAt == nil {
			row.DeactivatedAt = &tx.Now
		}
		if in.UnbindSSO {
			row.SsoIssuer, row.SsoSubject = nil, nil
		}
		fields := checkEmail(row.Email)
		fields.Text("name", row.Name, maxNameLength)
		checkRole(&fields, access.Role(row.Role))
		return fields.Err()
	})
}

// rewrite saves what edit makes of a person, with all that follows from it.
func (s *Service) rewrite(ctx context.Context, actor access.Actor, id int64, handover Handover, edit func(*change.Tx, *store.User) error) (User, error) {
	if err := actor.Require(access.Administer); err != nil {
		return User{}, err
	}
	var user User
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		// One at a time, or two admins could each count on the other to stay.
		if err := store.New(tx).UserSerializeEdits(ctx); err != nil {
			return fmt.Errorf("lock people: %w", err)
		}
		old, err := lockUser(ctx, tx, id)
		if err != nil {
			return err
		}
		row := old
		if err := edit(tx, &row); err != nil {
			return err
		}
		if joinsStaff(old, row) {
			row.PasswordHash, row.SsoIssuer, row.SsoSubject, row.SignedInAt, row.GuestOf = nil, nil, nil, nil, 0
		}
		if err := keepAnAdmin(ctx, tx, old, row); err != nil {
			return err
		}
		if user, err = saveUser(ctx, tx, row); err != nil {
			return err
		}
		before, after := auditOf(old), auditOf(row)
		after.Renamed, after.EmailChanged = row.Name != old.Name, row.Email != old.Email
		if after.RevokedTokens, err = endAccess(ctx, tx, old, row); err != nil {
			return err
		}
		if holds(old, access.ManageAccounts) && !holds(row, access.ManageAccounts) {
			if after.ReassignedAccounts, err = s.handOver(ctx, actor, id, handover); err != nil {
				return err
			}
		}
		return change.Audit(ctx, tx, change.Entry[userAudit]{
			Action: actionOf(old, row), Subject: strconv.FormatInt(id, 10), Before: &before, After: &after,
		})
	})
	return user, err
}

// lockUser finds nobody who has been erased.
func lockUser(ctx context.Context, tx *change.Tx, id int64) (store.User, error) {
	row, err := store.New(tx).UserLock(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) || row.ErasedAt != nil {
		return store.User{}, errNoUser()
	}
	if err != nil {
		return store.User{}, fmt.Errorf("lock user: %w", err)
	}
	return row, nil
}

func saveUser(ctx context.Context, tx *change.Tx, row store.User) (User, error) {
	row, err := store.New(tx).UserUpdate(ctx, store.UserUpdateParams{
		ID: row.ID, Email: row.Email, Name: row.Name, Role: row.Role, PasswordHash: row.PasswordHash, SignedInAt: row.SignedInAt,
		DeactivatedAt: row.DeactivatedAt, ErasedAt: row.ErasedAt, SsoIssuer: row.SsoIssuer, SsoSubject: row.SsoSubject,
		GuestOf: row.GuestOf,
	})
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.ConstraintName == "users_email" {
		return User{}, errEmailTaken()
	}
	if err != nil {
		return User{}, fmt.Errorf("save user: %w", err)
	}
	return userFrom(row), nil
}

func auditOf(row store.User) userAudit {
	return userAudit{Role: access.Role(row.Role), State: stateOf(row), SSO: row.SsoSubject != nil}
}

func actionOf(old, row store.User) string {
	switch {
	case row.ErasedAt != nil:
		return "user.erase"
	case old.DeactivatedAt == nil && row.DeactivatedAt != nil:
		return "user.deactivate"
	case old.DeactivatedAt != nil && row.DeactivatedAt == nil:
		return "user.reactivate"
	default:
		return "user.update"
	}
}
