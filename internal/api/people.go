package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/headroom/headroom/internal/access"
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
		id: "users.update", method: http.MethodPatch, path: "/users/{id}", needs: access.Administer,
		summary: "Change a user's name, email or role, or deactivate or reactivate them",
	}, s.editUser)
	route(s, operation{
		id: "users.erase", method: http.MethodDelete, path: "/users/{id}", needs: access.Administer,
		summary: "Deactivate a user and remove their name and email for good",
	}, s.eraseUser)
	route(s, operation{
		id: "users.link", method: http.MethodPost, path: "/users/{id}/password-link", needs: access.ManageAccounts,
		summary: "Replace a user's link to set a password; a manager may for a partner who has never signed in",
	}, s.linkUser)

	s.routeMemberships()
}

type userLinked struct {
	auth.User
	PasswordLink *string   `json:"password_link" doc:"The path, at Headroom's address, where the user sets a password. It is shown once and works once. With mail on, it is also sent to them."`
	ExpiresAt    time.Time `json:"link_expires_at"`
}

type userQuery struct {
	Paging
	Search      string `query:"search" doc:"Part of a name or an email, in any letter case."`
	Role        string `query:"role" enum:"admin,manager,billing,viewer,partner"`
	Deactivated bool   `query:"deactivated" doc:"List deactivated users too."`
}

func (s *server) listUsers(ctx context.Context, actor access.Actor, in *userQuery) (list[auth.User], error) {
	filter := auth.UserFilter{Search: in.Search, Deactivated: in.Deactivated}
	if in.Role != "" {
		filter.Roles = []access.Role{access.Role(in.Role)}
	}
	return pageByID(in.Paging, func(u auth.User) int64 { return u.ID }, func(after int64, limit int) ([]auth.User, error) {
		filter.After, filter.Limit = after, limit
		return s.Auth.Users(ctx, actor, filter)
	})
}

func (s *server) editUser(ctx context.Context, actor access.Actor, in *withID[auth.UserEdit]) (auth.User, error) {
	return s.Auth.EditUser(ctx, actor, in.id, in.Body)
}

func (s *server) eraseUser(ctx context.Context, actor access.Actor, in *withID[*auth.Handover]) (auth.User, error) {
	return s.Auth.EraseUser(ctx, actor, in.id, *cmp.Or(in.Body, &auth.Handover{}))
}

func (s *server) createUser(ctx context.Context, actor access.Actor, in *struct{ Body auth.NewUser }) (userLinked, error) {
	user, link, err := s.Letters.CreateUser(ctx, actor, in.Body)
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
	link, err := s.Letters.PasswordLink(ctx, actor, user)
	return userLinked{user, &link.Path, link.ExpiresAt}, err
}
