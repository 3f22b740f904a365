package endpoints

import (
	"slices"
	"strings"
	"unsafe"
)

// stackBytes is the longest path with capitals that is matched without allocating.
const stackBytes = 1024

// plainLower maps each byte that means the same to every server to its lower
// case, and any other to 0.
var plainLower = func() (table [256]byte) {
	for c := byte('!'); c <= '~'; c++ {
		if !strings.ContainsRune(`%;\#?`, rune(c)) {
			table[c] = strings.ToLower(string(c))[0]
		}
	}
	return table
}()

// Match appends the winning endpoint under each way that a backend may read
// the call, without repeats: almost always one. A reading that matches no rule
// gives an endpoint with id 0 and the default cost, which comes last. A target
// with too many readings to try gives every endpoint of its method.
//
// The caller charges the dearest, prefers the earlier of equals, and treats
// the call as public only if all are. Match keeps neither string.
func (t *Table) Match(method, rawURI string, into []*Endpoint) []*Endpoint {
	found := candidates{list: into, from: len(into)}
	switch path, capitals := plainPath(rawURI); {
	case path == "":
		t.readAll(&found, method, rawURI)
	case capitals:
		t.readCapitals(&found, method, path)
	default:
		t.read(&found, method, path, path, 1)
	}
	if found.other {
		return append(found.list, &t.other)
	}
	return found.list
}

// plainPath returns the path, or "" if decoding or a rewrite could change it.
func plainPath(rawURI string) (path string, capitals bool) {
	if rawURI == "" || rawURI[0] != '/' {
		return "", false
	}
	var last, changed byte
	i := 0
	for ; i < len(rawURI) && rawURI[i] != '?'; i++ {
		c := plainLower[rawURI[i]]
		if c == 0 || last == '/' && (c == '/' || c == '.' && mayBeDots(rawURI[i+1:])) {
			return "", false
		}
		last, changed = c, changed|(c^rawURI[i])
	}
	return rawURI[:i], changed != 0
}

func (t *Table) readCapitals(found *candidates, method, path string) {
	folded := make([]byte, 0, stackBytes)
	for _, c := range []byte(path) {
		folded = append(folded, plainLower[c])
	}
	t.read(found, method, path, unsafe.String(&folded[0], len(folded)), 1) //nolint:gosec // Nothing writes to folded again.
}

func mayBeDots(afterDot string) bool {
	return afterDot == "" || afterDot[0] == '.' || afterDot[0] == '/' || afterDot[0] == '?'
}

func (t *Table) readAll(found *candidates, method, rawURI string) {
	target, _, _ := strings.Cut(rawURI, "?")
	paths, ok := readings(target)
	if !ok {
		method = strings.ToUpper(method)
		for _, r := range t.rules {
			if r.serves(method) {
				found.list = append(found.list, &r.Endpoint)
			}
		}
		found.other = true
		return
	}
	for _, path := range paths {
		t.readPath(found, method, path)
	}
}

func (t *Table) readPath(found *candidates, method, path string) {
	folded := foldCase(path)
	t.read(found, method, path, folded, 1)
	if strings.Contains(path, "//") {
		// Some routers let a parameter take the nothing between two slashes.
		t.read(found, method, path, folded, 0)
	}
}

// read adds the winners for one path: to routers that ignore letter case and a
// trailing slash, and to those that mind either or both.
func (t *Table) read(found *candidates, method, path string, folded string, least int) {
	path, slash := cutTrailingSlash(path)
	if slash || path == "" {
		folded = folded[:len(folded)-1]
	}
	upper := strings.ToUpper(method)
	if upper != method {
		t.readAs(found, search{method: upper, path: path, slash: slash, least: least}, folded)
	}
	t.readAs(found, search{method: method, path: path, slash: slash, least: least}, folded)
}

func (t *Table) readAs(found *candidates, s search, folded string) {
	winner := s.walk(&t.root, folded)
	found.add(winner)
	// A stricter router matches fewer rules, so it agrees if it matches this one.
	if winner == nil || s.sameSlash(winner) && (winner.folded && s.path == folded || s.sameCase(winner)) {
		return
	}
	for _, minds := range [...][2]bool{{true, false}, {false, true}, {true, true}} {
		s.mindsCase, s.mindsSlash = minds[0], minds[1]
		found.add(s.walk(&t.root, folded))
	}
}

// candidates collects the distinct winners in list[from:].
type candidates struct {
	list  []*Endpoint
	from  int
	other bool
}

func (c *candidates) add(r *rule) {
	if r == nil {
		c.other = true
	} else if !slices.Contains(c.list[c.from:], &r.Endpoint) {
		c.list = append(c.list, &r.Endpoint)
	}
}

// search is one router's look at one path.
type search struct {
	method string
	// path has its own letter case, and no trailing slash.
	path  string
	slash bool
	// least is the fewest bytes that a parameter takes.
	least                 int
	mindsCase, mindsSlash bool
}

// walk returns the winning rule at or below n for the rest of the folded path.
// The trie is a tree, so no node is visited twice.
func (s *search) walk(n *node, rest string) *rule {
	if n == nil {
		return nil
	}
	var winner *rule
	if rest == "" {
		winner = s.pick(n)
	} else {
		winner = s.descend(n, rest)
	}
	if winner == nil && n.wildcard != nil {
		return s.pick(n.wildcard)
	}
	return winner
}

func (s *search) descend(n *node, rest string) *rule {
	text, rest := nextSegment(rest)
	winner := s.walk(n.literals[text], rest)
	if winner != nil {
		return winner
	}
	for _, child := range n.mixed {
		if !child.pieces.matches(text, s.least) {
			continue
		}
		if r := s.walk(child, rest); r != nil && (winner == nil || r.rank < winner.rank) {
			winner = r
		}
	}
	if winner == nil && len(text) >= s.least {
		return s.walk(n.parameter, rest)
	}
	return winner
}

func (s *search) pick(n *node) *rule {
	for _, r := range n.rules {
		if r.serves(s.method) && (!s.mindsSlash || s.sameSlash(r)) && (!s.mindsCase || s.sameCase(r)) {
			return r
		}
	}
	return nil
}

func (s *search) sameSlash(r *rule) bool { return r.slash == s.slash || r.open() }

// sameCase reports whether a rule that matches the folded path also matches it as it is.
func (s *search) sameCase(r *rule) bool {
	var text string
	rest := s.path
	for i := range r.segments {
		want := &r.segments[i]
		if want.kind == wildcard {
			break
		}
		text, rest = nextSegment(rest)
		if want.kind == literal && text != want.text ||
			want.kind == mixed && !want.pieces.matches(text, s.least) {
			return false
		}
	}
	return true
}

// nextSegment splits "/a/b" into "a" and "/b".
func nextSegment(path string) (text, rest string) {
	if end := strings.IndexByte(path[1:], '/'); end >= 0 {
		return path[1 : end+1], path[end+1:]
	}
	return path[1:], ""
}
