package auth

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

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
