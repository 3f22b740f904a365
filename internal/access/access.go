// Package access says who is acting and what each role may do.
package access

import (
	"slices"

	"github.com/headroom/headroom/internal/fault"
)

// Role is the set of things that a person or a token may do.
type Role string

// The roles.
const (
	Admin   Role = "admin"
	Manager Role = "manager"
	Billing Role = "billing"
	Viewer  Role = "viewer"
	Service Role = "service"
	Partner Role = "partner"
)

// Roles lists every role.
func Roles() []Role { return []Role{Admin, Manager, Billing, Viewer, Service, Partner} }

// Membership is a partner's standing in one account.
type Membership string

// The memberships.
const (
	Owner  Membership = "owner"
	Reader Membership = "reader"
)

// Actor is whoever asks for something. The zero Actor may do nothing.
type Actor struct {
	// UserID is the person, or the owner of the token; 0 if there is none.
	UserID int64
	// TokenID is 0 unless the request came with an API token.
	TokenID int64
	Role    Role
	// Accounts holds a partner's accounts by id.
	Accounts map[int64]Membership
}

// System is the actor of the command line and of Headroom's own jobs.
func System() Actor { return Actor{Role: Admin} }

// Permission is something that an actor may be allowed to do. Its value
// completes the sentence "Your role may not …".
type Permission string

// The permissions.
const (
	Read           Permission = "read this"
	Administer     Permission = "do this: it needs an admin"
	ManageAccounts Permission = "change accounts or grants"
	ManageKeys     Permission = "change keys"
	Bill           Permission = "change billing"
	Decide         Permission = "check or settle calls"
	// Represent is what a partner does for their own account: its keys, team,
	// alerts and requests for bursts.
	Represent Permission = "act for a partner's account"
)

var (
	byRole = map[Role][]Permission{
		Admin:   {Read, Administer, ManageAccounts, ManageKeys, Bill, Decide, Represent},
		Manager: {Read, ManageAccounts, ManageKeys, Represent},
		Billing: {Read, Bill},
		Viewer:  {Read},
		Service: {Decide},
	}
	byMembership = map[Membership][]Permission{
		Owner:  {Read, Represent},
		Reader: {Read},
	}
)

// Outranks reports whether r may do something that other may not.
func (r Role) Outranks(other Role) bool {
	return slices.ContainsFunc(byRole[r], func(p Permission) bool { return !other.Can(p) })
}

// Can reports whether the role holds p for every account.
func (r Role) Can(p Permission) bool { return slices.Contains(byRole[r], p) }

// RolesWith lists the roles that hold p for every account.
func RolesWith(p Permission) []Role {
	return slices.DeleteFunc(Roles(), func(r Role) bool { return !r.Can(p) })
}

// Can reports whether the actor holds p for every account.
func (a Actor) Can(p Permission) bool { return a.Role.Can(p) }

// Require returns an error unless the actor holds p for every account.
func (a Actor) Require(p Permission) error {
	switch {
	case a.Can(p):
		return nil
	case a.Role == "":
		return fault.New(fault.Unauthenticated, "Sign in, or send an API token as Bearer.")
	default:
		return fault.New(fault.Forbidden, "The %s role may not %s.", a.Role, p)
	}
}

// RequireOn returns an error unless the actor holds p for the account. To a
// partner, another's account does not exist.
func (a Actor) RequireOn(p Permission, accountID int64) error {
	if a.Role == Partner {
		membership, ok := a.Accounts[accountID]
		if !ok {
			return fault.New(fault.NotFound, "Not found.")
		}
		if slices.Contains(byMembership[membership], p) {
			return nil
		}
		if slices.Contains(byMembership[Owner], p) {
			return fault.New(fault.Forbidden, "Only an owner of the account may do this.")
		}
	}
	return a.Require(p)
}
