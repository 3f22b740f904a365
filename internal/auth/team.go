package auth

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// SetTeamRole makes a member an owner or a reader, for the account's owners.
func (s *Service) SetTeamRole(ctx context.Context, actor access.Actor, accountID, userID int64, role access.Membership) error {
	return s.editTeam(ctx, actor, accountID, userID, &role)
}

// RemoveFromTeam takes a member out of an account, for its owners.
func (s *Service) RemoveFromTeam(ctx context.Context, actor access.Actor, accountID, userID int64) error {
	return s.editTeam(ctx, actor, accountID, userID, nil)
}

// editTeam removes the member if role is nil. It leaves the account an owner.
func (s *Service) editTeam(ctx context.Context, actor access.Actor, accountID, userID int64, role *access.Membership) error {
	if err := actor.RequireOn(access.Represent, accountID); err != nil {
		return err
	}
	return s.store.Do(ctx, actor, func(ctx context.Context, tx *change.Tx) error {
		team, err := lockTeam(ctx, tx, store.TeamCensusParams{AccountID: accountID, UserID: userID})
		if err != nil {
			return err
		}
		if team.Role == "" {
			return fault.New(fault.NotFound, "There is no such member.")
		}
		was, is := access.Membership(team.Role), access.Membership("")
		if role != nil {
			var fields fault.Fields
			if checkMembership(&fields, "role", *role); len(fields) > 0 || *role == was {
				return fields.Err()
			}
			is = *role
		}
		if was == access.Owner && team.OtherOwners == 0 {
			return fault.New(fault.Conflict, "This is the account's last owner. Make somebody else an owner first.")
		}
		return saveMembership(ctx, tx, userID, accountID, was, is)
	})
}

// lockTeam has a team changed one step at a time, or two owners could each
// count on the other to stay.
func lockTeam(ctx context.Context, tx *change.Tx, about store.TeamCensusParams) (team store.TeamCensusRow, err error) {
	if err = store.New(tx).TeamLock(ctx, about.AccountID); err == nil {
		team, err = store.New(tx).TeamCensus(ctx, about)
	}
	if err != nil {
		return team, fmt.Errorf("lock team: %w", err)
	}
	return team, nil
}
