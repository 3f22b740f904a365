package client

import (
	"strconv"
	"unicode/utf8"
)

// MarshalJSON returns the decision as /v1/check sends it.
func (d Decision) MarshalJSON() ([]byte, error) { return d.AppendJSON(nil), nil }

// AppendJSON is MarshalJSON into the caller's buffer, with no allocation.
func (d Decision) AppendJSON(dst []byte) []byte {
	dst = strconv.AppendBool(append(dst, `{"allowed":`...), d.Allowed)
	dst = strconv.AppendInt(append(dst, `,"status":`...), int64(d.Status), 10)
	dst = appendStringOrNull(append(dst, `,"reason":`...), string(d.Reason))
	dst = appendStringOrNull(append(dst, `,"account":`...), d.Account)
	dst = strconv.AppendInt(append(dst, `,"cost":`...), d.Cost, 10)
	dst = append(dst, `,"retry_after":`...)
	if d.RetryAfter == 0 {
		dst = append(dst, "null"...)
	} else {
		dst = strconv.AppendInt(dst, d.RetryAfter, 10)
	}
	dst = appendStringOrNull(append(dst, `,"hold_id":`...), d.HoldID)
	dst = d.Headers.appendJSON(append(dst, `,"headers":`...))
	return append(dst, '}')
}

func appendStringOrNull(dst []byte, s string) []byte {
	if s == "" {
		return append(dst, "null"...)
	}
	return appendString(dst, s)
}

// appendString appends s as a JSON string. Like encoding/json, it replaces
// bytes that are not UTF-8.
func appendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(s); {
		c := s[i]
		if c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			i++
			continue
		}
		dst = append(dst, s[copied:i]...)
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		case c < utf8.RuneSelf:
			dst = append(dst, '\\', c)
		default:
			dst = utf8.AppendRune(dst, r)
		}
		i += size
		copied = i
	}
	return append(append(dst, s[copied:]...), '"')
}
