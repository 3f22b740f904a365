package endpoints

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/headroom/headroom/internal/fault"
)

const (
	maxTemplateBytes = 1024
	anyMethod        = "*"
	// hole stands for a parameter in a shape. No literal holds a brace.
	hole = "{}"
)

var (
	methodPattern    = regexp.MustCompile(`^(\*|[A-Z][A-Z_-]{0,31})$`)
	parameterPattern = regexp.MustCompile(`(\{[^{}/]+\})+`)
)

// kind orders segments by precedence: the lowest wins.
type kind byte

const (
	literal kind = iota
	mixed
	parameter
	wildcard
)

// segment is the part of a template between two slashes.
type segment struct {
	kind kind
	// text is as the rule spells it, decoded, with a hole for each parameter.
	text string
	// pieces is text split at the holes.
	pieces pattern
}

// template is a parsed route.
type template struct {
	method, path string
	segments     []segment
	// slash is whether the rule was written with a trailing slash.
	slash bool
	// shape is equal for routes that match the same calls.
	shape string
}

// Route is a method and a path template.
type Route struct {
	Method string `json:"method"`
	Path   string `json:"path"`
}

// Shape returns a text that is equal for routes that are the same rule, such
// as "GET /a/{x}" and "get /A/{y}/". The error names the field at fault.
func (r Route) Shape() (string, error) {
	var fields fault.Fields
	t := r.parse(&fields, "")
	return t.shape, fields.Err()
}

// tidy returns the route as it is stored.
func (r Route) tidy() Route {
	return Route{strings.ToUpper(strings.TrimSpace(r.Method)), strings.TrimSpace(r.Path)}
}

// parse adds what is wrong with the route to fields, under the given prefix.
func (r Route) parse(fields *fault.Fields, prefix string) template {
	r = r.tidy()
	t := template{method: r.Method, path: r.Path}
	if !methodPattern.MatchString(t.method) {
		fields.Add(prefix+"method", "must be one HTTP method, such as GET, or * for all")
	}
	if err := t.parsePath(r.Path); err != nil {
		fields.Add(prefix+"path", "%s", err)
	}
	return t
}

func (t *template) parsePath(path string) error {
	if path == "*" {
		path = "/*"
	}
	decoded := decode(path)
	switch {
	case !strings.HasPrefix(path, "/"):
		return errors.New("must start with a slash, such as /orders/{id}, or be *")
	case len(path) > maxTemplateBytes:
		return fmt.Errorf("must be at most %d bytes", maxTemplateBytes)
	case strings.ContainsAny(path, "?#"):
		return errors.New("must have no query or fragment, because neither is matched")
	case !utf8.ValidString(path) || !utf8.ValidString(decoded) || strings.ContainsFunc(decoded, unicode.IsControl):
		return errors.New("must be UTF-8 text without control characters")
	}
	path = parameterPattern.ReplaceAllString(decoded, "\x00")
	if strings.ContainsAny(path, "{}") {
		return errors.New("must have each parameter as {name}, inside one segment")
	}
	path = resolveDots(mergeSlashes(dropParams(backslashesToSlashes(path))))
	path = strings.ReplaceAll(path, "\x00", hole)
	path, t.slash = cutTrailingSlash(path)

	texts := strings.Split(path, "/")[1:]
	for i, text := range texts {
		s := segment{text: text, pieces: newPattern(text)}
		switch {
		case text == "*" && i == len(texts)-1:
			s.kind = wildcard
		case strings.Contains(text, "*"):
			return errors.New("may have * only as its whole last segment; use {name} for one segment or a part of one")
		case len(text) > 1 && text[0] == ':':
			return fmt.Errorf("must have parameters in braces: write {%s}, not %s", text[1:], text)
		case text == hole:
			s.kind = parameter
		case len(s.pieces) > 1:
			s.kind = mixed
		}
		t.segments = append(t.segments, s)
	}
	t.shape = t.method + " " + foldCase(path)
	return nil
}

// open reports whether the template ends in a wildcard.
func (t *template) open() bool {
	return len(t.segments) > 0 && t.segments[len(t.segments)-1].kind == wildcard
}

// pattern is the literal text before, between and after a segment's parameters.
type pattern []string

func newPattern(text string) pattern { return strings.Split(text, hole) }

// matches reports whether text fits a pattern that has parameters, with at
// least the given number of bytes in each. Taking the leftmost place for each
// piece never loses a match, so there is no backtracking.
func (p pattern) matches(text string, least int) bool {
	text, ok := strings.CutPrefix(text, p[0])
	if !ok {
		return false
	}
	if text, ok = strings.CutSuffix(text, p[len(p)-1]); !ok {
		return false
	}
	for _, piece := range p[1 : len(p)-1] {
		if len(text) < least {
			return false
		}
		if _, text, ok = strings.Cut(text[least:], piece); !ok {
			return false
		}
	}
	return len(text) >= least
}
