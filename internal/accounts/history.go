package accounts

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts/store"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

// closingDelay is how far in the past "now" may be by the time that it is saved.
const closingDelay = 5 * time.Minute

// checkHistory refuses to move an account's start or end into or out of a
// period that is final: one that has a statement, or whose wait has ended since
// the account was created. Until there is one, an admin may correct the dates
// freely. Nobody else may move them across time that has passed, which would add
// or erase charges. The account is locked, so nothing is frozen meanwhile.
//
// No other edit can reach a final period: changes of plan, price, anchor and
// zone never take effect in the past.
func checkHistory(ctx context.Context, tx *change.Tx, actor access.Actor, old, account Account) error {
	if field := movedBefore(tx.Now.Add(-closingDelay), old, account); field != "" && !actor.Can(access.Administer) {
		return fault.On(fault.Forbidden, field, "would change what is billed for time that has passed, which needs an admin")
	}
	final, err := store.New(tx).AccountFrozenUntil(ctx, old.ID)
	if err != nil {
		return fmt.Errorf("find account's last statement: %w", err)
	}
	if waited := old.Calendar.At(tx.Now.Add(-LateUsageWait)).Start; old.CreatedAt.Before(waited) && waited.After(final) {
		final = waited
	}
	if field := movedBefore(final, old, account); field != "" {
		return fault.On(fault.Conflict, field, "can't change what was billed: periods before %s are final", final.Format(time.RFC3339))
	}
	return nil
}

// checkBackdating leaves to admins a new account whose start would freeze statements at once.
func checkBackdating(actor access.Actor, account Account, now time.Time) error {
	if account.PeriodsDue(now) > 0 && !actor.Can(access.Administer) {
		return fault.On(fault.Forbidden, "starts_at", "is in a period that has ended, which would get a statement at once, so it needs an admin")
	}
	return nil
}

// movedBefore names the date whose change alters the bill for the time before limit, if any does.
func movedBefore(limit time.Time, old, account Account) string {
	clip := func(t *time.Time) time.Time {
		if t == nil || t.After(limit) {
			return limit
		}
		return *t
	}
	switch {
	case !clip(&old.StartsAt).Equal(clip(&account.StartsAt)):
		return "starts_at"
	case !clip(old.EndsAt).Equal(clip(account.EndsAt)):
		return "ends_at"
	default:
		return ""
	}
}
