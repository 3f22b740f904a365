package enforce

import (
	"strconv"

	"github.com/headroom/headroom/client"
)

// The names of the limits that are not rate limits.
const (
	quotaName  = "quota"
	keyCapName = "key_cap"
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

	scratch []byte
}

// meter is a limit as a partner sees it. reset is in seconds.
type meter struct {
	name                    string
	limit, remaining, reset int64
}

func (d *Decision) clear() { *d = Decision{scratch: d.scratch} }

func (d *Decision) refuse(reason client.Reason) { d.Allowed, d.Reason = false, reason }

// EachHeader calls emit for each header of the reply. The value is reused.
func (d *Decision) EachHeader(emit func(name string, value []byte)) {
	text := func(name, value string) {
		d.scratch = append(d.scratch[:0], value...)
		emit(name, d.scratch)
	}
	number := func(name string, value int64) {
		d.scratch = strconv.AppendInt(d.scratch[:0], value, 10)
		emit(name, d.scratch)
	}

	status := d.Reason.Status()
	if d.priced {
		number(client.HeaderCost, d.Cost)
	}
	if d.metered && (d.Allowed || status == 429) {
		if m := d.tightest; m.name != "" {
			text(client.HeaderWindow, m.name)
			number(client.HeaderLimit, m.limit)
			number(client.HeaderRemaining, m.remaining)
			number(client.HeaderReset, m.reset)
			d.scratch = d.appendPolicies(d.scratch[:0])
			emit(client.HeaderPolicy, d.scratch)
			d.scratch = m.appendState(d.scratch[:0])
			emit(client.HeaderRateLimit, d.scratch)
		}
		if m := d.quota; m.name != "" {
			number(client.HeaderQuotaLimit, m.limit)
			number(client.HeaderQuotaRemaining, m.remaining)
			number(client.HeaderQuotaReset, m.reset)
		}
	}
	switch {
	case !d.Allowed:
		text(client.HeaderReason, string(d.Reason))
	case d.KeyID != 0:
		text(client.HeaderAccount, d.Account)
		number(client.HeaderKeyID, d.KeyID)
	}
	switch status {
	case 401:
		text(client.HeaderAuthenticate, "Bearer")
	case 429:
		number(client.HeaderRetryAfter, d.RetryAfter)
	case 503:
		number(client.HeaderRetryAfter, 1)
	}
	if d.WouldRefuse != "" {
		text(client.HeaderWouldRefuse, string(d.WouldRefuse))
	}
	if d.Degraded {
		text(client.HeaderDegraded, "true")
	}
}

func (d *Decision) appendPolicies(value []byte) []byte {
	value = append(value, d.described...)
	for _, m := range [...]*meter{&d.ceiling, &d.keyCap} {
		if m.name == "" {
			continue
		}
		if len(value) > 0 {
			value = append(value, ", "...)
		}
		value = appendParameter(appendParameter(m.appendName(value), 'q', m.limit), 'w', d.periodSeconds)
	}
	return value
}

// appendState has the parameters of both the IETF draft's spellings: r and t
// up to its version 11, a and w from 12.
func (m *meter) appendState(value []byte) []byte {
	value = appendParameter(appendParameter(m.appendName(value), 'r', m.remaining), 't', m.reset)
	return appendParameter(appendParameter(value, 'a', m.remaining), 'w', m.reset)
}

func (m *meter) appendName(value []byte) []byte {
	return append(append(append(value, '"'), m.name...), '"')
}

func appendParameter(value []byte, name byte, n int64) []byte {
	return strconv.AppendInt(append(value, ';', name, '='), n, 10)
}

// Public returns the decision as programs outside get it.
func (d *Decision) Public() client.Decision {
	var room [512]byte
	headers := room[:0]
	d.EachHeader(func(name string, value []byte) {
		headers = append(append(append(append(headers, name...), ": "...), value...), '\n')
	})
	return client.Decision{
		Allowed: d.Allowed, Status: d.Reason.Status(), Reason: d.Reason, Account: d.Account, Cost: d.Cost,
		RetryAfter: d.RetryAfter, HoldID: d.HoldID, Headers: client.Headers(headers),
	}
}
