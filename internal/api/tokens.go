package api

import (
	"context"
	"net/http"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
)

func (s *server) routeTokens() {
	route(s, operation{
		id: "tokens.list", method: http.MethodGet, path: "/tokens", needs: access.Administer,
		summary: "List API tokens, oldest first",
	}, s.listTokens)
	route(s, operation{
		id: "tokens.create", method: http.MethodPost, path: "/tokens", needs: access.Administer,
		summary: "Create an API token", status: http.StatusCreated,
	}, s.createToken)
	route(s, operation{
		id: "tokens.revoke", method: http.MethodPost, path: "/tokens/{id}/revoke", needs: access.Administer,
		summary: "End an API token for good",
	}, s.revokeToken)
}

type tokenIssued struct {
	auth.Token
	Secret *string `json:"secret" doc:"It is shown once."`
}

func (s *server) listTokens(ctx context.Context, actor access.Actor, in *Paging) (list[auth.Token], error) {
	return pageByID(*in, func(t auth.Token) int64 { return t.ID }, func(after int64, limit int) ([]auth.Token, error) {
		return s.Auth.Tokens(ctx, actor, after, limit)
	})
}

func (s *server) createToken(ctx context.Context, actor access.Actor, in *struct{ Body auth.NewToken }) (tokenIssued, error) {
	token, secret, err := s.Auth.CreateToken(ctx, actor, in.Body)
	return tokenIssued{token, &secret}, err
}

func (s *server) revokeToken(ctx context.Context, actor access.Actor, in *withID[*empty]) (auth.Token, error) {
	return s.Auth.RevokeToken(ctx, actor, in.id)
}
