package plans

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans/store"
)

// Backend is what an admin has said of the API behind Headroom. It holds for
// every plan, and only the advisor heeds it.
type Backend struct {
	Capacity *int64 `json:"backend_capacity" doc:"The units a second that the backend can take from one account. Null if unknown."`
}

func (b Backend) check(problems *fault.Fields) {
	if b.Capacity != nil && (*b.Capacity < 1 || *b.Capacity > fault.MaxUnits) {
		problems.Add("backend_capacity", "must be a whole number from 1 to 1,000,000,000,000")
	}
}

// Backend returns what was last said of the backend.
func (s *Service) Backend(ctx context.Context, actor access.Actor) (Backend, error) {
	if err := actor.Require(access.Read); err != nil {
		return Backend{}, err
	}
	capacity, err := store.New(s.store.DB(ctx)).BackendGet(ctx)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Backend{}, fmt.Errorf("read backend capacity: %w", err)
	}
	return Backend{Capacity: capacity}, nil
}

// SetBackend remembers the backend's capacity, or forgets it.
func (s *Service) SetBackend(ctx context.Context, actor access.Actor, after Backend) error {
	return s.edit(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		var problems fault.Fields
		if after.check(&problems); len(problems) > 0 {
			return problems.Err()
		}
		before, err := s.Backend(ctx, actor)
		if err != nil || reflect.DeepEqual(before, after) {
			return err
		}
		if err := store.New(tx).BackendSet(ctx, after.Capacity); err != nil {
			return fmt.Errorf("save backend capacity: %w", err)
		}
		return change.Audit(ctx, tx, change.Entry[Backend]{Action: "backend.update", Subject: "capacity", Before: &before, After: &after})
	})
}

// Advise explains a draft of the plan with that slug, which need not exist. Only
// its limits, quota and overrides must be valid.
func (s *Service) Advise(ctx context.Context, actor access.Actor, slug string, in Input, backend Backend) (Advice, error) {
	old, err := s.Get(ctx, actor, slug)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return Advice{}, err
	}
	var problems fault.Fields
	backend.check(&problems)
	plan := Input{Name: "draft", Limits: in.Limits, Quota: in.Quota}.checked(&problems)
	plan.Name = cmp.Or(strings.TrimSpace(in.Name), plan.Name)
	db := s.store.DB(ctx)
	if plan.Overrides, err = resolveOverrides(ctx, store.New(db), &problems, in.Overrides, old.Overrides); err != nil {
		return Advice{}, err
	}
	if err := problems.Err(); err != nil {
		return Advice{}, err
	}
	catalog, err := endpoints.LoadCatalog(ctx, db)
	if err != nil {
		return Advice{}, err
	}
	return Advise(plan, catalog, backend), nil
}

// Propose is the function of that name, for the dearest usual cost of an endpoint.
func (s *Service) Propose(ctx context.Context, actor access.Actor, backend Backend, volume int64) ([]Limit, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	var problems fault.Fields
	problems.Units("quota.units", volume)
	if backend.check(&problems); backend.Capacity == nil {
		problems.Add("backend_capacity", "is needed to propose limits")
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	catalog, err := endpoints.LoadCatalog(ctx, s.store.DB(ctx))
	if err != nil {
		return nil, err
	}
	var dearest int64
	for _, charge := range new(Plan).Charges(catalog) {
		dearest = max(dearest, charge.Cost)
	}
	return Propose(*backend.Capacity, volume, dearest)
}
