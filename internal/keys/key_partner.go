package keys

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys/store"
)

// MaxOwnKeys is how many unrevoked keys an account may have before only staff add more.
const MaxOwnKeys = 2000

// Obstacle says why an account's owners may not create a key now, or is empty if they may.
func (s *Service) Obstacle(ctx context.Context, actor access.Actor, accountID int64) (string, error) {
	if err := actor.RequireOn(access.Read, accountID); err != nil {
		return "", err
	}
	census, err := store.New(s.store.DB(ctx)).KeyCensus(ctx, accountID)
	switch {
	case err != nil:
		return "", fmt.Errorf("count keys: %w", err)
	case census.StaffCapped > 0:
		return "Your account manager has capped a key of this account, so only they can add keys.", nil
	case census.Unrevoked >= MaxOwnKeys:
		return "This account has " + humanize.Comma(census.Unrevoked) + " keys. Revoke some, or ask your account manager to add more.", nil
	default:
		return "", nil
	}
}

func (s *Service) checkMayCreate(ctx context.Context, actor access.Actor, accountID int64, in Input) error {
	if actor.Can(access.ManageKeys) {
		return nil
	}
	// Adopting would also tell a partner whether a secret is somebody's.
	if in.Secret != nil || in.SHA256 != nil {
		return fault.New(fault.Forbidden, "Only your account manager can adopt an existing secret.")
	}
	obstacle, err := s.Obstacle(ctx, actor, accountID)
	if obstacle != "" {
		return fault.New(fault.Conflict, "%s", obstacle)
	}
	return err
}

// checkWithinStaffCap keeps a partner from getting more out of a key than staff allowed.
func (u Update) checkWithinStaffCap(fields *fault.Fields, key *Key) {
	if key.StaffCap == nil {
		return
	}
	if u.Cap.given && (u.Cap.value == nil || *u.Cap.value > *key.StaffCap) {
		fields.Add("cap", "must be at most %s, which your account manager set", humanize.Comma(*key.StaffCap))
	}
	if at := u.ExpiresAt.value; u.ExpiresAt.given && key.ExpiresAt != nil && (at == nil || at.After(*key.ExpiresAt)) {
		fields.Add("expires_at", "can't be put off on a key that your account manager capped")
	}
}
