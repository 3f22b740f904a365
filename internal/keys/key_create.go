package keys

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys/store"
)

const maxNameChars = 100

// Input is a key to create. With Secret or SHA256 an existing key is adopted;
// with neither, a secret is issued.
type Input struct {
	Name      string     `json:"name"`
	Secret    *string    `json:"secret,omitempty"`
	SHA256    *string    `json:"sha256,omitempty"`
	ExpiresAt *time.Time `json:"expires_at,omitempty"`
	Cap       *int64     `json:"cap,omitempty"`
}

// Issued is a key with the secret that was just made for it, which cannot be
// read again. Secret is nil for an adopted key.
type Issued struct {
	Key
	Secret *string `json:"secret"`
}

// Create issues or adopts a key for an account. Its owners may only issue one.
func (s *Service) Create(ctx context.Context, actor access.Actor, accountID int64, in Input) (Issued, error) {
	if err := actor.RequireOn(access.Represent, accountID); err != nil {
		return Issued{}, err
	}
	var issued Issued
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		if err := s.checkMayCreate(ctx, actor, accountID, in); err != nil {
			return err
		}
		var fields fault.Fields
		var key Key
		Update{Name: &in.Name, ExpiresAt: Set(in.ExpiresAt), Cap: Set(in.Cap)}.apply(&fields, actor, &key, tx.Now)

		var c Credential
		if in.Secret == nil && in.SHA256 == nil {
			issued.Secret = new(newSecret())
			c = credentialOf(*issued.Secret)
		} else {
			c = Adopt(&fields, in.Secret, in.SHA256)
		}
		field := "secret"
		if in.SHA256 != nil {
			field = "sha256"
		}
		if err := fields.Err(); err != nil {
			return err
		}

		q := store.New(tx)
		if exists, err := q.AccountExists(ctx, accountID); err != nil {
			return fmt.Errorf("find account: %w", err)
		} else if !exists {
			return fault.New(fault.NotFound, "There is no such account.")
		}
		row, err := q.KeyInsert(ctx, store.KeyInsertParams{
			AccountID: accountID, Name: key.Name, Prefix: c.Prefix, ExpiresAt: key.ExpiresAt,
			Cap: key.Cap, StaffCap: key.StaffCap, EverCapped: key.EverCapped, CreatedAt: tx.Now,
		})
		if err != nil {
			return fmt.Errorf("insert key: %w", err)
		}
		issued.Key = Key(row)
		if err := addSecret(ctx, tx, row.ID, c, field); err != nil {
			return err
		}
		return record(ctx, tx, "key.create", nil, &issued.Key)
	})
	if err != nil {
		return Issued{}, err
	}
	return issued, nil
}

func addSecret(ctx context.Context, tx *change.Tx, keyID int64, c Credential, field string) error {
	added, err := store.New(tx).SecretInsert(ctx, store.SecretInsertParams{Hash: c.Hash, KeyID: keyID})
	if err != nil {
		return fmt.Errorf("insert secret: %w", err)
	}
	if added == 0 {
		return fault.On(fault.Conflict, field, "is already a key's, or was in the past")
	}
	return nil
}
