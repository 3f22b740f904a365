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
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// What stands in the place of an erased person's name, and of their tokens' names.
const (
	erasedName      = "Erased person"
	erasedTokenName = "Erased"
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

// EraseUser deactivates a person and removes their name and email for good, and
// does so to the guests who go by that email. Erasing a guest reaches nobody
// else. What they did stays, under their id.
func (s *Service) EraseUser(ctx context.Context, actor access.Actor, id int64, handover Handover) (user User, err error) {
	erase := func(tx *change.Tx, row *store.User) error {
		*row = store.User{ID: row.ID, Name: erasedName, Role: row.Role, DeactivatedAt: &tx.Now, ErasedAt: &tx.Now}
		return nil
	}
	err = s.store.Do(ctx, actor, func(ctx context.Context, _ *change.Tx) error {
		var old store.User
		user, err = s.rewrite(ctx, actor, id, handover, func(tx *change.Tx, row *store.User) error {
			old = *row
			return erase(tx, row)
		})
		if err != nil || old.GuestOf != 0 {
			return err
		}
		guests, err := s.queries(ctx).UserListByEmail(ctx, old.Email)
		if err != nil {
			return fmt.Errorf("list guests: %w", err)
		}
		for _, guest := range guests {
			if _, err := s.rewrite(ctx, actor, guest.ID, Handover{}, erase); err != nil {
				return err
			}
		}
		return nil
	})
	return user, err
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

func holds(row store.User, p access.Permission) bool {
	return row.DeactivatedAt == nil && access.Role(row.Role).Can(p)
}

// joinsStaff reports whether a partner gets a staff role. They start again as
// invited, since the manager who invited them may have chosen their password.
func joinsStaff(old, row store.User) bool {
	return access.Role(old.Role) == access.Partner && access.Role(row.Role) != access.Partner
}

// keepAnAdmin does not let an invitation, which may never be taken up, stand in
// for an admin who has signed in.
func keepAnAdmin(ctx context.Context, tx *change.Tx, old, row store.User) error {
	if !holds(old, access.Administer) || holds(row, access.Administer) {
		return nil
	}
	another, err := store.New(tx).UserOtherAdminExists(ctx, store.UserOtherAdminExistsParams{ID: old.ID, InvitedToo: old.SignedInAt == nil})
	if err != nil {
		return fmt.Errorf("look for another admin: %w", err)
	}
	if !another {
		return fault.New(fault.Conflict, "This is the last active admin. Make someone else an admin first, and have them sign in.")
	}
	return nil
}

// endAccess takes away what the person may no longer have, and returns how many
// tokens that was.
func endAccess(ctx context.Context, tx *change.Tx, old, row store.User) (int, error) {
	queries, off := store.New(tx), row.DeactivatedAt != nil
	for _, step := range []struct {
		due bool
		end func(context.Context, int64) error
	}{
		{off || joinsStaff(old, row), queries.SessionDeleteByUser},
		// A link was handed out for one address and one role, perhaps by a manager.
		{off || row.Role != old.Role || row.Email != old.Email, queries.LinkDeleteByUser},
		// Whoever issued a link may have kept a copy.
		{off || access.Role(old.Role).Outranks(access.Role(row.Role)), queries.LinkDeleteByIssuer},
		{row.ErasedAt != nil || row.Role != old.Role, queries.MembershipDeleteByUser},
		{row.ErasedAt != nil, func(ctx context.Context, id int64) error {
			return queries.UserScrub(ctx, store.UserScrubParams{ID: id, Name: erasedName, TokenName: erasedTokenName})
		}},
		{row.ErasedAt != nil, func(ctx context.Context, _ int64) error {
			return queries.InvitationDeleteByEmail(ctx, store.InvitationDeleteByEmailParams{Email: old.Email, GuestOf: old.GuestOf})
		}},
	} {
		if !step.due {
			continue
		}
		if err := step.end(ctx, row.ID); err != nil {
			return 0, fmt.Errorf("end access: %w", err)
		}
	}
	params := store.TokenRevokeOwnedParams{OwnerID: row.ID, Now: tx.Now}
	for _, role := range access.Roles() {
		if off || role.Outranks(access.Role(row.Role)) {
			params.Roles = append(params.Roles, string(role))
		}
	}
	revoked, err := queries.TokenRevokeOwned(ctx, params)
	if err != nil {
		return 0, fmt.Errorf("revoke tokens: %w", err)
	}
	for _, id := range revoked {
		tx.Touch(change.Token, id)
	}
	return len(revoked), nil
}

func (s *Service) handOver(ctx context.Context, actor access.Actor, from int64, to Handover) (int, error) {
	if to.ReassignTo != nil {
		heir, err := s.queries(ctx).UserGet(ctx, *to.ReassignTo)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return 0, fmt.Errorf("read user: %w", err)
		}
		if !holds(heir, access.ManageAccounts) {
			return 0, fault.On(fault.Invalid, "reassign_to", "must be another manager or admin, who is not deactivated")
		}
	}
	return accounts.New(s.store).Reassign(ctx, actor, from, to.ReassignTo)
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
