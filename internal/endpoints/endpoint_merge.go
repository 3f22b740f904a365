package endpoints

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints/store"
	"github.com/headroom/headroom/internal/fault"
)

// Merged counts what became of a list of routes.
type Merged struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	// Kept is the routes that were rules already, repeat an earlier route, or
	// stay under a broad rule that a plan overrides.
	Kept    int      `json:"kept"`
	Changes []Change `json:"changes,omitempty" doc:"In a dry run, each rule that would be added or changed."`
}

// Change is a rule as it would be saved.
type Change struct {
	Route
	Cost   int64     `json:"cost"`
	Public bool      `json:"public"`
	Before *Endpoint `json:"before,omitempty" doc:"Absent for a new rule."`
}

// Setting is what a rule is to be. What is nil stays as it is.
type Setting struct {
	Route
	Update
}

// Merge adds the rules that are missing and changes the others. It removes
// none. A new rule without a cost gets one as in AddMissing. No two settings
// may be for the same rule.
func (s *Service) Merge(ctx context.Context, actor access.Actor, settings []Setting, dryRun bool) (Merged, error) {
	return s.merge(ctx, actor, "endpoints.import_csv", len(settings), dryRun, func(_ context.Context, d *draft, table *Table) error {
		var fields fault.Fields
		for _, in := range settings {
			shape, _ := in.Shape()
			old, known := d.old[shape]
			if !known {
				old.Cost = table.broadRule(template{method: in.tidy().Method, shape: shape}).Cost
			}
			d.saveInput(&fields, "", in.applied(in.Route, old))
		}
		return fields.Err()
	})
}

var errNothingToWrite = errors.New("a dry run, or no change")

// merge is edit for a list of routes. It writes nothing if no rule would change.
func (s *Service) merge(
	ctx context.Context, actor access.Actor, action string, routes int, dryRun bool, fn func(context.Context, *draft, *Table) error,
) (Merged, error) {
	var merged Merged
	_, err := s.edit(ctx, actor, action, func(ctx context.Context, d *draft) error {
		table, err := NewTable(d.before)
		if err != nil {
			return err
		}
		if err := cmp.Or(fn(ctx, d, table), d.checkCount()); err != nil {
			return err
		}
		saved := len(d.saved.Shapes)
		merged = Merged{Added: saved - len(d.replaced), Changed: len(d.replaced), Kept: routes - saved}
		if dryRun {
			merged.Changes = d.changes()
		}
		if dryRun || saved == 0 {
			return errNothingToWrite
		}
		return nil
	})
	if err != nil && !errors.Is(err, errNothingToWrite) {
		return Merged{}, err
	}
	return merged, nil
}

func (d *draft) changes() []Change {
	p := d.saved
	changes := make([]Change, len(p.Shapes))
	for i, shape := range p.Shapes {
		changes[i] = Change{Route: Route{p.Methods[i], p.Paths[i]}, Cost: p.Costs[i], Public: p.Publics[i]}
		if old, ok := d.old[shape]; ok {
			changes[i].Before = &old
		}
	}
	return changes
}

// AddMissing adds the routes that are not rules yet, and changes no other
// rule. A new rule has the default cost, unless a broad rule has priced its
// calls so far: then it takes over that rule's cost and whether it is public.
// If a plan overrides that broad rule, the route is not added, because a rule
// of its own would escape the override.
func (s *Service) AddMissing(ctx context.Context, actor access.Actor, routes []Route, dryRun bool) (Merged, error) {
	return s.merge(ctx, actor, "endpoints.import", len(routes), dryRun, func(ctx context.Context, d *draft, table *Table) error {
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
				continue
			}
			seen[t.shape] = true
			d.save(t, broad.Cost, broad.Public)
		}
		return fields.Err()
	})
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
