package keys

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys/store"
)

const maxGraceSeconds = 366 * 24 * 60 * 60

// Update changes a key's name, expiry or cap. It refills nothing.
func (s *Service) Update(ctx context.Context, actor access.Actor, id int64, in Update) (Key, error) {
	return s.edit(ctx, actor, id, "key.update", func(ctx context.Context, tx *change.Tx, key *Key) error {
		var fields fault.Fields
		was := key.StateAt(tx.Now)
		if in.apply(&fields, actor, key, tx.Now); len(fields) > 0 {
			return fields.Err()
		}
		if was == Expired && key.StateAt(tx.Now) == Active {
			if err := s.checkMayRevive(ctx, actor, key.AccountID); err != nil {
				return err
			}
		}
		return s.checkRation(ctx, actor, key.AccountID, 0)
	})
}

// Revoke ends a key and all its secrets for good. Doing it again changes nothing.
func (s *Service) Revoke(ctx context.Context, actor access.Actor, id int64) (Key, error) {
	return s.edit(ctx, actor, id, "key.revoke", func(_ context.Context, tx *change.Tx, key *Key) error {
		if key.RevokedAt != nil {
			return errUnchanged
		}
		key.RevokedAt = new(tx.Now)
		// Were a partner's revocation to end the cap, it would free them to create a key without one.
		if actor.Can(access.ManageKeys) {
			key.StaffCap = nil
		}
		return nil
	})
}

// Rotation says how a secret is replaced.
type Rotation struct {
	// GraceSeconds is how long the old secret goes on working.
	GraceSeconds int64 `json:"grace_seconds,omitempty"`
}

// Rotate gives a key a new secret. No earlier secret works past the grace, and
// none works longer than it would have.
func (s *Service) Rotate(ctx context.Context, actor access.Actor, id int64, in Rotation) (Issued, error) {
	secret := newSecret()
	key, err := s.edit(ctx, actor, id, "key.rotate", func(ctx context.Context, tx *change.Tx, key *Key) error {
		if in.GraceSeconds < 0 || in.GraceSeconds > maxGraceSeconds {
			return fault.On(fault.Invalid, "grace_seconds", "must be from 0 to %d (366 days)", maxGraceSeconds)
		}
		if state := key.StateAt(tx.Now); state != Active {
			return fault.New(fault.Conflict, "This key is %s, so a new secret would not work. Create another key.", state)
		}
		if err := s.checkRation(ctx, actor, key.AccountID, id); err != nil {
			return err
		}
		until := tx.Now.Add(time.Duration(in.GraceSeconds) * time.Second)
		if err := store.New(tx).SecretEndAll(ctx, store.SecretEndAllParams{KeyID: id, Until: until}); err != nil {
			return fmt.Errorf("end secrets: %w", err)
		}
		c := credentialOf(secret)
		key.Prefix = c.Prefix
		return addSecret(ctx, tx, id, c, "secret")
	})
	if err != nil {
		return Issued{}, err
	}
	return Issued{Key: key, Secret: &secret}, nil
}

// errUnchanged ends an edit that has nothing to store.
var errUnchanged = errors.New("key unchanged")

// edit locks a key, and stores and records what fn changes of it.
func (s *Service) edit(ctx context.Context, actor access.Actor, id int64, action string, fn func(context.Context, *change.Tx, *Key) error) (Key, error) {
	var key Key
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		q := store.New(tx)
		row, err := q.KeyLock(ctx, id)
		before, err := permitted(actor, access.Represent, row, err)
		if err != nil {
			return err
		}
		key = before
		if err := fn(ctx, tx, &key); err != nil {
			return err
		}
		err = q.KeyUpdate(ctx, store.KeyUpdateParams{
			ID: id, Name: key.Name, Prefix: key.Prefix, ExpiresAt: key.ExpiresAt,
			Cap: key.Cap, StaffCap: key.StaffCap, EverCapped: key.EverCapped, RevokedAt: key.RevokedAt,
		})
		if err != nil {
			return fmt.Errorf("update key: %w", err)
		}
		return record(ctx, tx, action, &before, &key)
	})
	if err != nil && !errors.Is(err, errUnchanged) {
		return Key{}, err
	}
	return key, nil
}
