package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
)

func (s *server) routeMemberships() {
	route(s, operation{
		id: "memberships.list", method: http.MethodGet, path: "/users/{id}/memberships", needs: access.Read,
		summary: "List a partner's accounts, in one page",
	}, s.listMemberships)
	route(s, operation{
		id: "memberships.set", method: http.MethodPost, path: "/users/{id}/memberships", needs: access.ManageAccounts,
		summary: "Put a partner in an account, or change their role in it",
	}, s.setMembership)
	route(s, operation{
		id: "memberships.revoke", method: http.MethodPost, path: "/users/{id}/memberships/revoke", needs: access.ManageAccounts,
		summary: "Take a partner out of an account",
	}, s.revokeMembership)
	route(s, operation{
		id: "memberships.members", method: http.MethodGet, path: "/accounts/{slug}/members", needs: access.Read,
		summary: "List an account's partner users, oldest first",
	}, inAccount(s, s.listMembers))
}

type membershipRevocation struct {
	Account string `json:"account" doc:"The account's slug."`
}

func (s *server) listMemberships(ctx context.Context, actor access.Actor, in *ByID) (list[auth.NamedMembership], error) {
	memberships, err := s.Auth.Memberships(ctx, actor, in.id)
	return newList(memberships, ""), err
}

func (s *server) setMembership(ctx context.Context, actor access.Actor, in *withID[auth.Membership]) (list[auth.NamedMembership], error) {
	if err := s.Auth.SetMembership(ctx, actor, in.id, in.Body); err != nil {
		return list[auth.NamedMembership]{}, err
	}
	return s.listMemberships(ctx, actor, &in.ByID)
}

func (s *server) revokeMembership(ctx context.Context, actor access.Actor, in *withID[membershipRevocation]) (list[auth.NamedMembership], error) {
	if err := s.Auth.RemoveMembership(ctx, actor, in.id, in.Body.Account); err != nil {
		return list[auth.NamedMembership]{}, err
	}
	return s.listMemberships(ctx, actor, &in.ByID)
}

func (s *server) listMembers(ctx context.Context, actor access.Actor, account *accounts.Account, in *accountPaging) (list[auth.Member], error) {
	return pageByID(in.Paging, func(m auth.Member) int64 { return m.ID }, func(after int64, limit int) ([]auth.Member, error) {
		return s.Auth.Members(ctx, actor, account.ID, after, limit)
	})
}
