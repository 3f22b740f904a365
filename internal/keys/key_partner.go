package keys

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/keys/store"
)

// MaxOwnKeys is how many unrevoked keys an account may have before only staff add more.
const MaxOwnKeys = 2000

// Every node holds each secret that a key ever had, so owners may make only so
// many in a day: changes to an account's keys, and rotations of one.
const (
	maxOwnChanges   = 5000
	maxOwnRotations = 20
)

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
	if err := s.checkRation(ctx, actor, accountID, 0); err != nil {
		return err
	}
	obstacle, err := s.Obstacle(ctx, actor, accountID)
	if obstacle != "" {
		return fault.New(fault.Conflict, "%s", obstacle)
	}
	return err
}

// checkRation takes the id of the key that is to be rotated, or else 0.
func (s *Service) checkRation(ctx context.Context, actor access.Actor, accountID, rotated int64) error {
	if actor.Can(access.ManageKeys) {
		return nil
	}
	made, err := store.New(s.store.DB(ctx)).KeyCountPartnerChanges(ctx, store.KeyCountPartnerChangesParams{
		AccountID: accountID, Subject: strconv.FormatInt(rotated, 10), Since: s.store.Now().Add(-24 * time.Hour),
	})
	switch {
	case err != nil:
		return fmt.Errorf("count changes to keys: %w", err)
	case made.Changes >= maxOwnChanges:
		return fault.New(fault.TooMany, "An account's keys may be changed %s times in a day. Try again later, or ask your account manager.", humanize.Comma(maxOwnChanges))
	case made.Rotations >= maxOwnRotations:
		return fault.New(fault.TooMany, "A key may be rotated %d times in a day. If its secret has leaked, revoke it.", maxOwnRotations)
	default:
		return nil
	}
}

// checkMayRevive treats bringing an expired key back as creating one, which a cap by staff rules out.
func (s *Service) checkMayRevive(ctx context.Context, actor access.Actor, accountID int64) error {
	if actor.Can(access.ManageKeys) {
		return nil
	}
	census, err := store.New(s.store.DB(ctx)).KeyCensus(ctx, accountID)
	if err != nil {
		return fmt.Errorf("count keys: %w", err)
	}
	if census.StaffCapped > 0 {
		return fault.On(fault.Invalid, "expires_at", "has passed, and while your account manager has capped a key, only they can bring one back")
	}
	return nil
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
