package endpoints

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/fault"
)

// Table is a catalog arranged for matching. It never changes, so it is safe
// for concurrent use; callers must not change the endpoints that it returns.
type Table struct {
	root node
	// rules is in order of precedence.
	rules []*rule
	other Endpoint
}

type rule struct {
	Endpoint
	template
	// rank is the rule's place in the order of precedence.
	rank int
	// folded is set if folding the letter case changes none of its segments.
	folded bool
}

// node is where the templates that share a beginning, in any letter case, part.
type node struct {
	literals  map[string]*node
	mixed     []*node
	parameter *node
	wildcard  *node
	// pieces is what a mixed node's own segment must fit.
	pieces pattern
	// rules end here, and are in order of precedence.
	rules []*rule
}

// NewTable arranges a catalog for matching.
func NewTable(catalog Catalog) (*Table, error) {
	t := &Table{other: Endpoint{Cost: catalog.DefaultCost}}
	for _, e := range catalog.Endpoints {
		var fields fault.Fields
		r := &rule{Endpoint: e, template: Route{e.Method, e.Path}.parse(&fields, "")}
		if err := fields.Err(); err != nil {
			return nil, fmt.Errorf("endpoint %s: %w", e.Name(), err)
		}
		t.rules = append(t.rules, r)
	}
	slices.SortFunc(t.rules, comparePrecedence)

	type edge struct {
		from *node
		text string
	}
	children := map[edge]*node{}
	for rank, r := range t.rules {
		r.rank, r.folded = rank, true
		n := &t.root
		for _, s := range r.segments {
			e := edge{n, foldCase(s.text)}
			r.folded = r.folded && e.text == s.text
			if children[e] == nil {
				children[e] = n.addChild(s.kind, e.text)
			}
			n = children[e]
		}
		n.rules = append(n.rules, r)
	}
	return t, nil
}

func (n *node) addChild(k kind, text string) *node {
	child := &node{}
	switch k {
	case literal:
		if n.literals == nil {
			n.literals = map[string]*node{}
		}
		n.literals[text] = child
	case mixed:
		child.pieces = newPattern(text)
		n.mixed = append(n.mixed, child)
	case parameter:
		n.parameter = child
	case wildcard:
		n.wildcard = child
	}
	return child
}

// comparePrecedence puts first the rule that wins a call which both match.
func comparePrecedence(a, b *rule) int {
	byKind := func(a, b segment) int { return cmp.Compare(a.kind, b.kind) }
	if order := slices.CompareFunc(a.segments, b.segments, byKind); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(b.literalBytes(), a.literalBytes()),
		cmp.Compare(a.methodBreadth(), b.methodBreadth()),
		cmp.Compare(a.shape, b.shape),
	)
}

func (t *template) literalBytes() (n int) {
	for _, s := range t.segments {
		for _, piece := range s.pieces {
			n += len(piece)
		}
	}
	return n
}

// methodBreadth is lower for a method that serves fewer kinds of call.
func (t *template) methodBreadth() int {
	switch t.method {
	case anyMethod:
		return 2
	case http.MethodGet:
		return 1
	default:
		return 0
	}
}

func (t *template) serves(method string) bool {
	return t.method == method || t.method == anyMethod || t.method == http.MethodGet && method == http.MethodHead
}

// Narrower returns the rules that take calls away from a broader one, which
// need not be in force: GET /admin/stats does so from * /admin/*.
func (t *Table) Narrower(broad Endpoint) ([]Endpoint, error) {
	alone, err := NewTable(Catalog{Endpoints: []Endpoint{broad}})
	if err != nil {
		return nil, err
	}
	var found []Endpoint
	for _, r := range t.rules {
		if comparePrecedence(r, alone.rules[0]) >= 0 {
			break
		}
		_, path, _ := strings.Cut(r.shape, " ")
		s := search{method: r.method, least: 1}
		if r.method == anyMethod {
			s.method = broad.Method
		}
		if s.walk(&alone.root, path) != nil {
			found = append(found, r.Endpoint)
		}
	}
	return found, nil
}
