package enforce

import (
	"unsafe"

	"github.com/headroom/headroom/client"
)

// Decision is the answer to a call. It may be reused for the next.
type Decision struct {
	Allowed bool
	// Reason is why the call is refused. WouldRefuse is why it would have been,
	// had its account or the node not been observing.
	Reason, WouldRefuse client.Reason
	// Account is the slug of the key's account, if the key is known.
	Account string
	KeyID   int64
	Cost    int64
	// RetryAfter is in seconds, and 0 unless the status is 429.
	RetryAfter int64
	HoldID     string
	Degraded   bool

	// priced is set once Cost is known, and metered once the rest is.
	priced, metered bool
	// tightest has no name if the call has no limit at all.
	tightest meter
	// quota and keyCap have no name if they are unlimited. The quota is before
	// overage; ceiling is the same with its overage, if that has an end.
	quota, ceiling, keyCap meter
	described              string
	periodSeconds          int64
}

// meter is a limit as a partner sees it. reset is in seconds.
type meter struct {
	name                    string
	limit, remaining, reset int64
}

func (d *Decision) clear() { *d = Decision{} }

func (d *Decision) refuse(reason client.Reason) { d.Allowed, d.Reason = false, reason }

// Public returns the decision as programs outside get it.
func (d *Decision) Public() client.Decision {
	// Enough for all but the rarest headers, which are written in place.
	const usualBytes = 380
	size := 64
	if d.metered {
		size = usualBytes + len(d.described) + len(d.Account)
	}
	headers := d.AppendHeaders(make([]byte, 0, size))
	return d.With(client.Headers(unsafe.String(unsafe.SliceData(headers), len(headers)))) //nolint:gosec // Nothing writes to headers again.
}

// With is Public for a caller that keeps the headers in memory of its own.
func (d *Decision) With(headers client.Headers) client.Decision {
	return client.Decision{
		Allowed: d.Allowed, Status: d.Reason.Status(), Reason: d.Reason, Account: d.Account, Cost: d.Cost,
		RetryAfter: d.RetryAfter, HoldID: d.HoldID, Headers: headers,
	}
}
