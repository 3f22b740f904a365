package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/postgres"
)

// State says whether a person can sign in, and has.
type State string

// The states of a person.
const (
	Invited     State = "invited"
	Active      State = "active"
	Deactivated State = "deactivated"
	Erased      State = "erased"
)

// User is a person who may sign in.
type User struct {
	ID    int64       `json:"id,string"`
	Email string      `json:"email"`
	Name  string      `json:"name"`
	Role  access.Role `json:"role"`
	State State       `json:"state" enum:"invited,active,deactivated,erased"`
	// HasPassword is false until the person has used their link.
	HasPassword bool `json:"has_password"`
	// HasSSO is true once the person is bound to an identity at the provider of single sign-on.
	HasSSO bool `json:"has_sso"`
	// Guest is true of somebody who joined by a link that an account's owner passed on.
	Guest      bool       `json:"guest" doc:"Only an account's owner vouches for the email, which another user may have too."`
	SignedInAt *time.Time `json:"signed_in_at"`
	CreatedAt  time.Time  `json:"created_at"`
}

func userFrom(row store.User) User {
	return User{
		ID: row.ID, Email: row.Email, Name: row.Name, Role: access.Role(row.Role),
		State: stateOf(row), HasPassword: row.PasswordHash != nil, HasSSO: row.SsoSubject != nil,
		Guest: row.GuestOf != 0, SignedInAt: row.SignedInAt, CreatedAt: row.CreatedAt,
	}
}

func stateOf(row store.User) State {
	switch {
	case row.ErasedAt != nil:
		return Erased
	case row.DeactivatedAt != nil:
		return Deactivated
	case row.SignedInAt == nil:
		return Invited
	default:
		return Active
	}
}

// Enabled reports whether the person may sign in.
func (u User) Enabled() bool { return u.State == Invited || u.State == Active }

// User returns one person, to staff.
func (s *Service) User(ctx context.Context, actor access.Actor, id int64) (User, error) {
	if err := actor.Require(access.Read); err != nil {
		return User{}, err
	}
	row, err := s.queries(ctx).UserGet(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return User{}, errNoUser()
	}
	if err != nil {
		return User{}, fmt.Errorf("read user: %w", err)
	}
	return userFrom(row), nil
}

// UserFilter selects a page of people.
type UserFilter struct {
	// Roles keeps only those with one of these roles; empty keeps all.
	Roles []access.Role
	// Search keeps those with this in their name or email, in any letter case.
	Search string
	// Deactivated lists those who are deactivated too. The erased are never listed.
	Deactivated bool
	// After is the id of the last person on the page before; 0 starts.
	After int64
	Limit int
}

// Users lists people by id, to staff.
func (s *Service) Users(ctx context.Context, actor access.Actor, filter UserFilter) ([]User, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	params := store.UserListParams{After: filter.After, Deactivated: filter.Deactivated, Most: int64(filter.Limit)}
	for _, role := range filter.Roles {
		params.Roles = append(params.Roles, string(role))
	}
	if search := strings.TrimSpace(filter.Search); search != "" {
		var fields fault.Fields
		if fields.Text("search", search, maxEmailLength); len(fields) > 0 {
			return nil, fields.Err()
		}
		params.Pattern = postgres.Containing(search)
	}
	rows, err := store.New(postgres.PlanAfresh(s.store.DB(ctx))).UserList(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("list users: %w", err)
	}
	users := make([]User, len(rows))
	for i, row := range rows {
		users[i] = userFrom(row)
	}
	return users, nil
}

// Names returns the names of the given people, to staff. Unknown ids are left out.
func (s *Service) Names(ctx context.Context, actor access.Actor, ids []int64) (map[int64]string, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).UserListNames(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read names: %w", err)
	}
	names := make(map[int64]string, len(rows))
	for _, row := range rows {
		names[row.ID] = row.Name
	}
	return names, nil
}

func errNoUser() error { return fault.New(fault.NotFound, "There is no user with this id.") }

// ManagedAccounts returns how many accounts a person is the manager of, to staff.
func (s *Service) ManagedAccounts(ctx context.Context, actor access.Actor, id int64) (int64, error) {
	if err := actor.Require(access.Read); err != nil {
		return 0, err
	}
	n, err := s.queries(ctx).UserCountAccounts(ctx, id)
	if err != nil {
		return 0, fmt.Errorf("count accounts: %w", err)
	}
	return n, nil
}

// UserByEmail returns the person with an email in any letter case, to staff.
func (s *Service) UserByEmail(ctx context.Context, actor access.Actor, email string) (User, error) {
	if err := actor.Require(access.Read); err != nil {
		return User{}, err
	}
	email = strings.TrimSpace(email)
	if fields := checkEmail(email); len(fields) > 0 {
		return User{}, fields.Err()
	}
	row, err := s.queries(ctx).UserGetByEmail(ctx, email)
	if errors.Is(err, pgx.ErrNoRows) {
		return User{}, fault.On(fault.NotFound, "email", "belongs to no user")
	}
	if err != nil {
		return User{}, fmt.Errorf("read user: %w", err)
	}
	return userFrom(row), nil
}
