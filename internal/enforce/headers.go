package enforce

import (
	"strconv"

	"github.com/headroom/headroom/client"
)

// AppendHeaders appends the headers of the reply, as client.Headers spells them.
// Names are appended where they are constants, which spares a copy of unknown length.
func (d *Decision) AppendHeaders(h []byte) []byte {
	status := d.Reason.Status()
	if d.priced {
		h = endNumber(append(h, client.HeaderCost+": "...), d.Cost)
	}
	if d.metered && (d.Allowed || status == 429) {
		if d.tightest.name != "" {
			h = d.appendTightest(h)
		}
		if m := &d.quota; m.name != "" {
			h = endNumber(append(h, client.HeaderQuotaLimit+": "...), m.limit)
			h = endNumber(append(h, client.HeaderQuotaRemaining+": "...), m.remaining)
			h = endNumber(append(h, client.HeaderQuotaReset+": "...), m.reset)
		}
	}
	switch {
	case !d.Allowed:
		h = endText(append(h, client.HeaderReason+": "...), string(d.Reason))
	case d.KeyID != 0:
		h = endText(append(h, client.HeaderAccount+": "...), d.Account)
		h = endNumber(append(h, client.HeaderKeyID+": "...), d.KeyID)
	}
	switch status {
	case 401:
		h = append(h, client.HeaderAuthenticate+": Bearer\n"...)
	case 429:
		h = endNumber(append(h, client.HeaderRetryAfter+": "...), d.RetryAfter)
	case 503:
		h = append(h, client.HeaderRetryAfter+": 1\n"...)
	}
	if d.WouldRefuse != "" {
		h = endText(append(h, client.HeaderWouldRefuse+": "...), string(d.WouldRefuse))
	}
	if d.Degraded {
		h = append(h, client.HeaderDegraded+": true\n"...)
	}
	return h
}

func (d *Decision) appendTightest(h []byte) []byte {
	m := &d.tightest
	var room [2][20]byte
	remaining, reset := strconv.AppendInt(room[0][:0], m.remaining, 10), strconv.AppendInt(room[1][:0], m.reset, 10)
	h = endText(append(h, client.HeaderWindow+": "...), m.name)
	h = endNumber(append(h, client.HeaderLimit+": "...), m.limit)
	h = append(append(h, client.HeaderRemaining+": "...), remaining...)
	h = append(append(h, "\n"+client.HeaderReset+": "...), reset...)
	h = d.appendPolicies(append(h, "\n"+client.HeaderPolicy+": "...))

	// The parameters of both the IETF draft's spellings: r and t up to its version 11, a and w from 12.
	h = append(append(h, "\n"+client.HeaderRateLimit+`: "`...), m.name...)
	h = append(append(append(append(h, `";r=`...), remaining...), ";t="...), reset...)
	h = append(append(append(append(h, ";a="...), remaining...), ";w="...), reset...)
	return append(h, '\n')
}

func (d *Decision) appendPolicies(h []byte) []byte {
	start := len(h)
	h = append(h, d.described...)
	for _, m := range [...]*meter{&d.ceiling, &d.keyCap} {
		if m.name == "" {
			continue
		}
		if len(h) > start {
			h = append(h, ", "...)
		}
		h = strconv.AppendInt(append(append(append(h, '"'), m.name...), `";q=`...), m.limit, 10)
		h = strconv.AppendInt(append(h, ";w="...), d.periodSeconds, 10)
	}
	return h
}

func endNumber(h []byte, value int64) []byte { return append(strconv.AppendInt(h, value, 10), '\n') }
func endText(h []byte, value string) []byte  { return append(append(h, value...), '\n') }
