package auth

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
)

// Member is a partner user of one account.
type Member struct {
	User
	Membership access.Membership `json:"membership"`
}

// Members lists an account's partner users whose id is above after, to staff.
func (s *Service) Members(ctx context.Context, actor access.Actor, accountID, after int64, limit int) ([]Member, error) {
	if err := actor.Require(access.Read); err != nil {
		return nil, err
	}
	rows, err := s.queries(ctx).MemberList(ctx, store.MemberListParams{AccountID: accountID, After: after, Most: int64(limit)})
	if err != nil {
		return nil, fmt.Errorf("list members: %w", err)
	}
	members := make([]Member, len(rows))
	for i, row := range rows {
		members[i] = Member{User: userFrom(row.User), Membership: access.Membership(row.Role)}
	}
	return members, nil
}
