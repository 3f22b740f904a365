package client

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
)

// ProblemContentType is the media type of refusals and errors (RFC 9457).
const ProblemContentType = "application/problem+json"

// quotaExceededType is the problem type of the IETF's RateLimit header draft.
const quotaExceededType = "https://iana.org/assignments/http-problem-types#quota-exceeded"

var sentences = map[Reason]string{
	KeyMissing:       "The request has no API key.",
	KeyInvalid:       "The API key is not known.",
	KeyRevoked:       "The API key was revoked.",
	KeyExpired:       "The API key has expired.",
	AccountSuspended: "The account is suspended.",
	AccountClosed:    "The account is closed, or has not started yet.",
	EndpointBlocked:  "The account's plan does not include this endpoint.",
	CostExceedsLimit: "This call costs more than a rate limit of the plan can ever admit, so waiting will not help.",
	RateLimited:      "A rate limit was reached. Try again after the seconds in Retry-After.",
	QuotaExceeded:    "The account's quota for this billing period does not cover this call.",
	KeyCapExceeded:   "The API key's cap for this billing period does not cover this call.",
	Unavailable:      "The call could not be checked against its limits. Try again shortly.",
}

// AppendProblem appends the body that tells a partner of the refusal. A 429
// names the limit in [HeaderWindow] as its violated policy.
func (d Decision) AppendProblem(dst []byte) []byte {
	status := d.Reason.Status()
	kind := "about:blank"
	if status == http.StatusTooManyRequests {
		kind = quotaExceededType
	}
	dst = appendString(append(dst, `{"type":`...), kind)
	dst = appendString(append(dst, `,"title":`...), http.StatusText(status))
	dst = strconv.AppendInt(append(dst, `,"status":`...), int64(status), 10)
	dst = appendString(append(dst, `,"detail":`...), sentences[d.Reason])
	dst = appendString(append(dst, `,"reason":`...), string(d.Reason))
	if status == http.StatusTooManyRequests {
		dst = append(dst, `,"violated-policies":[`...)
		if window := d.Headers.Get(HeaderWindow); window != "" {
			dst = appendString(dst, window)
		}
		dst = strconv.AppendInt(append(dst, `],"retry_after":`...), d.RetryAfter, 10)
	}
	return append(dst, "}\n"...)
}

// Error is Headroom's answer to a request that it did not decide. By its
// Status it matches [ErrInvalid], [ErrConflict] or [ErrHoldEnded].
type Error struct {
	Status int          `json:"status"`
	Detail string       `json:"detail"`
	Fields []FieldError `json:"errors,omitempty"`
}

// FieldError is what is wrong with one field of a request.
type FieldError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (e *Error) Error() string {
	return fmt.Sprintf("headroom: %d %s: %s", e.Status, http.StatusText(e.Status), e.Detail)
}

// Unwrap returns the sentinel that the status stands for, if any.
func (e *Error) Unwrap() error {
	switch e.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return ErrInvalid
	case http.StatusConflict:
		return ErrConflict
	case http.StatusGone:
		return ErrHoldEnded
	default:
		return nil
	}
}

// MarshalJSON returns the error as a problem document.
func (e *Error) MarshalJSON() ([]byte, error) {
	type members Error
	return json.Marshal(struct {
		Type  string `json:"type"`
		Title string `json:"title"`
		*members
	}{"about:blank", http.StatusText(e.Status), (*members)(e)})
}

// ServeHTTP replies with the error as a problem document.
func (e *Error) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", ProblemContentType)
	w.WriteHeader(e.Status)
	_ = json.NewEncoder(w).Encode(e) // Fails only when the caller has gone.
}
