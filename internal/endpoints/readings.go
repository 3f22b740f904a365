package endpoints

import (
	"regexp"
	"slices"
	"strings"
)

// Work on one request stops at this many forms of its path, or this many
// bytes in all of them. A whole URL, encoded twice into a path, stays within both.
const (
	maxForms     = 128
	maxFormBytes = 64 << 10
)

// slashInSegment stands for an encoded slash that separates nothing. It is
// not UTF-8, so no rule's literal holds it.
const slashInSegment = "\xff"

var (
	schemePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	hostPattern   = regexp.MustCompile(`^//[A-Za-z0-9_.:\[\]-]+(/|$)`)
)

// form is a path on its way from the client to a router.
type form struct {
	path    string
	decoded bool
}

// readings returns every path that a router may end up with, given a request
// target without its query. Servers stand in chains, so it applies decoding and
// the rewrites in every order and any number of times. It returns false if
// there are too many to try.
func readings(target string) ([]string, bool) {
	forms := make([]form, 0, 8)
	size := 0
	add := func(f form) {
		f.decoded = f.decoded || !strings.Contains(f.path, "%")
		if !slices.Contains(forms, f) {
			forms = append(forms, f)
			size += len(f.path)
		}
	}
	add(form{path: originForm(target)})

	var paths []string
	read := func(path string) {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for i := 0; i < len(forms); i++ { //nolint:intrange // The loop adds to forms.
		if len(forms) > maxForms || size > maxFormBytes {
			return nil, false
		}
		f := forms[i]
		if f.decoded {
			read(f.path)
		}
		if strings.Contains(f.path, "%") {
			read(decodeWith(f.path, slashInSegment))
			add(form{decode(f.path), true})
			add(form{decodeWith(f.path, "%2F"), true})
		}
		for _, rewrite := range rewrites {
			if path := rewrite(f.path); path != f.path {
				add(form{path, f.decoded})
			}
		}
	}
	return paths, true
}

// originForm returns the target from its first slash on. Parsers disagree on
// where an odd host ends, so that is left in place for the rewrites.
func originForm(target string) string {
	if strings.HasPrefix(target, "/") {
		return target
	}
	target = target[len(schemePattern.FindString(target)):]
	if host := hostPattern.FindString(target); host != "" {
		return "/" + target[len(host):]
	}
	return "/" + strings.TrimPrefix(target, "/")
}

// ReadAs returns, by the id of each endpoint that Match finds, a path that the
// call may be read as and that falls under it. It is empty for a target with
// too many readings to try.
func (t *Table) ReadAs(method, rawURI string) map[int64]string {
	target, _, _ := strings.Cut(rawURI, "?")
	paths, _ := readings(target)
	byID := map[int64]string{}
	for _, path := range slices.Backward(paths) {
		var found candidates
		t.readPath(&found, method, path)
		if found.other {
			found.list = append(found.list, &t.other)
		}
		for _, e := range found.list {
			byID[e.ID] = strings.ToValidUTF8(strings.ReplaceAll(path, slashInSegment, "%2F"), "\uFFFD")
		}
	}
	return byID
}
