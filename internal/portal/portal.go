// Package portal holds what only the partner portal needs: the API company's
// brand, what calls cost one account, and staff's audited view of an
// account as its partner.
package portal

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/portal/store"
)

// VisitLength is how long one audit entry covers somebody's view of one portal.
const VisitLength = 30 * time.Minute

// Service reads and changes the brand, and lets staff view as a partner.
type Service struct{ store *change.Store }

// New returns a Service.
func New(store *change.Store) *Service { return &Service{store: store} }

// ViewAs audits that a member of staff is looking at an account's portal, and
// returns an actor who sees what an owner of that account alone would. The
// caller must use that actor only to read.
func (s *Service) ViewAs(ctx context.Context, staff access.Actor, account *accounts.Account) (access.Actor, error) {
	if err := staff.Require(access.Read); err != nil {
		return access.Actor{}, err
	}
	err := s.store.Do(ctx, staff, func(ctx context.Context, tx *change.Tx) error {
		begun, err := store.New(tx).VisitRenew(ctx, store.VisitRenewParams{
			UserID: staff.UserID, AccountID: account.ID, Now: tx.Now, Stale: tx.Now.Add(-VisitLength),
		})
		if err != nil {
			return fmt.Errorf("record visit: %w", err)
		}
		if begun == 0 {
			return nil
		}
		return change.Audit(ctx, tx, change.Entry[struct{}]{Action: "portal.view", Subject: account.Slug, AccountID: account.ID})
	})
	if err != nil {
		return access.Actor{}, err
	}
	return access.Actor{UserID: staff.UserID, Role: access.Partner, Accounts: map[int64]access.Membership{account.ID: access.Owner}}, nil
}
