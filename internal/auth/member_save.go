package auth

import (
	"context"
	"fmt"
	"strconv"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth/store"
	"github.com/headroom/headroom/internal/change"
)

type membershipAudit struct {
	UserID int64             `json:"user_id,string"`
	Role   access.Membership `json:"role"`
}

// saveMembership takes a person from one role in an account to another, and
// audits that. An empty role is no membership.
func saveMembership(ctx context.Context, tx *change.Tx, userID, accountID int64, was, is access.Membership) (err error) {
	entry := change.Entry[membershipAudit]{
		Action: "member.update", Subject: strconv.FormatInt(userID, 10), AccountID: accountID,
		Before: &membershipAudit{userID, was}, After: &membershipAudit{userID, is},
	}
	if was == "" {
		entry.Action, entry.Before = "member.add", nil
	}
	if is == "" {
		entry.Action, entry.After = "member.remove", nil
		err = store.New(tx).MembershipDelete(ctx, store.MembershipDeleteParams{UserID: userID, AccountID: accountID})
	} else {
		err = store.New(tx).MembershipPut(ctx, store.MembershipPutParams{UserID: userID, AccountID: accountID, Role: string(is)})
	}
	if err != nil {
		return fmt.Errorf("save membership: %w", err)
	}
	return change.Audit(ctx, tx, entry)
}
