// Package search finds an account, a person or a key.
package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/insight/search/store"
	"github.com/headroom/headroom/internal/keys"
)

const (
	// Most is how many of each kind a search returns.
	Most = 10

	maxTermLength = 100
	// The least length of a key's secret, and the most that is kept of one in the clear.
	secretLength = 16
	prefixLength = 10
)

// Account is an account that was found.
type Account struct {
	Slug     string `json:"slug"`
	Name     string `json:"name"`
	PlanName string `json:"plan_name"`
	Archived bool   `json:"archived"`
}

// Key is a key that was found.
type Key struct {
	ID          int64      `json:"id,string"`
	Name        string     `json:"name"`
	Prefix      string     `json:"prefix"`
	State       keys.State `json:"state"`
	Account     string     `json:"account"`
	AccountName string     `json:"account_name"`
}

// Results is what a search found.
type Results struct {
	// Term is what was looked for, or as much of a secret as may be shown again.
	Term     string      `json:"term"`
	Accounts []Account   `json:"accounts" nullable:"false"`
	People   []auth.User `json:"people" nullable:"false"`
	Keys     []Key       `json:"keys" nullable:"false"`
}

// Service searches, for staff.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }

// MayBeSecret reports whether a term is long enough to be a whole key, which
// can have any format. Such a term belongs in no address.
func MayBeSecret(term string) bool { return utf8.RuneCountInString(term) >= secretLength }

// Find returns the accounts with term in their name or slug, the people with it
// in their name or email, and the keys that start with it. A whole key is found
// by its hash, so Postgres never sees it.
func (s *Service) Find(ctx context.Context, actor access.Actor, term string) (Results, error) {
	if err := actor.Require(access.Read); err != nil {
		return Results{}, err
	}
	found := Results{Term: strings.TrimSpace(term), Accounts: []Account{}, People: []auth.User{}, Keys: []Key{}}
	if found.Term == "" {
		return found, nil
	}
	queries, hash := store.New(s.store.DB(ctx)), keys.Hash(found.Term)
	id, err := queries.KeyFindByHash(ctx, hash[:])
	if err == nil {
		found.Term = ""
		found.Keys, err = s.describe(ctx, []int64{id})
		return found, err
	}
	if !errors.Is(err, pgx.ErrNoRows) {
		return Results{}, fmt.Errorf("find key: %w", err)
	}
	// A mistyped key, or an API token, is still nearly a secret.
	if strings.HasPrefix(found.Term, "hr_") || strings.HasPrefix(found.Term, "hrt_") {
		found.Term = prefixOf(found.Term)
	}
	var fields fault.Fields
	if fields.Text("q", found.Term, maxTermLength); len(fields) > 0 {
		return Results{}, fault.On(fault.Invalid, "q", "is no known key, and any other search %s", fields[0].Message)
	}
	if found.Accounts, err = s.accounts(ctx, actor, found.Term); err != nil {
		return Results{}, err
	}
	if found.People, err = auth.New(s.store).Users(ctx, actor, auth.UserFilter{Search: found.Term, Deactivated: true, Limit: Most}); err != nil {
		return Results{}, err
	}
	// Pages show a prefix with an ellipsis, which gets copied with it.
	ids, err := keysStarting(ctx, queries, prefixOf(strings.TrimSuffix(found.Term, "…")))
	if err != nil {
		return Results{}, fmt.Errorf("find keys: %w", err)
	}
	found.Keys, err = s.describe(ctx, ids)
	return found, err
}

// keysStarting returns the keys that may start with prefix: those whose stored
// prefix does, and then, since less is kept of an adopted key, those whose stored
// prefix is the start of it, longest first.
func keysStarting(ctx context.Context, queries *store.Queries, prefix string) ([]int64, error) {
	ids, err := queries.KeyListByPrefix(ctx, store.KeyListByPrefixParams{Prefix: prefix, Highest: string(unicode.MaxRune), Most: Most})
	if err != nil {
		return nil, err
	}
	var starts []string
	for end := range prefix {
		if end > 0 {
			starts = append(starts, prefix[:end])
		}
	}
	shorter, err := queries.KeyListByExactPrefixes(ctx, store.KeyListByExactPrefixesParams{Prefixes: starts, Most: int64(Most - len(ids))})
	return append(ids, shorter...), err
}

func prefixOf(term string) string {
	chars := []rune(term)
	return string(chars[:min(len(chars), prefixLength)])
}

// accounts puts the account whose slug is the term first, however many others match.
func (s *Service) accounts(ctx context.Context, actor access.Actor, term string) ([]Account, error) {
	service := accounts.New(s.store)
	matches, _, err := service.List(ctx, actor, accounts.Filter{Search: term, Archived: true, Limit: Most})
	if err != nil {
		return nil, err
	}
	if slug := strings.ToLower(term); fault.IsSlug(slug) {
		exact, err := service.Get(ctx, actor, slug)
		if err == nil {
			matches = slices.Insert(slices.DeleteFunc(matches, func(a accounts.Account) bool { return a.ID == exact.ID }), 0, exact)
		} else if !fault.Is(err, fault.NotFound) {
			return nil, err
		}
	}
	found := []Account{}
	for _, a := range matches[:min(len(matches), Most)] {
		found = append(found, Account{Slug: a.Slug, Name: a.Name, PlanName: a.PlanName, Archived: a.Archived})
	}
	return found, nil
}

func (s *Service) describe(ctx context.Context, ids []int64) ([]Key, error) {
	rows, err := store.New(s.store.DB(ctx)).KeyDescribe(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read keys: %w", err)
	}
	found := make([]Key, len(rows))
	for i, row := range rows {
		key := keys.Key{ExpiresAt: row.ExpiresAt, RevokedAt: row.RevokedAt}
		found[i] = Key{ID: row.ID, Name: row.Name, Prefix: row.Prefix, State: key.StateAt(s.store.Now()), Account: row.Slug, AccountName: row.AccountName}
	}
	return found, nil
}
