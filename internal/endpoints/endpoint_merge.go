package endpoints

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints/store"
	"github.com/headroom/headroom/internal/fault"
)

// Merged counts what became of a list of routes.
type Merged struct {
	Added int `json:"added"`
	// Kept is the routes that were rules already, repeat an earlier route, or
	// stay under a broad rule that a plan overrides.
	Kept int `json:"kept"`
}

// AddMissing adds the routes that are not rules yet, and changes no other
// rule. A new rule has the default cost, unless a broad rule has priced its
// calls so far: then it takes over that rule's cost and whether it is public.
// If a plan overrides that broad rule, the route is not added, because a rule
// of its own would escape the override.
func (s *Service) AddMissing(ctx context.Context, actor access.Actor, routes []Route) (Merged, error) {
	var merged Merged
	_, err := s.edit(ctx, actor, "endpoints.import", func(ctx context.Context, d *draft) error {
		table, err := NewTable(d.before)
		if err != nil {
			return err
		}
		overridden, err := store.New(s.store.DB(ctx)).EndpointListOverridden(ctx)
		if err != nil {
			return fmt.Errorf("list overridden endpoints: %w", err)
		}
		var fields fault.Fields
		seen := map[string]bool{}
		for _, route := range routes {
			problems := len(fields)
			t := route.parse(&fields, "")
			for i := problems; i < len(fields); i++ {
				fields[i].Name += " of " + route.label()
			}
			broad := table.broadRule(t)
			if _, known := d.old[t.shape]; known || seen[t.shape] || slices.Contains(overridden, broad.ID) {
				merged.Kept++
				continue
			}
			seen[t.shape] = true
			d.save(t, broad.Cost, broad.Public)
			merged.Added++
		}
		return fields.Err()
	})
	if err != nil {
		return Merged{}, err
	}
	return merged, nil
}

// label names a route in a message, whatever it holds.
func (r Route) label() string { return fmt.Sprintf("%.100q", r.Method+" "+r.Path) }

// broadRule returns the rule that now wins the template's calls, if it does so
// through a * or as the GET behind a HEAD, and else the default.
func (t *Table) broadRule(of template) *Endpoint {
	_, path, _ := strings.Cut(of.shape, " ")
	s := search{method: of.method, least: 1}
	r := s.walk(&t.root, path)
	if r != nil && (r.open() || r.method != of.method) {
		return &r.Endpoint
	}
	return &t.other
}
