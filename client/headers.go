package client

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// The names of the headers that a Decision can carry.
const (
	HeaderWindow         = "X-RateLimit-Window"
	HeaderLimit          = "X-RateLimit-Limit"
	HeaderRemaining      = "X-RateLimit-Remaining"
	HeaderReset          = "X-RateLimit-Reset"
	HeaderCost           = "X-RateLimit-Cost"
	HeaderQuotaLimit     = "X-Quota-Limit"
	HeaderQuotaRemaining = "X-Quota-Remaining"
	HeaderQuotaReset     = "X-Quota-Reset"
	HeaderPolicy         = "RateLimit-Policy"
	HeaderRateLimit      = "RateLimit"
	HeaderRetryAfter     = "Retry-After"
	HeaderAuthenticate   = "WWW-Authenticate"
	HeaderReason         = "X-Headroom-Reason"
	HeaderWouldRefuse    = "X-Headroom-Would-Refuse"
	HeaderDegraded       = "X-Headroom-Degraded"
	HeaderAccount        = "X-Headroom-Account"
	HeaderKeyID          = "X-Headroom-Key-Id"
)

// Headers holds HTTP header fields, each as "Name: value\n". One string costs
// a decision one allocation, where a map would cost a dozen. In JSON it is an
// object.
type Headers string

// All yields each field's name and value, in order.
func (h Headers) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for rest := string(h); rest != ""; {
			var line string
			line, rest, _ = strings.Cut(rest, "\n")
			name, value, _ := strings.Cut(line, ":")
			if !yield(name, strings.TrimPrefix(value, " ")) {
				return
			}
		}
	}
}

// Get returns the value of the named field, in any letter case, or "".
func (h Headers) Get(name string) string {
	for have, value := range h.All() {
		if strings.EqualFold(have, name) {
			return value
		}
	}
	return ""
}

// MarshalJSON returns the fields as an object.
func (h Headers) MarshalJSON() ([]byte, error) { return h.appendJSON(nil), nil }

func (h Headers) appendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	first := len(dst)
	for name, value := range h.All() {
		if len(dst) > first {
			dst = append(dst, ',')
		}
		dst = append(appendString(dst, name), ':')
		dst = appendString(dst, value)
	}
	return append(dst, '}')
}

// UnmarshalJSON reads an object of strings, and puts its fields in order of name.
func (h *Headers) UnmarshalJSON(data []byte) error {
	var fields map[string]string
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	lines := make([]byte, 0, len(data))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := fields[name]
		if !isToken(name) || strings.ContainsAny(value, "\r\n") {
			return fmt.Errorf("headroom: %q is not a valid header field", name)
		}
		lines = append(append(lines, name...), ": "...)
		lines = append(append(lines, value...), '\n')
	}
	*h = Headers(lines)
	return nil
}

// isToken reports whether s can be the name of a header.
func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}
