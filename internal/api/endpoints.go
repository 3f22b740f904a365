package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/plans"
)

func (s *server) routeEndpoints() {
	route(s, operation{
		id: "endpoints.get", method: http.MethodGet, path: "/endpoints", needs: access.Read,
		summary: "Read every endpoint and the default cost",
	}, s.getEndpoints)
	route(s, operation{
		id: "endpoints.replace", method: http.MethodPut, path: "/endpoints", needs: access.Administer,
		summary: "Replace all endpoints", maxBytes: catalogMaxBytes,
	}, s.replaceEndpoints)
	route(s, operation{
		id: "endpoints.add", method: http.MethodPost, path: "/endpoints", needs: access.Administer,
		summary: "Add one endpoint", status: http.StatusCreated,
	}, s.addEndpoint)
	route(s, operation{
		id: "endpoints.update", method: http.MethodPatch, path: "/endpoints/{id}", needs: access.Administer,
		summary: "Change an endpoint's cost, or whether it is public",
	}, s.updateEndpoint)
	route(s, operation{
		id: "endpoints.archive", method: http.MethodPost, path: "/endpoints/{id}/archive", needs: access.Administer,
		summary: "Take an endpoint out of force",
	}, s.archiveEndpoint)
	route(s, operation{
		id: "endpoints.update_many", method: http.MethodPatch, path: "/endpoints", needs: access.Administer,
		summary: "Change the cost of many endpoints, or whether they are public", maxBytes: catalogMaxBytes,
	}, s.updateEndpoints)
	route(s, operation{
		id: "endpoints.match", method: http.MethodGet, path: "/endpoints/match", needs: access.Read,
		summary: "Show which rule and cost a URL gets",
	}, s.matchEndpoint)
	s.routeImports()
}

// Warned is part of the reply to each change of costs.
type Warned struct {
	Warnings []plans.Warning `json:"warnings" nullable:"false" doc:"Rate limits that can never admit the cost of some call, and blocks of plans that calls get past."`
}

// warned returns the warnings after a change of costs, or the change's error.
func (s *server) warned(ctx context.Context, actor access.Actor, changeErr error) (Warned, error) {
	if changeErr != nil {
		return Warned{}, changeErr
	}
	warnings, err := s.Plans.Warnings(ctx, actor)
	return Warned{Warnings: warnings}, err
}

type catalogBody struct {
	endpoints.CatalogInput
	Warnings []plans.Warning `json:"warnings,omitempty" readOnly:"true"`
}

type catalogSaved struct {
	endpoints.Catalog
	Warned
}

type endpointSearch struct {
	Search string `query:"search" doc:"Only the endpoints whose method and path hold every word, in any letter case."`
}

type endpointsUpdated struct {
	endpoints.Updated
	Warned
}

type endpointSaved struct {
	endpoints.Endpoint
	Warned
}

func (s *server) getEndpoints(ctx context.Context, actor access.Actor, in *endpointSearch) (endpoints.Catalog, error) {
	catalog, err := s.Endpoints.List(ctx, actor)
	if in.Search != "" {
		catalog.Endpoints = catalog.Matching(in.Search)
	}
	return catalog, err
}

func (s *server) matchEndpoint(ctx context.Context, actor access.Actor, in *enforce.QuoteInput) (policy.Quote, error) {
	return s.Enforcer.Quote(ctx, actor, *in)
}

func (s *server) updateEndpoints(ctx context.Context, actor access.Actor, in *struct{ Body endpoints.BulkUpdate }) (endpointsUpdated, error) {
	updated, err := s.Endpoints.UpdateMany(ctx, actor, in.Body)
	warned, err := s.warned(ctx, actor, err)
	return endpointsUpdated{updated, warned}, err
}

func (s *server) replaceEndpoints(ctx context.Context, actor access.Actor, in *struct{ Body catalogBody }) (catalogSaved, error) {
	catalog, err := s.Endpoints.Replace(ctx, actor, in.Body.CatalogInput)
	warned, err := s.warned(ctx, actor, err)
	return catalogSaved{catalog, warned}, err
}

func (s *server) addEndpoint(ctx context.Context, actor access.Actor, in *struct{ Body endpoints.Input }) (endpointSaved, error) {
	endpoint, err := s.Endpoints.Add(ctx, actor, in.Body)
	warned, err := s.warned(ctx, actor, err)
	return endpointSaved{endpoint, warned}, err
}

func (s *server) updateEndpoint(ctx context.Context, actor access.Actor, in *withID[endpoints.Update]) (endpointSaved, error) {
	endpoint, err := s.Endpoints.Update(ctx, actor, in.id, in.Body)
	warned, err := s.warned(ctx, actor, err)
	return endpointSaved{endpoint, warned}, err
}

func (s *server) archiveEndpoint(ctx context.Context, actor access.Actor, in *withID[*empty]) (Warned, error) {
	return s.warned(ctx, actor, s.Endpoints.Archive(ctx, actor, in.id))
}
