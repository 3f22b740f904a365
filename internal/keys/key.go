// Package keys issues, adopts, rotates and revokes the secrets with which
// partners call the API. Only a secret's SHA-256 is stored.
package keys

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/keys/store"
)

// Key is what stays the same while secrets are rotated. It holds no secret.
type Key struct {
	ID        int64  `json:"id,string"`
	AccountID int64  `json:"account_id,string"`
	Name      string `json:"name"`
	// Prefix is the first characters of the current secret. It is empty for a
	// short adopted secret, and for one adopted by its hash.
	Prefix    string     `json:"prefix"`
	ExpiresAt *time.Time `json:"expires_at"`
	// Cap is the most units per period. Nil is no cap; 0 is a cap.
	Cap *int64 `json:"cap"`
	// StaffCap is the cap that staff set, which a partner's may not pass. It
	// outlasts a revocation by the partner.
	StaffCap *int64 `json:"staff_cap" doc:"The cap that staff set. Partners can't raise it, nor create keys while the account has one."`
	// EverCapped is whether the key's units are counted: from its first cap on,
	// so that clearing a cap and setting it again refills nothing.
	EverCapped bool       `json:"-"`
	CreatedAt  time.Time  `json:"created_at"`
	RevokedAt  *time.Time `json:"revoked_at"`
}

// State is whether a key works.
type State string

// The states.
const (
	Active  State = "active"
	Expired State = "expired"
	Revoked State = "revoked"
)

// StateAt returns the key's state. Revocation holds whatever the clock says.
func (k *Key) StateAt(t time.Time) State {
	switch {
	case k.RevokedAt != nil:
		return Revoked
	case k.ExpiresAt != nil && !t.Before(*k.ExpiresAt):
		return Expired
	default:
		return Active
	}
}

// Secret is one secret that a key has or had.
type Secret struct {
	Hash [32]byte
	// ValidUntil is the moment from which a replaced secret is refused. It is
	// nil for the current one.
	ValidUntil *time.Time
}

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
