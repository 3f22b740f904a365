// Package keys issues, adopts, rotates and revokes the secrets with which
// partners call the API. Only a secret's SHA-256 is stored.
package keys

import "time"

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
