package change

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/change/store"
	"github.com/headroom/headroom/internal/postgres"
)

// Entry describes a write for the audit log. Before and After are stored as
// JSON, and must hold no secret and no person's name or email.
type Entry[T any] struct {
	// Action is noun.verb, such as "key.rotate".
	Action string
	// Subject is the slug or id of what changed.
	Subject string
	// AccountID is 0 when the change is about no one account.
	AccountID     int64
	Before, After *T
}

// Audit adds an entry to the audit log, in the name of the change's actor.
func Audit[T any](ctx context.Context, tx *Tx, entry Entry[T]) error {
	before, err := encode(entry.Before)
	if err != nil {
		return err
	}
	after, err := encode(entry.After)
	if err != nil {
		return err
	}
	err = store.New(tx).AuditInsert(ctx, store.AuditInsertParams{
		At: tx.Now, UserID: tx.actor.UserID, TokenID: tx.actor.TokenID,
		Action: entry.Action, Subject: entry.Subject, AccountID: entry.AccountID,
		Before: before, After: after,
	})
	if err != nil {
		return fmt.Errorf("write audit entry: %w", err)
	}
	return nil
}

// AuditMany is Audit for any number of entries, in one statement.
func AuditMany[T any](ctx context.Context, tx *Tx, entries []Entry[T]) error {
	columns := []string{"at", "user_id", "token_id", "action", "subject", "account_id", "before", "after"}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"audit_log"}, columns, pgx.CopyFromSlice(len(entries), func(i int) ([]any, error) {
		e := entries[i]
		before, beforeErr := encode(e.Before)
		after, afterErr := encode(e.After)
		return []any{
			tx.Now, postgres.NullIfZero(tx.actor.UserID), postgres.NullIfZero(tx.actor.TokenID),
			e.Action, e.Subject, postgres.NullIfZero(e.AccountID), before, after,
		}, errors.Join(beforeErr, afterErr)
	}))
	if err != nil {
		return fmt.Errorf("write audit entries: %w", err)
	}
	return nil
}

func encode[T any](value *T) ([]byte, error) {
	if value == nil {
		return nil, nil
	}
	return json.Marshal(value)
}
