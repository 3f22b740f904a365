package keys

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/keys/store"
)

// loadSQL is not in queries.sql because generated code reads all rows into memory.
const loadSQL = `
SELECT k.id, k.account_id, k.name, k.prefix, k.expires_at, k.cap, k.staff_cap, k.ever_capped, k.created_at, k.revoked_at,
       s.hash, s.valid_until
FROM keys k JOIN key_secrets s ON s.key_id = k.id `

// Load streams the given keys, or all if ids is nil, each with every secret
// that it ever had. Revoked and expired keys are included. The callback may
// keep what it is given, and must not use db.
func Load(ctx context.Context, db change.DB, ids []int64, each func(Key, []Secret)) error {
	var rows pgx.Rows
	// A failed query's error comes back from its rows.
	if ids == nil {
		rows, _ = db.Query(ctx, loadSQL+"ORDER BY k.id")
	} else {
		rows, _ = db.Query(ctx, loadSQL+"WHERE k.id = ANY($1) ORDER BY k.id", ids)
	}
	var (
		key, row Key
		secrets  []Secret
		hash     []byte
		until    *time.Time
	)
	_, err := pgx.ForEachRow(rows, []any{
		&row.ID, &row.AccountID, &row.Name, &row.Prefix, &row.ExpiresAt, &row.Cap, &row.StaffCap, &row.EverCapped,
		&row.CreatedAt, &row.RevokedAt, &hash, &until,
	}, func() error {
		if row.ID != key.ID && secrets != nil {
			each(key, secrets)
			secrets = nil
		}
		key, secrets = row, append(secrets, Secret{Hash: [32]byte(hash), ValidUntil: until})
		return nil
	})
	if err != nil {
		return fmt.Errorf("load keys: %w", err)
	}
	if secrets != nil {
		each(key, secrets)
	}
	return nil
}

// Names returns the name of each key by id, revoked ones included.
func Names(ctx context.Context, db change.DB, ids []int64) (map[int64]string, error) {
	rows, err := store.New(db).KeyListNames(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("name keys: %w", err)
	}
	names := make(map[int64]string, len(rows))
	for _, row := range rows {
		names[row.ID] = row.Name
	}
	return names, nil
}
