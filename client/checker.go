package client

import (
	"context"
	"errors"
)

// Checker decides calls. The HTTP client of this package is one, and so is
// the in-process enforcer of package embedded.
type Checker interface {
	// Check decides one call, and charges it if it is allowed. A refusal is a
	// Decision, not an error.
	Check(ctx context.Context, req Request) (Decision, error)
	// Settle replaces the estimate of a hold with the real cost.
	Settle(ctx context.Context, holdID string, cost int64) error
}

// The errors that a Checker's failures match with errors.Is.
var (
	// ErrInvalid means that a field of the request is out of range or malformed.
	ErrInvalid = errors.New("headroom: invalid request")
	// ErrConflict means that an idempotency key came back with another request,
	// or a hold with another cost.
	ErrConflict = errors.New("headroom: conflict")
	// ErrHoldEnded means that it is too late to settle, so the estimate stands.
	ErrHoldEnded = errors.New("headroom: the hold has ended")
)

// Request is a call to decide.
type Request struct {
	// Key is the secret that the partner sent, or empty if there was none.
	Key    string `json:"key"`
	Method string `json:"method"`
	// MethodOverride lists, with commas, up to 4 other methods that the backend
	// may route the call by. The dearest of them and Method counts.
	MethodOverride string `json:"method_override,omitempty"`
	// Path is the request target as it was sent, not decoded. A query is ignored.
	Path string `json:"path"`
	// Cost, if set, replaces the endpoint's cost.
	Cost *int64 `json:"cost,omitempty"`
	// HoldSeconds, from 1 to 3600, lets the cost be settled for that long.
	HoldSeconds int `json:"hold_seconds,omitempty"`
	// IdempotencyKey makes a repeat of an allowed check free for 5 minutes.
	IdempotencyKey string `json:"idempotency_key,omitempty"`
}

// Decision is the answer to a Request. Reason, Account, RetryAfter and HoldID
// are null in JSON where they are zero here.
type Decision struct {
	Allowed bool `json:"allowed"`
	// Status is the HTTP status to send on: 200 when the call is allowed.
	Status int    `json:"status"`
	Reason Reason `json:"reason"`
	// Account is the slug of the key's account.
	Account string `json:"account"`
	Cost    int64  `json:"cost"`
	// RetryAfter is the seconds until the same call would pass, on a 429.
	RetryAfter int64  `json:"retry_after"`
	HoldID     string `json:"hold_id"`
	// Headers are those of the reply to the partner, with HeaderAccount and
	// HeaderKeyID for the backend.
	Headers Headers `json:"headers"`
}

// Reason says why a call was refused.
type Reason string

// The reasons for a refusal.
const (
	KeyMissing       Reason = "key_missing"
	KeyInvalid       Reason = "key_invalid"
	KeyRevoked       Reason = "key_revoked"
	KeyExpired       Reason = "key_expired"
	AccountSuspended Reason = "account_suspended"
	AccountClosed    Reason = "account_closed"
	EndpointBlocked  Reason = "endpoint_blocked"
	CostExceedsLimit Reason = "cost_exceeds_limit"
	RateLimited      Reason = "rate_limited"
	QuotaExceeded    Reason = "quota_exceeded"
	KeyCapExceeded   Reason = "key_cap_exceeded"
	Unavailable      Reason = "unavailable"
)

// Status returns the HTTP status of a refusal for this reason, and 200 for no reason.
func (r Reason) Status() int {
	switch r {
	case "":
		return 200
	case KeyMissing, KeyInvalid, KeyRevoked, KeyExpired:
		return 401
	case AccountSuspended, AccountClosed, EndpointBlocked, CostExceedsLimit:
		return 403
	case RateLimited, QuotaExceeded, KeyCapExceeded:
		return 429
	default:
		return 503
	}
}
