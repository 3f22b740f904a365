package keys

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys/store"
)

const maxGraceSeconds = 366 * 24 * 60 * 60

// Setting is a change to an optional value. The zero Setting, which is a field
// left out of JSON, keeps the value; JSON's null clears it.
type Setting[T any] struct {
	given bool
	value *T
}

// Set returns a Setting that sets a value, or clears it if value is nil.
func Set[T any](value *T) Setting[T] { return Setting[T]{given: true, value: value} }

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Setting[T]) UnmarshalJSON(data []byte) error {
	s.given = true
	return json.Unmarshal(data, &s.value)
}

// Update is a change to a key. What is not given stays as it is.
type Update struct {
	Name      *string            `json:"name,omitempty"`
	ExpiresAt Setting[time.Time] `json:"expires_at,omitzero"`
	Cap       Setting[int64]     `json:"cap,omitzero"`
}

func (u Update) apply(fields *fault.Fields, actor access.Actor, key *Key, now time.Time) {
	if !actor.Can(access.ManageKeys) {
		u.checkWithinStaffCap(fields, key)
	} else if u.Cap.given {
		key.StaffCap = u.Cap.value
	}
	if u.Name != nil {
		key.Name = strings.TrimSpace(*u.Name)
		fields.Text("name", key.Name, maxNameChars)
	}
	if u.ExpiresAt.given {
		at := asStored(u.ExpiresAt.value)
		// An expired key may be saved with the expiry that it has.
		if at != nil && (key.ExpiresAt == nil || !at.Equal(*key.ExpiresAt)) {
			if at.After(now) {
				fields.Time("expires_at", *at)
			} else {
				fields.Add("expires_at", "must be in the future")
			}
		}
		key.ExpiresAt = at
	}
	if u.Cap.given {
		if key.Cap = u.Cap.value; key.Cap != nil {
			fields.Units("cap", *key.Cap)
			key.EverCapped = true
		}
	}
}

// asStored returns a time in UTC, to the millisecond that enforcement works in.
func asStored(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC().Truncate(time.Millisecond))
}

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
