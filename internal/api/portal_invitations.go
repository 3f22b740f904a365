package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/auth"
)

func (s *server) routeInvitations() {
	route(s, operation{
		id: "invitations.list", method: http.MethodGet, path: "/accounts/{slug}/invitations", needs: access.Represent,
		summary: "List the open invitations to an account's team, in one page",
	}, inAccount(s, s.listInvitations))
	route(s, operation{
		id: "invitations.create", method: http.MethodPost, path: "/accounts/{slug}/invitations", needs: access.Represent,
		summary: "Invite an email to an account's team, in place of any earlier invitation of it", status: http.StatusCreated,
	}, inAccount(s, s.invite))
	route(s, operation{
		id: "invitations.cancel", method: http.MethodPost, path: "/accounts/{slug}/invitations/{id}/cancel", needs: access.Represent,
		summary: "End an invitation's link, and list those that are left",
	}, inAccount(s, s.cancelInvitation))
}

type invitationLinked struct {
	auth.Invitation
	JoinLink *string `json:"join_link" doc:"The path, at Headroom's address, to pass on. It is shown once. Null with mail on, when only the email gets it."`
}

func (s *server) listInvitations(ctx context.Context, actor access.Actor, account *accounts.Account, _ *BySlug) (list[auth.Invitation], error) {
	open, err := s.Auth.Invitations(ctx, actor, account.ID)
	return newList(open, ""), err
}

func (s *server) invite(ctx context.Context, actor access.Actor, account *accounts.Account, in *withSlug[auth.NewInvitation]) (invitationLinked, error) {
	invitation, link, err := s.Letters.Invite(ctx, actor, account, in.Body)
	if link == nil {
		return invitationLinked{Invitation: invitation}, err
	}
	return invitationLinked{invitation, &link.Path}, err
}

func (s *server) cancelInvitation(ctx context.Context, actor access.Actor, account *accounts.Account, in *withSlugAndID[*empty]) (list[auth.Invitation], error) {
	if err := s.Auth.CancelInvitation(ctx, actor, account.ID, in.id); err != nil {
		return list[auth.Invitation]{}, err
	}
	return s.listInvitations(ctx, actor, account, &in.BySlug)
}
