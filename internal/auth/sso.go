package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/jackc/pgx/v5"
	"golang.org/x/oauth2"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// The pages at which single sign-on starts, and to which the provider sends people back.
const (
	SSOPath         = "/sso"
	SSOCallbackPath = "/sso/callback"
)

const providerTimeout = 10 * time.Second

// SSOConfig describes Headroom as a client of an OpenID Connect provider.
type SSOConfig struct {
	Issuer, ClientID, ClientSecret string
	// PublicURL is where browsers reach the pages.
	PublicURL string
	Logger    *slog.Logger
}

// SSO signs invited people in through a provider. It first calls the provider
// when somebody uses it, so one that is down holds up nothing else.
type SSO struct {
	people   *Service
	config   SSOConfig
	client   *http.Client
	provider atomic.Pointer[oidc.Provider]
}

// NewSSO returns an SSO.
func NewSSO(people *Service, config SSOConfig) *SSO {
	return &SSO{people: people, config: config, client: &http.Client{Timeout: providerTimeout}}
}

// Attempt is what a browser keeps to itself while it is at the provider. The
// state ties the answer to that browser, and the nonce and verifier tie the
// code and the ID token to it.
type Attempt struct{ State, Nonce, Verifier string }

// Begin returns a new attempt, and the provider's address to send the browser to.
func (s *SSO) Begin(ctx context.Context) (Attempt, string, error) {
	provider, err := s.discover(ctx)
	if err != nil {
		return Attempt{}, "", err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return attempt, s.oauth(provider).AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), nil
}

// Finish starts a session from the state and the code that the browser came
// back with. The code is empty if the provider refused.
func (s *SSO) Finish(ctx context.Context, attempt Attempt, state, code string) (Session, error) {
	if attempt.State == "" || subtle.ConstantTimeCompare([]byte(attempt.State), []byte(state)) != 1 {
		return Session{}, fault.New(fault.Unauthenticated, "This sign-in has expired, or was started in another browser or tab. Try again.")
	}
	if code == "" {
		return Session{}, fault.New(fault.Unauthenticated, "Your identity provider did not sign you in.")
	}
	provider, err := s.discover(ctx)
	if err != nil {
		return Session{}, err
	}
	who, err := s.redeem(oidc.ClientContext(ctx, s.client), provider, attempt, code)
	if err != nil {
		s.config.Logger.WarnContext(ctx, "single sign-on failed", "error", err)
		return Session{}, fault.New(fault.Unauthenticated, "Your identity provider's answer could not be verified. Try again; the server's log has the cause.")
	}
	if !who.EmailVerified || len(checkEmail(who.Email)) > 0 {
		return Session{}, fault.New(fault.Unauthenticated, "Your identity provider has no verified email for you.")
	}
	return s.people.signInAs(ctx, store.UserLockForSSOParams{Issuer: s.config.Issuer, Subject: who.Subject, Email: who.Email})
}

func (s *SSO) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := s.provider.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, s.client), s.config.Issuer)
	if err != nil {
		s.config.Logger.WarnContext(ctx, "cannot read the single sign-on provider's configuration", "error", err)
		return nil, fault.New(fault.Unavailable, "Single sign-on is not available right now. Try again later, or use a password.")
	}
	s.provider.Store(provider)
	return provider, nil
}

func (s *SSO) oauth(provider *oidc.Provider) *oauth2.Config {
	return &oauth2.Config{
		ClientID: s.config.ClientID, ClientSecret: s.config.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: s.config.PublicURL + SSOCallbackPath, Scopes: []string{oidc.ScopeOpenID, "email"},
	}
}

// redeem returns whom the provider vouches for.
func (s *SSO) redeem(ctx context.Context, provider *oidc.Provider, attempt Attempt, code string) (*oidc.UserInfo, error) {
	tokens, err := s.oauth(provider).Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return nil, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: s.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, err
	}
	if token.Nonce != attempt.Nonce || token.Subject == "" || strings.ContainsRune(token.Subject, 0) {
		return nil, errors.New("the ID token has another attempt's nonce, or no subject")
	}
	// The standard lets a provider leave the email to its user info endpoint.
	var who oidc.UserInfo
	if token.Claims(&who) == nil && who.EmailVerified || provider.UserInfoEndpoint() == "" {
		return &who, nil
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil && info.Subject != token.Subject {
		err = errors.New("the user info is about another subject than the ID token")
	}
	return info, err
}

// signInAs goes by email only once. From then on it goes by the subject, so an
// address that the provider hands on to someone else lets nobody in.
func (s *Service) signInAs(ctx context.Context, who store.UserLockForSSOParams) (Session, error) {
	var session Session
	err := s.store.Do(ctx, access.Actor{}, func(ctx context.Context, tx *change.Tx) error {
		row, err := store.New(tx).UserLockForSSO(ctx, who)
		if errors.Is(err, pgx.ErrNoRows) {
			return fault.New(fault.Unauthenticated, "%s has not been invited, or is bound to another identity. Ask an admin.", who.Email)
		}
		if err != nil {
			return fmt.Errorf("find user: %w", err)
		}
		if row.SsoIssuer == nil || *row.SsoIssuer != who.Issuer {
			row.SsoIssuer, row.SsoSubject = &who.Issuer, &who.Subject
			if err := s.bind(ctx, row); err != nil {
				return err
			}
		}
		session, err = s.startSession(ctx, userFrom(row))
		return err
	})
	return session, err
}

// bind also ends the invitation, which has done its job.
func (s *Service) bind(ctx context.Context, row store.User) error {
	return s.store.Do(ctx, access.Actor{UserID: row.ID}, func(ctx context.Context, tx *change.Tx) error {
		if _, err := saveUser(ctx, tx, row); err != nil {
			return err
		}
		if err := store.New(tx).LinkDeletePassword(ctx, &row.ID); err != nil {
			return fmt.Errorf("end links: %w", err)
		}
		return auditUser(ctx, tx, "user.bind_sso", row.ID, nil)
	})
}
