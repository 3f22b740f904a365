package endpoints

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
)

// Input is a rule to save.
type Input struct {
	// ID is ignored, so that what was listed can be sent back. A rule is known by its shape.
	ID     string `json:"id,omitempty"`
	Method string `json:"method"`
	Path   string `json:"path"`
	// Cost is the default cost of the moment, if it is not given.
	Cost   *int64 `json:"cost,omitempty"`
	Public bool   `json:"public,omitempty"`
}

// CatalogInput is all the rules that are to be in force.
type CatalogInput struct {
	// DefaultCost stays as it is, if it is not given.
	DefaultCost *int64  `json:"default_cost,omitempty"`
	Endpoints   []Input `json:"endpoints"`
}

// Update is a change to one rule. What is nil stays as it is.
type Update struct {
	Cost   *int64 `json:"cost,omitempty"`
	Public *bool  `json:"public,omitempty"`
}

func (u Update) applied(route Route, old Endpoint) Input {
	return Input{Method: route.Method, Path: route.Path, Cost: new(valueOr(u.Cost, old.Cost)), Public: valueOr(u.Public, old.Public)}
}

// Replace makes the given rules the only ones. A rule keeps its id as long as
// its shape is the same, and gets it back if it returns after being removed.
func (s *Service) Replace(ctx context.Context, actor access.Actor, in CatalogInput) (Catalog, error) {
	return s.edit(ctx, actor, "endpoints.replace", func(_ context.Context, d *draft) error {
		if len(in.Endpoints) > MaxEndpoints {
			return errTooMany(len(in.Endpoints))
		}
		var fields fault.Fields
		if in.Endpoints == nil {
			fields.Add("endpoints", "is required; send [] to remove every endpoint")
		}
		d.defaultCost = valueOr(in.DefaultCost, d.defaultCost)
		fields.Units("default_cost", d.defaultCost)

		places := map[string]int{}
		for i, e := range in.Endpoints {
			prefix := fmt.Sprintf("endpoints[%d].", i)
			shape := d.saveInput(&fields, prefix, e)
			if first, ok := places[shape]; ok && shape != "" {
				fields.Add(prefix+"path", "is the same rule as endpoints[%d]: parameter names, letter case and slashes make no difference", first)
			} else {
				places[shape] = i
			}
		}
		for shape, e := range d.old {
			if _, stays := places[shape]; !stays {
				d.archived = append(d.archived, e)
			}
		}
		return fields.Err()
	})
}

// Add puts one more rule in force.
func (s *Service) Add(ctx context.Context, actor access.Actor, in Input) (Endpoint, error) {
	return s.editOne(ctx, actor, "endpoint.add", func(d *draft) (Input, error) {
		shape, err := Route{in.Method, in.Path}.Shape()
		if old, ok := d.old[shape]; ok && err == nil {
			return in, fault.On(fault.Conflict, "path", "is the same rule as %s", old.Name())
		}
		return in, nil
	})
}

// Update changes the cost of one rule, or whether it is public.
func (s *Service) Update(ctx context.Context, actor access.Actor, id int64, in Update) (Endpoint, error) {
	return s.editOne(ctx, actor, "endpoint.update", func(d *draft) (Input, error) {
		e, err := d.find(id)
		return in.applied(Route{e.Method, e.Path}, e), err
	})
}

// Archive takes one rule out of force. Past usage keeps its name.
func (s *Service) Archive(ctx context.Context, actor access.Actor, id int64) error {
	_, err := s.edit(ctx, actor, "endpoint.archive", func(_ context.Context, d *draft) error {
		e, err := d.find(id)
		d.archived = []Endpoint{e}
		return err
	})
	return err
}

// SetDefaultCost sets the cost of calls that match no rule.
func (s *Service) SetDefaultCost(ctx context.Context, actor access.Actor, cost int64) error {
	_, err := s.edit(ctx, actor, "endpoints.set_default_cost", func(_ context.Context, d *draft) error {
		var fields fault.Fields
		fields.Units("default_cost", cost)
		d.defaultCost = cost
		return fields.Err()
	})
	return err
}

// editOne saves the rule that fn returns, and returns it as it was stored.
func (s *Service) editOne(ctx context.Context, actor access.Actor, action string, fn func(*draft) (Input, error)) (Endpoint, error) {
	var route Route
	after, err := s.edit(ctx, actor, action, func(_ context.Context, d *draft) error {
		in, err := fn(d)
		if err != nil {
			return err
		}
		var fields fault.Fields
		route = Route{in.Method, in.Path}.tidy()
		d.saveInput(&fields, "", in)
		return fields.Err()
	})
	if err != nil {
		return Endpoint{}, err
	}
	return after.Endpoints[slices.IndexFunc(after.Endpoints, func(e Endpoint) bool { return route == Route{e.Method, e.Path} })], nil
}

// saveInput checks and saves a rule, and returns its shape.
func (d *draft) saveInput(fields *fault.Fields, prefix string, in Input) string {
	t := Route{in.Method, in.Path}.parse(fields, prefix)
	if in.Cost != nil {
		fields.Units(prefix+"cost", *in.Cost)
	}
	d.save(t, valueOr(in.Cost, d.defaultCost), in.Public)
	return t.shape
}

func valueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}
