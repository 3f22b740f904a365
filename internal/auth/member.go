package auth

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// Member is a partner user of one account.
type Member struct {
	User
	Membership access.Membership `json:"membership"`
}

// Members lists an account's partner users whose id is above after, to staff and to them.
func (s *Service) Members(ctx context.Context, actor access.Actor, accountID, after int64, limit int) ([]Member, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).MemberList(ctx, store.MemberListParams{AccountID: accountID, After: after, Most: int64(limit)})
	if err != nil {
		return nil, fmt.Errorf("list members: %w", err)
	}
	members := make([]Member, len(rows))
	for i, row := range rows {
		members[i] = Member{User: userFrom(row.User), Membership: access.Membership(row.Role)}
	}
	return members, nil
}

// NamedMembership is a membership with the name of its account.
type NamedMembership struct {
	Membership
	AccountName string `json:"account_name"`
}

// Memberships lists all of a partner's accounts by slug, to staff.
func (s *Service) Memberships(ctx context.Context, actor access.Actor, userID int64) ([]NamedMembership, error) {
	if _, err := s.User(ctx, actor, userID); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).MembershipListNamed(ctx, userID)
	if err != nil {
		return nil, fmt.Errorf("list memberships: %w", err)
	}
	memberships := make([]NamedMembership, len(rows))
	for i, row := range rows {
		memberships[i] = NamedMembership{Membership{Account: row.Slug, Role: access.Membership(row.Role)}, row.Name}
	}
	return memberships, nil
}

// SetMembership puts a partner in an account, or changes their role in it.
func (s *Service) SetMembership(ctx context.Context, actor access.Actor, userID int64, in Membership) error {
	return s.editMemberships(ctx, actor, userID, func(ctx context.Context, tx *change.Tx, held []store.MembershipListNamedRow) error {
		var fields fault.Fields
		if in.check(&fields, ""); len(fields) > 0 {
			return fields.Err()
		}
		account, err := accounts.New(s.store).Get(ctx, actor, in.Account)
		if fault.Is(err, fault.NotFound) {
			return fault.On(fault.Invalid, "account", "is not the slug of an account")
		}
		if err != nil {
			return err
		}
		var was access.Membership
		if i := indexOf(held, in.Account); i >= 0 {
			was = access.Membership(held[i].Role)
		} else if len(held) >= maxMemberships {
			return fault.On(fault.Conflict, "account", "is one too many: a partner belongs to at most %d", maxMemberships)
		} else if err := s.checkVouched(ctx, userID, account.ID); err != nil {
			return err
		}
		return saveMembership(ctx, tx, userID, account.ID, was, in.Role)
	})
}

// RemoveMembership takes a partner out of an account, from their next request on.
func (s *Service) RemoveMembership(ctx context.Context, actor access.Actor, userID int64, slug string) error {
	return s.editMemberships(ctx, actor, userID, func(ctx context.Context, tx *change.Tx, held []store.MembershipListNamedRow) error {
		i := indexOf(held, slug)
		if i < 0 {
			return fault.On(fault.Invalid, "account", "is not one that this person belongs to")
		}
		return saveMembership(ctx, tx, userID, held[i].ID, access.Membership(held[i].Role), "")
	})
}

// checkVouched keeps staff from taking a guest for the owner of their email.
func (s *Service) checkVouched(ctx context.Context, userID, accountID int64) error {
	row, err := s.queries(ctx).UserGet(ctx, userID)
	if err != nil {
		return fmt.Errorf("read user: %w", err)
	}
	if row.GuestOf != 0 && row.GuestOf != accountID {
		return fault.New(fault.Conflict, "This person joined by a link that a partner passed on, so their email is not confirmed. Invite that email to the account instead.")
	}
	return nil
}

func indexOf(held []store.MembershipListNamedRow, slug string) int {
	return slices.IndexFunc(held, func(row store.MembershipListNamedRow) bool { return row.Slug == slug })
}

// editMemberships runs edit with the partner locked.
func (s *Service) editMemberships(
	ctx context.Context, actor access.Actor, userID int64, edit func(context.Context, *change.Tx, []store.MembershipListNamedRow) error,
) error {
	if err := actor.Require(access.ManageAccounts); err != nil {
		return err
	}
	return s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		row, err := lockUser(ctx, tx, userID)
		if err != nil {
			return err
		}
		if access.Role(row.Role) != access.Partner {
			return fault.New(fault.Conflict, "Only partners belong to accounts: staff see every account.")
		}
		held, err := store.New(tx).MembershipListNamed(ctx, userID)
		if err != nil {
			return fmt.Errorf("list memberships: %w", err)
		}
		return edit(ctx, tx, held)
	})
}
