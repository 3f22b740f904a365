package client

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// DefaultKeySources is where the zero [KeySources] looks for a key.
const DefaultKeySources = "header:X-API-Key,bearer"

// KeySources says where in a request the partner's key is. The first source
// that has one wins. The zero value means [DefaultKeySources].
type KeySources struct{ list []keySource }

type keySource struct{ kind, name string }

const (
	fromHeader = "header"
	fromBearer = "bearer"
	fromQuery  = "query"
)

var defaultKeySources = []keySource{{fromHeader, "X-Api-Key"}, {fromBearer, "Authorization"}}

// ParseKeySources reads a list such as "header:X-API-Key,bearer,query:api_key".
func ParseKeySources(text string) (KeySources, error) {
	var sources KeySources
	for item := range strings.SplitSeq(text, ",") {
		kind, name, named := strings.Cut(item, ":")
		kind, name = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(name)
		switch {
		case kind == fromBearer && !named:
			name = "Authorization"
		case kind == fromHeader && isToken(name):
			name = http.CanonicalHeaderKey(name)
		case kind == fromQuery && name != "" && !strings.ContainsAny(name, "&=# "):
		default:
			return KeySources{}, fmt.Errorf(
				"%q is not a key source: list header:NAME, bearer or query:NAME, with commas between", strings.TrimSpace(item))
		}
		sources.list = append(sources.list, keySource{kind, name})
	}
	return sources, nil
}

// UnmarshalText is [ParseKeySources], for libraries that read flags and settings.
func (s *KeySources) UnmarshalText(text []byte) error {
	parsed, err := ParseKeySources(string(text))
	if err == nil {
		*s = parsed
	}
	return err
}

// Find returns a request's key, or "". It passes header a canonical name and
// expects that field's first value, as from [http.Header.Get]. The target is
// the request's path and query, not decoded.
func (s KeySources) Find(header func(name string) string, target string) string {
	list := s.list
	if list == nil {
		list = defaultKeySources
	}
	for _, source := range list {
		var key string
		switch source.kind {
		case fromHeader:
			key = header(source.name)
		case fromBearer:
			key = BearerToken(header(source.name))
		case fromQuery:
			key = queryValue(target, source.name)
		}
		if key != "" {
			return key
		}
	}
	return ""
}

// BearerToken returns the token in an Authorization header, or "" if the
// header is of another scheme.
func BearerToken(authorization string) string {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// queryValue is url.ParseQuery for one parameter, without building the map.
func queryValue(target, want string) string {
	_, query, _ := strings.Cut(target, "?")
	for pair := range strings.SplitSeq(query, "&") {
		rawName, rawValue, _ := strings.Cut(pair, "=")
		if name, err := url.QueryUnescape(rawName); err != nil || name != want {
			continue
		}
		if value, err := url.QueryUnescape(rawValue); err == nil {
			return value
		}
	}
	return ""
}
