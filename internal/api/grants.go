package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
)

func (s *server) routeGrants() {
	route(s, operation{
		id: "grants.list", method: http.MethodGet, path: "/accounts/{slug}/grants", needs: access.Read,
		summary: "List an account's grants, newest first",
	}, inAccount(s, s.listGrants))
	responses := register(s, operation{
		id: "grants.create", method: http.MethodPost, path: "/accounts/{slug}/grants", needs: access.ManageAccounts,
		summary: "Grant a tier, or custom burst tokens and extra units", status: http.StatusCreated,
	}, inAccount(s, s.createGrant))
	responses["201"] = responseOf[grants.Status](s, "The grant is made.")
	responses["202"] = responseOf[grants.Request](s, "It waits for an admin, and gives nothing until then.")
	route(s, operation{
		id: "grants.get", method: http.MethodGet, path: "/grants/{id}", needs: access.Read,
		summary: "Read a grant and what was used of it",
	}, s.getGrant)
	route(s, operation{
		id: "grants.revoke", method: http.MethodPost, path: "/grants/{id}/revoke", needs: access.ManageAccounts,
		summary: "End a grant from now on",
	}, s.revokeGrant)
	s.routeTiers()
	s.routeRequests()
	s.routeBudgets()
}

func (s *server) listGrants(ctx context.Context, actor access.Actor, account *accounts.Account, in *accountPaging) (list[grants.Status], error) {
	return pageByID(in.Paging, func(g grants.Status) int64 { return g.ID }, func(after int64, limit int) ([]grants.Status, error) {
		return s.Grants.List(ctx, actor, account.ID, after, limit)
	})
}

func (s *server) createGrant(ctx context.Context, actor access.Actor, account *accounts.Account, in *withSlug[grants.Input]) (*reply[any], error) {
	outcome, err := s.Grants.Submit(ctx, actor, account.ID, in.Body)
	if outcome.Request != nil {
		return &reply[any]{Status: http.StatusAccepted, Body: outcome.Request}, err
	}
	return &reply[any]{Status: http.StatusCreated, Body: outcome.Grant}, err
}

func (s *server) getGrant(ctx context.Context, actor access.Actor, in *ByID) (grants.Status, error) {
	return s.Grants.Get(ctx, actor, in.id)
}

func (s *server) revokeGrant(ctx context.Context, actor access.Actor, in *withID[*empty]) (grants.Status, error) {
	return s.Grants.Revoke(ctx, actor, in.id)
}
