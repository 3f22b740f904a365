package endpoints

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints/store"
	"github.com/headroom/headroom/internal/fault"
)

// Service reads and changes endpoints. Staff may read; only admins may change.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }

// List returns the rules in force and the default cost.
func (s *Service) List(ctx context.Context, actor access.Actor) (Catalog, error) {
	if err := actor.Require(access.Read); err != nil {
		return Catalog{}, err
	}
	return LoadCatalog(ctx, s.store.DB(ctx))
}

// draft is the catalog that a change leads to, beside the one it started from.
type draft struct {
	before      Catalog
	defaultCost int64
	// old is the endpoints of before by shape.
	old map[string]Endpoint
	// saved is the rules to add or change.
	saved store.EndpointUpsertParams
	// replaced is the former state of the rules that change.
	replaced []Endpoint
	archived []Endpoint
}

// save puts a rule in force, in place of the one of its shape.
func (d *draft) save(t template, cost int64, public bool) {
	if old, ok := d.old[t.shape]; ok {
		if old.Path == t.path && old.Cost == cost && old.Public == public {
			return
		}
		d.replaced = append(d.replaced, old)
	}
	p := &d.saved
	p.Methods, p.Paths, p.Shapes = append(p.Methods, t.method), append(p.Paths, t.path), append(p.Shapes, t.shape)
	p.Costs, p.Publics = append(p.Costs, cost), append(p.Publics, public)
}

func (d *draft) find(id int64) (Endpoint, error) {
	i := slices.IndexFunc(d.before.Endpoints, func(e Endpoint) bool { return e.ID == id })
	if i < 0 {
		return Endpoint{}, fault.New(fault.NotFound, "There is no endpoint %d.", id)
	}
	return d.before.Endpoints[i], nil
}

// edit lets fn fill in a draft, stores it and returns the new catalog. The
// audit entry holds only the rules that changed.
func (s *Service) edit(ctx context.Context, actor access.Actor, action string, fn func(context.Context, *draft) error) (Catalog, error) {
	if err := actor.Require(access.Administer); err != nil {
		return Catalog{}, err
	}
	var after Catalog
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		d, err := startDraft(ctx, tx)
		if err != nil {
			return err
		}
		if err := fn(ctx, d); err != nil {
			return err
		}
		if err := d.write(ctx, tx, action); err != nil {
			return err
		}
		after, err = LoadCatalog(ctx, tx)
		return err
	})
	return after, err
}

func startDraft(ctx context.Context, tx *change.Tx) (*draft, error) {
	if err := store.New(tx).DefaultCostLock(ctx); err != nil {
		return nil, fmt.Errorf("lock endpoints: %w", err)
	}
	before, err := LoadCatalog(ctx, tx)
	if err != nil {
		return nil, err
	}
	d := &draft{before: before, defaultCost: before.DefaultCost, old: map[string]Endpoint{}}
	for _, e := range before.Endpoints {
		shape, err := Route{e.Method, e.Path}.Shape()
		if err != nil {
			return nil, err
		}
		d.old[shape] = e
	}
	return d, nil
}

func (d *draft) write(ctx context.Context, tx *change.Tx, action string) error {
	if err := d.checkCount(); err != nil {
		return err
	}
	q := store.New(tx)
	if err := q.DefaultCostSet(ctx, d.defaultCost); err != nil {
		return fmt.Errorf("set default cost: %w", err)
	}
	var ids []int64
	for _, e := range d.archived {
		ids = append(ids, e.ID)
	}
	if err := q.EndpointArchive(ctx, ids); err != nil {
		return fmt.Errorf("archive endpoints: %w", err)
	}
	rows, err := q.EndpointUpsert(ctx, d.saved)
	if err != nil {
		return fmt.Errorf("save endpoints: %w", err)
	}
	before := Catalog{DefaultCost: d.before.DefaultCost, Endpoints: slices.Concat(d.replaced, d.archived)}
	after := Catalog{DefaultCost: d.defaultCost}
	for _, row := range rows {
		after.Endpoints = append(after.Endpoints, Endpoint(row))
	}
	tx.Touch(change.Endpoints, 0)
	return change.Audit(ctx, tx, change.Entry[Catalog]{Action: action, Subject: "endpoints", Before: &before, After: &after})
}

func (d *draft) checkCount() error {
	if count := len(d.old) + len(d.saved.Shapes) - len(d.replaced) - len(d.archived); count > MaxEndpoints {
		return errTooMany(count)
	}
	return nil
}

func errTooMany(count int) error {
	return fault.On(fault.Invalid, "endpoints", "would number %d, and at most %d are allowed", count, MaxEndpoints)
}
