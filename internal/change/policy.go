package change

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/change/store"
)

// Channel is where Postgres announces each new policy version.
const Channel = "headroom_policy"

// Kind is a kind of record that nodes cache.
type Kind string

// The kinds of cached record.
const (
	// Endpoints is all endpoints and the default cost, under id 0.
	Endpoints Kind = "endpoints"
	// Plan covers a plan with its prices and overrides.
	Plan Kind = "plan"
	// Account covers an account with its calendar, plan changes and grants.
	Account Kind = "account"
	// Key covers a key with all its secrets.
	Key Kind = "key"
	// Token covers an API token.
	Token Kind = "token"
)

type record struct {
	kind Kind
	id   int64
}

// Touch tells every node to read a record again once the change commits.
func (tx *Tx) Touch(kind Kind, id int64) { tx.touched[record{kind, id}] = struct{}{} }

// publish is the last statement of a change, because it takes the one lock
// that all changes of policy share.
func (tx *Tx) publish(ctx context.Context) error {
	if len(tx.touched) == 0 {
		return nil
	}
	params := store.PolicyPublishParams{Channel: Channel}
	for r := range tx.touched {
		params.Kinds = append(params.Kinds, string(r.kind))
		params.Ids = append(params.Ids, r.id)
	}
	if err := store.New(tx).PolicyPublish(ctx, params); err != nil {
		return fmt.Errorf("publish policy: %w", err)
	}
	return nil
}

// Version returns the newest committed policy version.
func Version(ctx context.Context, db DB) (int64, error) {
	return store.New(db).PolicyVersion(ctx)
}

// Since returns the ids of the records that changed after a policy version.
func Since(ctx context.Context, db DB, version int64) (map[Kind][]int64, error) {
	rows, err := store.New(db).PolicyListSince(ctx, version)
	if err != nil {
		return nil, err
	}
	ids := map[Kind][]int64{}
	for _, row := range rows {
		ids[Kind(row.Kind)] = append(ids[Kind(row.Kind)], row.ID)
	}
	return ids, nil
}
