package keys

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
)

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
