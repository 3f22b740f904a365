package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

const (
	tokenPrefix = "hrt_"
	// tokenShown is how much of a token is kept in the clear. It comes on top of
	// the token's 128 secret bits.
	tokenShown = len(tokenPrefix) + 4
)

// Token is a program's credential for the management API, or for check and settle.
type Token struct {
	ID     int64       `json:"id,string"`
	Name   string      `json:"name"`
	Prefix string      `json:"prefix"`
	Role   access.Role `json:"role"`
	// OwnerID is the member of staff in whose name the token acts.
	OwnerID   *int64     `json:"owner_id,string"`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`
}

// NewToken describes a token to create.
type NewToken struct {
	Name    string      `json:"name"`
	Role    access.Role `json:"role"`
	OwnerID *int64      `json:"owner_id,string,omitempty"`
}

func tokenFrom(row store.ApiToken) Token {
	return Token{
		ID: row.ID, Name: row.Name, Prefix: row.Prefix, Role: access.Role(row.Role),
		OwnerID: row.OwnerID, CreatedAt: row.CreatedAt, RevokedAt: row.RevokedAt,
	}
}

// CreateToken returns a new token and its secret, which cannot be read again.
func (s *Service) CreateToken(ctx context.Context, actor access.Actor, in NewToken) (Token, string, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Token{}, "", err
	}
	in.Name = strings.TrimSpace(in.Name)
	var token Token
	secret := (tokenPrefix + rand.Text())[:tokenShown] + rand.Text()
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		if err := checkToken(ctx, tx, in); err != nil {
			return err
		}
		row, err := store.New(tx).TokenInsert(ctx, store.TokenInsertParams{
			Name: in.Name, Hash: digest(secret), Prefix: secret[:tokenShown],
			Role: string(in.Role), OwnerID: in.OwnerID, CreatedAt: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("insert token: %w", err)
		}
		token = tokenFrom(row)
		return recordToken(ctx, tx, "token.create", nil, token)
	})
	if err != nil {
		return Token{}, "", err
	}
	return token, secret, nil
}

// checkToken locks the owner, who so keeps their role until the token exists.
func checkToken(ctx context.Context, tx *change.Tx, in NewToken) error {
	var fields fault.Fields
	fields.Text("name", in.Name, maxNameLength)
	if in.Role == access.Partner || !slices.Contains(access.Roles(), in.Role) {
		fields.Add("role", "must be admin, manager, billing, viewer or service")
	}
	if in.OwnerID != nil {
		owner, err := lockUser(ctx, tx, *in.OwnerID)
		switch role := access.Role(owner.Role); {
		case fault.Is(err, fault.NotFound) || role == access.Partner || owner.DeactivatedAt != nil:
			fields.Add("owner_id", "must be the id of a member of staff who is not deactivated")
		case err != nil:
			return err
		case in.Role.Outranks(role):
			fields.Add("role", "must allow no more than the owner's role, which is %s", role)
		}
	}
	return fields.Err()
}

// RevokeToken ends a token on every node. Revoking it again changes nothing.
func (s *Service) RevokeToken(ctx context.Context, actor access.Actor, id int64) (Token, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Token{}, err
	}
	var token Token
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		row, err := store.New(tx).TokenLock(ctx, id)
		if errors.Is(err, pgx.ErrNoRows) {
			return errNoToken()
		}
		if err != nil {
			return fmt.Errorf("lock token: %w", err)
		}
		if token = tokenFrom(row); token.RevokedAt != nil {
			return nil
		}
		before := token
		token.RevokedAt = &tx.Now
		if err := store.New(tx).TokenRevoke(ctx, store.TokenRevokeParams{ID: id, RevokedAt: token.RevokedAt}); err != nil {
			return fmt.Errorf("revoke token: %w", err)
		}
		return recordToken(ctx, tx, "token.revoke", &before, token)
	})
	return token, err
}

func recordToken(ctx context.Context, tx *change.Tx, action string, before *Token, after Token) error {
	tx.Touch(change.Token, after.ID)
	return change.Audit(ctx, tx, change.Entry[Token]{
		Action: action, Subject: strconv.FormatInt(after.ID, 10), Before: before, After: &after,
	})
}

func errNoToken() error { return fault.New(fault.NotFound, "There is no token with this id.") }

// Token returns one token, to admins.
func (s *Service) Token(ctx context.Context, actor access.Actor, id int64) (Token, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Token{}, err
	}
	row, err := s.queries(ctx).TokenGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Token{}, errNoToken()
	}
	if err != nil {
		return Token{}, fmt.Errorf("read token: %w", err)
	}
	return tokenFrom(row), nil
}

// Tokens lists the tokens whose id is above after, revoked ones too.
func (s *Service) Tokens(ctx context.Context, actor access.Actor, after int64, limit int) ([]Token, error) {
	if err := actor.Require(access.Administer); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).TokenList(ctx, store.TokenListParams{After: after, Most: int64(limit)})
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		tokens[i] = tokenFrom(row)
	}
	return tokens, nil
}

// Authenticate returns the actor of a token's secret, or an Unauthenticated fault.
func (s *Service) Authenticate(ctx context.Context, secret string) (access.Actor, error) {
	row, err := s.queries(ctx).TokenGetLive(ctx, digest(secret))
	if errors.Is(err, pgx.ErrNoRows) {
		return access.Actor{}, fault.New(fault.Unauthenticated, "This API token is unknown or has been revoked.")
	}
	if err != nil {
		return access.Actor{}, fmt.Errorf("read token: %w", err)
	}
	actor := access.Actor{TokenID: row.ID, Role: access.Role(row.Role)}
	if row.OwnerID != nil {
		actor.UserID = *row.OwnerID
	}
	return actor, nil
}
