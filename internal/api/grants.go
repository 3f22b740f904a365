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
	route(s, operation{
		id: "grants.create", method: http.MethodPost, path: "/accounts/{slug}/grants", needs: access.ManageAccounts,
		summary: "Grant burst tokens, extra units or both", status: http.StatusCreated,
	}, inAccount(s, s.createGrant))
	route(s, operation{
		id: "grants.get", method: http.MethodGet, path: "/grants/{id}", needs: access.Read,
		summary: "Read a grant and what was used of it",
	}, s.getGrant)
	route(s, operation{
		id: "grants.revoke", method: http.MethodPost, path: "/grants/{id}/revoke", needs: access.ManageAccounts,
		summary: "End a grant from now on",
	}, s.revokeGrant)
}

func (s *server) listGrants(ctx context.Context, actor access.Actor, account *accounts.Account, in *accountPaging) (list[grants.Status], error) {
	return pageByID(in.Paging, func(g grants.Status) int64 { return g.ID }, func(after int64, limit int) ([]grants.Status, error) {
		return s.Grants.List(ctx, actor, account.ID, after, limit)
	})
}

func (s *server) createGrant(ctx context.Context, actor access.Actor, account *accounts.Account, in *withSlug[grants.Input]) (grants.Status, error) {
	return s.Grants.Create(ctx, actor, account.ID, in.Body)
}

func (s *server) getGrant(ctx context.Context, actor access.Actor, in *ByID) (grants.Status, error) {
	return s.Grants.Get(ctx, actor, in.id)
}

func (s *server) revokeGrant(ctx context.Context, actor access.Actor, in *withID[*empty]) (grants.Status, error) {
	return s.Grants.Revoke(ctx, actor, in.id)
}
