package keys

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys/store"
)

// Service reads and changes keys.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }

// Get returns one key.
func (s *Service) Get(ctx context.Context, actor access.Actor, id int64) (Key, error) {
	row, err := store.New(s.store.DB(ctx)).KeyGet(ctx, id)
	return permitted(actor, access.Read, row, err)
}

// List returns up to limit of an account's keys, newest first. After is the id
// of the last key of the page before, or 0.
func (s *Service) List(ctx context.Context, actor access.Actor, accountID, after int64, limit int) ([]Key, error) {
	return s.Search(ctx, actor, accountID, "", after, limit)
}

// Search is List for the keys whose name or prefix holds some text, in any letter case.
func (s *Service) Search(ctx context.Context, actor access.Actor, accountID int64, text string, after int64, limit int) ([]Key, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return nil, err
	}
	if text != "" {
		var fields fault.Fields
		if fields.Text("search", text, maxNameChars); len(fields) > 0 {
			return nil, fields.Err()
		}
	}
	rows, err := store.New(s.store.DB(ctx)).KeyListByAccount(ctx, store.KeyListByAccountParams{
		AccountID: accountID, Search: text, After: after, Most: int64(max(limit, 0)),
	})
	if err != nil {
		return nil, fmt.Errorf("list keys: %w", err)
	}
	keys := make([]Key, len(rows))
	for i, row := range rows {
		keys[i] = Key(row)
	}
	return keys, nil
}

// ByID returns those of the given keys that are the account's.
func (s *Service) ByID(ctx context.Context, actor access.Actor, accountID int64, ids []int64) (map[int64]Key, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return nil, err
	}
	rows, err := store.New(s.store.DB(ctx)).KeyListByID(ctx, store.KeyListByIDParams{AccountID: accountID, Ids: ids})
	if err != nil {
		return nil, fmt.Errorf("read keys: %w", err)
	}
	keys := make(map[int64]Key, len(rows))
	for _, row := range rows {
		keys[row.ID] = Key(row)
	}
	return keys, nil
}

// permitted takes the result of looking up a key. It answers for a missing key
// as for another account's.
func permitted(actor access.Actor, p access.Permission, row store.Key, err error) (Key, error) {
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Key{}, fmt.Errorf("get key: %w", err)
	}
	if err := actor.RequireOn(p, row.AccountID); err != nil {
		return Key{}, err
	}
	if row.ID == 0 {
		return Key{}, fault.New(fault.NotFound, "There is no such key.")
	}
	return Key(row), nil
}

// record tells the nodes and the audit log of a key's change.
func record(ctx context.Context, tx *change.Tx, action string, before, after *Key) error {
	tx.Touch(change.Key, after.ID)
	return change.Audit(ctx, tx, change.Entry[Key]{
		Action: action, Subject: strconv.FormatInt(after.ID, 10), AccountID: after.AccountID, Before: before, After: after,
	})
}
