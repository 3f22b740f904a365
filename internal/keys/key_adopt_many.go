package keys

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys/store"
)

// Adoption is an existing key on its way in. It holds no secret.
type Adoption struct {
	Key
	hash []byte
}

// NewAdoption checks a key by the rules of Create. The input's secret is not read.
func NewAdoption(fields *fault.Fields, in Input, c Credential, now time.Time) Adoption {
	a := Adoption{Key: Key{Prefix: c.Prefix, CreatedAt: now}, hash: c.Hash}
	Update{Name: &in.Name, ExpiresAt: Set(in.ExpiresAt), Cap: Set(in.Cap)}.apply(fields, access.System(), &a.Key, now)
	return a
}

// Owner is the key that has or had a secret.
type Owner struct {
	AccountID int64
	ExpiresAt *time.Time
	Cap       *int64
}

// Expires reports whether the key expires at that time, as precisely as times are stored.
func (o Owner) Expires(at time.Time) bool {
	return o.ExpiresAt != nil && o.ExpiresAt.Equal(*asStored(&at))
}

// Owners returns, for each of the hashes that is or was a key's, that key.
func Owners(ctx context.Context, db change.DB, hashes [][]byte) (map[string]Owner, error) {
	rows, err := store.New(db).SecretListOwners(ctx, hashes)
	if err != nil {
		return nil, fmt.Errorf("find secrets: %w", err)
	}
	owners := make(map[string]Owner, len(rows))
	for _, row := range rows {
		owners[string(row.Hash)] = Owner{AccountID: row.AccountID, ExpiresAt: row.ExpiresAt, Cap: row.Cap}
	}
	return owners, nil
}

// AdoptMany writes the keys and sets their ids. Its caller checks permissions and
// writes the audit entries. It fails with a unique violation if a secret is taken.
func AdoptMany(ctx context.Context, tx *change.Tx, all []*Adoption) error {
	columns := []string{"id", "account_id", "name", "prefix", "expires_at", "cap", "staff_cap", "ever_capped", "created_at"}
	err := tx.InsertMany(ctx, "keys", columns, len(all), func(i int, id int64) []any {
		k := all[i]
		k.ID = id
		tx.Touch(change.Key, id)
		return []any{id, k.AccountID, k.Name, k.Prefix, k.ExpiresAt, k.Cap, k.StaffCap, k.EverCapped, k.CreatedAt}
	})
	if err != nil {
		return fmt.Errorf("insert keys: %w", err)
	}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"key_secrets"}, []string{"hash", "key_id"}, pgx.CopyFromSlice(len(all), func(i int) ([]any, error) {
		return []any{all[i].hash, all[i].ID}, nil
	}))
	if err != nil {
		return fmt.Errorf("insert secrets: %w", err)
	}
	return nil
}
