package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/grants"
)

func (s *server) routeRequests() {
	route(s, operation{
		id: "requests.list", method: http.MethodGet, path: "/grant-requests", needs: access.Read,
		summary: "List the grants that partners asked for or that needed an admin, newest first",
	}, s.listRequests)
	route(s, operation{
		id: "requests.ask", method: http.MethodPost, path: "/accounts/{slug}/grant-requests", needs: access.Represent,
		summary: "Ask for an offered tier in the account's name, as its owners do in the portal", status: http.StatusCreated,
	}, inAccount(s, func(ctx context.Context, actor access.Actor, account *accounts.Account, in *withSlug[grants.Wish]) (grants.Request, error) {
		return s.Grants.Ask(ctx, actor, account.ID, in.Body)
	}))
	route(s, operation{
		id: "requests.get", method: http.MethodGet, path: "/grant-requests/{id}", needs: access.Read,
		summary: "Read a request and its answer",
	}, s.getRequest)
	route(s, operation{
		id: "requests.approve", method: http.MethodPost, path: "/grant-requests/{id}/approve", needs: access.ManageAccounts,
		summary: "Make the grant that a request asks for. A manager may for a partner's, which stays waiting if it needs an admin too",
	}, s.answering((*grants.Service).Approve))
	route(s, operation{
		id: "requests.decline", method: http.MethodPost, path: "/grant-requests/{id}/decline", needs: access.ManageAccounts,
		summary: "Turn a request down, with a note; a manager, only a partner's, with a reply",
	}, s.answering((*grants.Service).Decline))
	route(s, operation{
		id: "requests.withdraw", method: http.MethodPost, path: "/grant-requests/{id}/withdraw", needs: access.ManageAccounts,
		summary: "Take a request back; a manager, only their own",
	}, s.answering((*grants.Service).Withdraw))
}

type requestQuery struct {
	Paging
	Account string `query:"account" doc:"Only those of the account with this slug."`
	Waiting bool   `query:"waiting" doc:"Only those that wait for an answer."`
}

func (s *server) listRequests(ctx context.Context, actor access.Actor, in *requestQuery) (list[grants.Request], error) {
	var filter grants.RequestFilter
	if in.Waiting {
		filter.Waiting = &in.Waiting
	}
	if in.Account != "" {
		account, err := s.Accounts.Get(ctx, actor, in.Account)
		if err != nil {
			return list[grants.Request]{}, err
		}
		filter.AccountID = account.ID
	}
	return pageByID(in.Paging, func(r grants.Request) int64 { return r.ID }, func(after int64, limit int) ([]grants.Request, error) {
		filter.After, filter.Limit = after, limit
		return s.Grants.Requests(ctx, actor, filter)
	})
}

func (s *server) getRequest(ctx context.Context, actor access.Actor, in *ByID) (grants.Request, error) {
	return s.Grants.Request(ctx, actor, in.id)
}

func (s *server) answering(
	answer func(*grants.Service, context.Context, access.Actor, int64, grants.Answer) (grants.Request, error),
) func(context.Context, access.Actor, *withID[*grants.Answer]) (grants.Request, error) {
	return func(ctx context.Context, actor access.Actor, in *withID[*grants.Answer]) (grants.Request, error) {
		return answer(s.Grants, ctx, actor, in.id, *cmp.Or(in.Body, &grants.Answer{}))
	}
}
