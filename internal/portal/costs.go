package portal

import (
	"context"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/plans"
)

// Cost is an endpoint as one account's plan has it.
type Cost struct {
	endpoints.Endpoint
	Blocked bool `json:"blocked"`
}

// Costs is what an account's calls cost now.
type Costs struct {
	DefaultCost int64  `json:"default_cost"`
	Endpoints   []Cost `json:"endpoints"`
	// Plan is the plan in force, as the actor may see it.
	Plan plans.Plan `json:"-"`
}

// Costs returns every endpoint by path, with the account's overrides applied.
func (s *Service) Costs(ctx context.Context, actor access.Actor, account *accounts.Account) (Costs, error) {
	plan, err := accounts.New(s.store).Plan(ctx, actor, account.Slug)
	if err != nil {
		return Costs{}, err
	}
	catalog, err := endpoints.LoadCatalog(ctx, s.store.DB(ctx))
	if err != nil {
		return Costs{}, err
	}
	overrides := make(map[int64]plans.Override, len(plan.Overrides))
	for _, o := range plan.Overrides {
		overrides[o.EndpointID] = o
	}
	costs := Costs{DefaultCost: catalog.DefaultCost, Endpoints: []Cost{}, Plan: plan}
	for _, e := range catalog.Matching("") {
		o := overrides[e.ID]
		if e.Public {
			o = plans.Override{Cost: new(int64(0))}
		}
		if o.Cost != nil {
			e.Cost = *o.Cost
		}
		costs.Endpoints = append(costs.Endpoints, Cost{Endpoint: e, Blocked: o.Blocked})
	}
	return costs, nil
}

// Matching returns the endpoints whose name holds every word of the search.
func (c *Costs) Matching(search string) []Cost {
	return slices.DeleteFunc(slices.Clone(c.Endpoints), func(e Cost) bool { return !e.Matches(search) })
}
