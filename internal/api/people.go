package api

import (
	"context"
	"net/http"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/audit"
	"github.com/headroom/headroom/internal/auth"
)

func (s *server) routePeople() {
	route(s, operation{
		id: "users.list", method: http.MethodGet, path: "/users", needs: access.Read,
		summary: "List users, oldest first",
	}, s.listUsers)
	route(s, operation{
		id: "users.create", method: http.MethodPost, path: "/users", needs: access.ManageAccounts,
		summary: "Add a user; a manager may add only partners", status: http.StatusCreated,
	}, s.createUser)
	route(s, operation{
		id: "users.get", method: http.MethodGet, path: "/users/{id}", needs: access.Read,
		summary: "Read a user",
	}, s.getUser)
	route(s, operation{
		id: "users.link", method: http.MethodPost, path: "/users/{id}/password-link", needs: access.ManageAccounts,
		summary: "Replace a user's link to set a password; a manager may for a partner who has none yet",
	}, s.linkUser)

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

	route(s, operation{
		id: "audit.list", method: http.MethodGet, path: "/audit", needs: access.Administer,
		summary: "Read the audit log, newest first",
	}, s.listAudit)
}

type userLinked struct {
	auth.User
	PasswordLink *string   `json:"password_link" doc:"The path, at Headroom's address, where the user sets a password. It is shown once and works once."`
	ExpiresAt    time.Time `json:"link_expires_at"`
}

type tokenIssued struct {
	auth.Token
	Secret *string `json:"secret" doc:"It is shown once."`
}

type auditQuery struct {
	Paging
	Account string `query:"account" doc:"Keep only the entries about the account with this slug."`
}

func (s *server) listUsers(ctx context.Context, actor access.Actor, in *Paging) (list[auth.User], error) {
	return pageByID(*in, func(u auth.User) int64 { return u.ID }, func(after int64, limit int) ([]auth.User, error) {
		return s.Auth.Users(ctx, actor, auth.UserFilter{After: after, Limit: limit})
	})
}

func (s *server) createUser(ctx context.Context, actor access.Actor, in *struct{ Body auth.NewUser }) (userLinked, error) {
	user, link, err := s.Auth.CreateUser(ctx, actor, in.Body)
	return userLinked{user, &link.Path, link.ExpiresAt}, err
}

func (s *server) getUser(ctx context.Context, actor access.Actor, in *ByID) (auth.User, error) {
	return s.Auth.User(ctx, actor, in.id)
}

func (s *server) linkUser(ctx context.Context, actor access.Actor, in *withID[*empty]) (userLinked, error) {
	user, err := s.Auth.User(ctx, actor, in.id)
	if err != nil {
		return userLinked{}, err
	}
	link, err := s.Auth.PasswordLink(ctx, actor, in.id)
	return userLinked{user, &link.Path, link.ExpiresAt}, err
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

func (s *server) listAudit(ctx context.Context, actor access.Actor, in *auditQuery) (list[audit.Entry], error) {
	var accountID int64
	if in.Account != "" {
		account, err := s.Accounts.Get(ctx, actor, in.Account)
		if err != nil {
			return list[audit.Entry]{}, err
		}
		accountID = account.ID
	}
	return pageByID(in.Paging, func(e audit.Entry) int64 { return e.ID }, func(after int64, limit int) ([]audit.Entry, error) {
		return s.Audit.List(ctx, actor, audit.Filter{AccountID: accountID, After: after, Limit: limit})
	})
}
