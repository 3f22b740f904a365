// Package letters mails invitations and password links, in the API company's
// name. A message is queued in the transaction that makes its link. While mail
// is off, the same calls only return the link, for somebody to pass on.
package letters

import (
	"context"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/mail"
	"github.com/headroom/headroom/internal/portal"
)

// Service makes links and mails them.
type Service struct {
	store  *change.Store
	people *auth.Service
	mail   *mail.Service
}

// New returns a Service.
func New(store *change.Store, people *auth.Service, mail *mail.Service) *Service {
	return &Service{store: store, people: people, mail: mail}
}

// CreateUser is [auth.Service.CreateUser], and mails the invitation.
func (s *Service) CreateUser(ctx context.Context, actor access.Actor, in auth.NewUser) (user auth.User, link auth.Link, err error) {
	err = s.store.Do(ctx, actor, func(ctx context.Context, _ *change.Tx) error {
		if user, link, err = s.people.CreateUser(ctx, actor, in); err != nil {
			return err
		}
		return s.sendPasswordLink(ctx, user, link)
	})
	return user, link, err
}

// PasswordLink is [auth.Service.PasswordLink], and mails the link.
func (s *Service) PasswordLink(ctx context.Context, actor access.Actor, user auth.User) (link auth.Link, err error) {
	err = s.store.Do(ctx, actor, func(ctx context.Context, _ *change.Tx) error {
		if link, err = s.people.PasswordLink(ctx, actor, user.ID); err != nil {
			return err
		}
		return s.sendPasswordLink(ctx, user, link)
	})
	return link, err
}

// ForgotPassword is [auth.Service.ForgotPassword]. It needs mail.
func (s *Service) ForgotPassword(ctx context.Context, email, address string) error {
	if !s.mail.On() {
		return fault.New(fault.Invalid, "Mail is off here, so no link can be sent.")
	}
	return s.people.ForgotPassword(ctx, email, address, s.sendPasswordLink)
}

// Invite asks somebody into an account's team. It returns a link only while
// mail is off: one that was mailed proves the address, so nobody else may see it.
func (s *Service) Invite(ctx context.Context, actor access.Actor, account *accounts.Account, in auth.NewInvitation) (auth.Invitation, *auth.Link, error) {
	var made auth.LinkedInvitation
	inviter := "An owner of " + account.Name
	if actor.Role != access.Partner {
		inviter = "The account manager of " + account.Name
	}
	in.Mailed = s.mail.On()
	err := s.store.Do(ctx, actor, func(ctx context.Context, _ *change.Tx) (err error) {
		if made, err = s.people.Invite(ctx, actor, account.ID, in); err != nil {
			return err
		}
		return s.send(ctx, made.Email, made.Link, func(company string) (subject, text, button string) {
			return "Join " + account.Name + " on " + company,
				inviter + " has invited you to follow its usage of " + company + ", with the role of " + string(in.Role) + ".",
				"Accept the invitation"
		})
	})
	if err != nil || in.Mailed {
		return made.Invitation, nil, err
	}
	return made.Invitation, &made.Link, nil
}

func (s *Service) sendPasswordLink(ctx context.Context, user auth.User, link auth.Link) error {
	return s.send(ctx, user.Email, link, func(company string) (subject, text, button string) {
		if user.State == auth.Invited {
			return "You are invited to " + company, "You have been invited to sign in to " + company + " as " + user.Email + ".", "Choose a password"
		}
		return "Reset your password for " + company,
			"Somebody asked for a new password for " + user.Email + ". Your present one works until you choose another.", "Choose a new password"
	})
}

func (s *Service) send(ctx context.Context, to string, link auth.Link, words func(company string) (subject, text, button string)) error {
	if !s.mail.On() {
		return nil
	}
	brand, err := portal.New(s.store).Brand(ctx)
	if err != nil {
		return err
	}
	subject, text, button := words(brand.Title())
	return s.mail.Queue(ctx, mail.Message{
		To: to, Subject: subject, Company: brand.Title(), Button: button, Path: link.Path,
		Paragraphs: []string{text, "The link works once, until " + link.ExpiresAt.UTC().Format("2 Jan 2006, 15:04") + " (UTC)."},
		Footer:     "If you did not expect this, ignore it: nothing changes.",
	})
}
