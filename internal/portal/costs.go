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
	// A public endpoint has no charge, and so costs nothing.
	charges := map[int64]plans.Charge{}
	for _, charge := range plan.Charges(catalog) {
		charges[charge.Endpoint.ID] = charge
	}
	costs := Costs{DefaultCost: catalog.DefaultCost, Endpoints: []Cost{}, Plan: plan}
	for _, e := range catalog.Matching("") {
		e.Cost = charges[e.ID].Cost
		costs.Endpoints = append(costs.Endpoints, Cost{Endpoint: e, Blocked: charges[e.ID].Blocked})
	}
	return costs, nil
}

// Matching returns the endpoints whose name holds every word of the search.
func (c *Costs) Matching(search string) []Cost {
	return slices.DeleteFunc(slices.Clone(c.Endpoints), func(e Cost) bool { return !e.Matches(search) })
}
