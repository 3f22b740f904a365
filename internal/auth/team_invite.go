package auth

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// What owners may do on their own: the size of a team, the invitations that are
// open at once, and those made in an attemptWindow.
const (
	maxTeam           = 500
	maxInvitations    = 50
	maxInvitationRate = 30
)

// NewInvitation is who is asked into an account.
type NewInvitation struct {
	Email string            `json:"email"`
	Role  access.Membership `json:"role" enum:"owner,reader"`
	// Mailed says that the link will go to the email and to nobody else.
	Mailed bool `json:"-"`
}

// Invitation is an open offer to join an account.
type Invitation struct {
	NewInvitation
	ID          int64     `json:"id,string"`
	AccountID   int64     `json:"-"`
	Account     string    `json:"-"`
	AccountName string    `json:"-"`
	ExpiresAt   time.Time `json:"expires_at"`
}

// LinkedInvitation is an invitation that has just been made, with its link.
type LinkedInvitation struct {
	Invitation
	Link Link
}

type invitationAudit struct {
	Role access.Membership `json:"role"`
}

// Invite replaces any earlier invitation of the email to the account. It looks
// at no user outside the team, so it answers alike whoever has the email.
func (s *Service) Invite(ctx context.Context, actor access.Actor, accountID int64, in NewInvitation) (LinkedInvitation, error) {
	if err := actor.RequireOn(access.Represent, accountID); err != nil {
		return LinkedInvitation{}, err
	}
	var owner *int64
	if actor.Role == access.Partner {
		owner = &actor.UserID
	}
	in.Email = strings.TrimSpace(in.Email)
	fields := checkEmail(in.Email)
	if checkMembership(&fields, "role", in.Role); len(fields) > 0 {
		return LinkedInvitation{}, fields.Err()
	}
	link := joinLink.newLink(s.store.Now())
	made := LinkedInvitation{Invitation{NewInvitation: in, AccountID: accountID, ExpiresAt: link.ExpiresAt}, link}
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		if err := s.checkRoomToInvite(ctx, tx, accountID, in.Email); err != nil {
			return err
		}
		row, err := store.New(tx).InvitationPut(ctx, store.InvitationPutParams{
			AccountID: accountID, Email: in.Email, Role: string(in.Role), Hash: digest(link.Secret), Mailed: in.Mailed,
			InvitedBy: owner, ExpiresAt: link.ExpiresAt,
		})
		if err != nil {
			return fmt.Errorf("save invitation: %w", err)
		}
		made.ID = row.ID
		return change.Audit(ctx, tx, change.Entry[invitationAudit]{
			Action: "invitation.create", Subject: strconv.FormatInt(row.ID, 10), AccountID: accountID, After: &invitationAudit{in.Role},
		})
	})
	return made, err
}

func (s *Service) checkRoomToInvite(ctx context.Context, tx *change.Tx, accountID int64, email string) error {
	team, err := lockTeam(ctx, tx, store.TeamCensusParams{AccountID: accountID, Email: email})
	if err != nil {
		return err
	}
	open, err := s.invitations(ctx, store.InvitationListParams{AccountID: accountID})
	switch {
	case err != nil:
		return err
	case team.WithEmail > 0:
		return fault.On(fault.Conflict, "email", "belongs to a member of this team already")
	case team.Members >= maxTeam:
		return fault.New(fault.Conflict, "The team has %d members. Remove one, or ask your account manager to add more.", team.Members)
	case len(open) >= maxInvitations:
		return fault.New(fault.Conflict, "%d invitations are open, which is the most. Cancel one first.", maxInvitations)
	}
	_, err = s.countAttempt(ctx, "invite "+strconv.FormatInt(accountID, 10), "", maxInvitationRate)
	if fault.Is(err, fault.TooMany) {
		return fault.New(fault.TooMany, "That is too many invitations at once. Try again in %.0f minutes.", attemptWindow.Minutes())
	}
	return err
}

// Invitations returns an account's open invitations, oldest first, to those who may make them.
func (s *Service) Invitations(ctx context.Context, actor access.Actor, accountID int64) ([]Invitation, error) {
	if err := actor.RequireOn(access.Represent, accountID); err != nil {
		return nil, err
	}
	return s.invitations(ctx, store.InvitationListParams{AccountID: accountID})
}

func (s *Service) invitations(ctx context.Context, which store.InvitationListParams) ([]Invitation, error) {
	which.Now = s.store.Now()
	rows, err := s.queries(ctx).InvitationList(ctx, which)
	if err != nil {
		return nil, fmt.Errorf("list invitations: %w", err)
	}
	list := make([]Invitation, len(rows))
	for i, joined := range rows {
		row := joined.Invitation
		list[i] = Invitation{
			NewInvitation: NewInvitation{Email: row.Email, Role: access.Membership(row.Role), Mailed: row.Mailed},
			ID:            row.ID, AccountID: row.AccountID, Account: joined.Slug, AccountName: joined.Name, ExpiresAt: row.ExpiresAt,
		}
	}
	return list, nil
}

// CancelInvitation ends an invitation's link.
func (s *Service) CancelInvitation(ctx context.Context, actor access.Actor, accountID, id int64) error {
	if err := actor.RequireOn(access.Represent, accountID); err != nil {
		return err
	}
	return s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		role, err := store.New(tx).InvitationDelete(ctx, store.InvitationDeleteParams{ID: id, AccountID: accountID})
		if errors.Is(err, pgx.ErrNoRows) {
			return fault.New(fault.NotFound, "There is no such invitation.")
		} else if err != nil {
			return fmt.Errorf("delete invitation: %w", err)
		}
		return change.Audit(ctx, tx, change.Entry[invitationAudit]{
			Action: "invitation.cancel", Subject: strconv.FormatInt(id, 10), AccountID: accountID, Before: &invitationAudit{access.Membership(role)},
		})
	})
}
