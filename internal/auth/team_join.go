package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// Joiner is what somebody who is signed out types to take up an invitation.
type Joiner struct {
	// Name is used only for a new user.
	Name, Password string
	// Address is the client's IP address.
	Address string
}

// CheckInvitation returns what a link invites to, or a Gone fault. It does not use the link up.
func (s *Service) CheckInvitation(ctx context.Context, secret string) (Invitation, error) {
	found, err := s.invitations(ctx, store.InvitationListParams{Hash: digest(secret)})
	if err != nil {
		return Invitation{}, err
	}
	if len(found) == 0 {
		return Invitation{}, joinLink.dead()
	}
	return found[0], nil
}

// IsFor reports whether the invitation names a person's email.
func (i *Invitation) IsFor(user User) bool { return strings.EqualFold(i.Email, user.Email) }

// Accept takes up an invitation for somebody who is signed in with its email.
func (s *Service) Accept(ctx context.Context, secret string, user User) error {
	return s.store.Do(ctx, access.Actor{UserID: user.ID}, func(ctx context.Context, tx *change.Tx) error {
		invitation, err := s.CheckInvitation(ctx, secret)
		if err != nil {
			return err
		}
		if !invitation.IsFor(user) {
			return fault.New(fault.Forbidden, "This invitation is for another email.")
		}
		if user.Role != access.Partner {
			return fault.New(fault.Conflict, "You are staff, and see every account already. To join as a partner, ask to be invited at another email.")
		}
		q := store.New(tx)
		// Of two uses of a link, the second waits here and then finds it gone.
		if _, err = q.InvitationDelete(ctx, store.InvitationDeleteParams{ID: invitation.ID, AccountID: invitation.AccountID}); errors.Is(err, pgx.ErrNoRows) {
			return joinLink.dead()
		} else if err != nil {
			return fmt.Errorf("delete invitation: %w", err)
		}
		team, err := lockTeam(ctx, tx, store.TeamCensusParams{AccountID: invitation.AccountID, UserID: user.ID})
		if err != nil || team.Role != "" {
			return err
		}
		return saveMembership(ctx, tx, user.ID, invitation.AccountID, "", invitation.Role)
	})
}

// Join takes up an invitation and starts a session. The link alone never signs
// anyone in as a user who exists: that takes their password.
//
// With any other password it makes a new user. If the link was not mailed, its
// holder may be the inviter, so that user is a guest: they are made whether or
// not somebody has the email, and get nothing that is meant for its owner.
func (s *Service) Join(ctx context.Context, secret string, in Joiner) (Session, error) {
	invitation, err := s.CheckInvitation(ctx, secret)
	if err != nil {
		return Session{}, err
	}
	person := NewUser{Email: invitation.Email, Name: strings.TrimSpace(in.Name), Role: access.Partner}
	var fields fault.Fields
	fields.Text("name", person.Name, maxNameLength)
	if checkPassword(&fields, in.Password); len(fields) > 0 {
		return Session{}, fields.Err()
	}
	enter := func(ctx context.Context, _ *change.Tx, user User) (Session, error) {
		if err := s.Accept(ctx, secret, user); err != nil {
			return Session{}, err
		}
		return s.startSession(ctx, user)
	}
	session, err := s.withPassword(ctx, Credentials{Email: invitation.Email, Password: in.Password, Address: in.Address}, enter)
	if !fault.Is(err, fault.Unauthenticated) {
		return session, err
	}
	hash, err := s.hasher.hash(ctx, in.Password)
	if err != nil {
		return Session{}, err
	}
	if !invitation.Mailed {
		person.guestOf = invitation.AccountID
	}
	err = s.store.Do(ctx, access.Actor{}, func(ctx context.Context, tx *change.Tx) error {
		user, err := insertUser(ctx, tx, person, &hash)
		if fault.Is(err, fault.Conflict) {
			return fault.On(fault.Invalid, "password", "is not the one that you sign in with here; type that one, or sign in and open the link again")
		} else if err != nil {
			return err
		}
		session, err = enter(ctx, tx, user)
		return err
	})
	return session, err
}
