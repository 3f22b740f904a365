package auth

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

const (
	maxNameLength  = 200
	maxEmailLength = 254
	maxMemberships = 1000
)

// NewUser describes a person to add.
type NewUser struct {
	Email string      `json:"email"`
	Name  string      `json:"name"`
	Role  access.Role `json:"role"`
	// Accounts are those that a partner belongs to. Other roles have none.
	Accounts []Membership `json:"accounts,omitempty"`

	guestOf int64
}

// Membership puts a partner in an account.
type Membership struct {
	// Account is the account's slug.
	Account string            `json:"account"`
	Role    access.Membership `json:"role"`
}

// userAudit is all that the audit log may know of a person.
type userAudit struct {
	Role     access.Role  `json:"role"`
	Accounts []Membership `json:"accounts,omitempty"`
	State    State        `json:"state,omitempty"`
	SSO      bool         `json:"single_sign_on,omitempty"`
	// Renamed and EmailChanged say that these changed, and not to what.
	Renamed            bool `json:"name_changed,omitempty"`
	EmailChanged       bool `json:"email_changed,omitempty"`
	RevokedTokens      int  `json:"tokens_revoked,omitempty"`
	ReassignedAccounts int  `json:"accounts_reassigned,omitempty"`
}

// CreateUser adds a person, and returns the link at which they set their
// password. Admins add anyone; managers add partners.
func (s *Service) CreateUser(ctx context.Context, actor access.Actor, in NewUser) (User, Link, error) {
	if err := actor.Require(permissionOver(in.Role)); err != nil {
		return User{}, Link{}, err
	}
	fields := in.check()
	if err := fields.Err(); err != nil {
		return User{}, Link{}, err
	}
	var user User
	var link Link
	err := s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) (err error) {
		if user, err = insertUser(ctx, tx, in, nil); err != nil {
			return err
		}
		link, err = s.insertLink(ctx, passwordLink, &user.ID, actor.UserID)
		return err
	})
	return user, link, err
}

// permissionOver returns what it takes to let in a person of the given role.
func permissionOver(role access.Role) access.Permission {
	if role == access.Partner {
		return access.ManageAccounts
	}
	return access.Administer
}

// check trims in, and returns what is wrong with it.
func (in *NewUser) check() fault.Fields {
	in.Email, in.Name = strings.TrimSpace(in.Email), strings.TrimSpace(in.Name)
	fields := checkEmail(in.Email)
	fields.Text("name", in.Name, maxNameLength)
	checkRole(&fields, in.Role)
	switch {
	case in.Role != access.Partner && len(in.Accounts) > 0:
		fields.Add("accounts", "is only for partners: staff see every account")
	case in.Role == access.Partner && (len(in.Accounts) == 0 || len(in.Accounts) > maxMemberships):
		fields.Add("accounts", "must name 1 to %d accounts for a partner", maxMemberships)
	default:
		checkMemberships(&fields, in.Accounts)
	}
	return fields
}

func checkRole(fields *fault.Fields, role access.Role) {
	if role == access.Service || !slices.Contains(access.Roles(), role) {
		fields.Add("role", "must be admin, manager, billing, viewer or partner")
	}
}

func errEmailTaken() error {
	return fault.On(fault.Conflict, "email", "belongs to another user already")
}

func checkEmail(email string) fault.Fields {
	var fields fault.Fields
	if fields.Text("email", email, maxEmailLength); len(fields) > 0 {
		return fields
	}
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email {
		fields.Add("email", "must be an address such as name@example.com")
	}
	return fields
}

func checkMemberships(fields *fault.Fields, memberships []Membership) {
	seen := map[string]bool{}
	for i, m := range memberships {
		m.check(fields, membershipField(i, ""))
		if seen[m.Account] {
			fields.Add(membershipField(i, "account"), "is listed twice")
		}
		seen[m.Account] = true
	}
}

func (m Membership) check(fields *fault.Fields, prefix string) {
	fields.Slug(prefix+"account", m.Account)
	checkMembership(fields, prefix+"role", m.Role)
}

func checkMembership(fields *fault.Fields, name string, role access.Membership) {
	if role != access.Owner && role != access.Reader {
		fields.Add(name, "must be owner or reader")
	}
}

func membershipField(i int, name string) string { return fmt.Sprintf("accounts[%d].%s", i, name) }

func insertUser(ctx context.Context, tx *change.Tx, in NewUser, passwordHash *string) (User, error) {
	row, err := store.New(tx).UserInsert(ctx, store.UserInsertParams{
		Email: in.Email, Name: in.Name, Role: string(in.Role), PasswordHash: passwordHash, GuestOf: in.guestOf, CreatedAt: tx.Now,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return User{}, errEmailTaken()
	}
	if err != nil {
		return User{}, fmt.Errorf("insert user: %w", err)
	}
	if err := insertMemberships(ctx, tx, row.ID, in.Accounts); err != nil {
		return User{}, err
	}
	return userFrom(row), auditUser(ctx, tx, "user.create", row.ID, &userAudit{Role: in.Role, Accounts: in.Accounts})
}

func insertMemberships(ctx context.Context, tx *change.Tx, userID int64, memberships []Membership) error {
	params := store.MembershipInsertManyParams{UserID: userID}
	for _, m := range memberships {
		params.Slugs = append(params.Slugs, m.Account)
		params.Roles = append(params.Roles, string(m.Role))
	}
	found, err := store.New(tx).MembershipInsertMany(ctx, params)
	if err != nil {
		return fmt.Errorf("insert memberships: %w", err)
	}
	var fields fault.Fields
	for i, m := range memberships {
		if !slices.Contains(found, m.Account) {
			fields.Add(membershipField(i, "account"), "is not the slug of an account")
		}
	}
	return fields.Err()
}

func auditUser(ctx context.Context, tx *change.Tx, action string, id int64, after *userAudit) error {
	return change.Audit(ctx, tx, change.Entry[userAudit]{Action: action, Subject: strconv.FormatInt(id, 10), After: after})
}
