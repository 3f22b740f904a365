package demo

import (
	"context"
	"slices"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
)

var (
	staff = []access.Role{access.Admin, access.Manager, access.Billing, access.Viewer}
	roles = append(slices.Clip(staff), access.Partner)
)

func emailOf(role access.Role) string { return "demo-" + string(role) + "@example.com" }

// addPeople adds a user for each role. None has a password.
func (b *builder) addPeople(ctx context.Context, roles []access.Role) error {
	for _, role := range roles {
		in := auth.NewUser{Email: emailOf(role), Name: "Demo " + string(role), Role: role}
		if role == access.Partner {
			in.Accounts = []auth.Membership{{Account: homeSlug, Role: access.Owner}}
		}
		user, _, err := auth.New(b.store).CreateUser(ctx, access.System(), in)
		if err != nil {
			return err
		}
		b.actors[role] = access.Actor{UserID: user.ID, Role: role}
	}
	return nil
}

// addSecondManager adds a colleague, so that "my accounts" are not all of them.
func (b *builder) addSecondManager(ctx context.Context) error {
	in := auth.NewUser{Email: "demo-second-manager@example.com", Name: "Second demo manager", Role: access.Manager}
	user, _, err := auth.New(b.store).CreateUser(ctx, access.System(), in)
	b.secondManager = access.Actor{UserID: user.ID, Role: access.Manager}
	return err
}

// findPeople finds the first user of each role who may still sign in. A visitor
// may have left a role without one, except that of admin.
func (b *builder) findPeople(ctx context.Context) error {
	for _, role := range roles {
		users, err := auth.New(b.store).Users(ctx, access.System(), auth.UserFilter{Roles: []access.Role{role}, Limit: 1})
		if err != nil {
			return err
		}
		for _, user := range users {
			b.actors[role] = access.Actor{UserID: user.ID, Role: role}
		}
	}
	return nil
}
