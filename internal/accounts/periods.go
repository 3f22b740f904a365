package accounts

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/period"
)

const (
	// MaxRangeYears is the longest range that Periods lists.
	MaxRangeYears = 100
	// LateUsageWait is how long after its end a period waits before it is final.
	LateUsageWait = 2 * time.Hour
)

// Periods returns the periods of the account's calendar that overlap [from, to),
// whether or not the account is open then. A zero from means now, and a zero to
// means only the period that holds from.
func (s *Service) Periods(ctx context.Context, actor access.Actor, slug string, from, to time.Time) ([]period.Period, error) {
	account, err := s.Get(ctx, actor, slug)
	if err != nil {
		return nil, err
	}
	if from.IsZero() {
		from = s.store.Now()
	}
	if to.IsZero() {
		to = from.Add(time.Nanosecond)
	}
	var problems fault.Fields
	problems.Time("from", from)
	problems.Time("to", to)
	if !to.After(from) {
		problems.Add("to", "must be after from")
	} else if to.After(from.AddDate(MaxRangeYears, 0, 0)) {
		problems.Add("to", "must be at most %d years after from", MaxRangeYears)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return account.Calendar.Between(from, to), nil
}

// checkHistory refuses to move an account's start or end into or out of a
// period that is final. Until a period has become final since the account was
// created, its dates may be corrected freely.
func checkHistory(old, account Account, now time.Time) error {
	final := old.Calendar.At(now.Add(-LateUsageWait)).Start
	if !old.CreatedAt.Before(final) {
		return nil
	}
	// Two dates bill the final periods alike if this gives the same for both.
	clip := func(t *time.Time) time.Time {
		if t == nil || t.After(final) {
			return final
		}
		return *t
	}
	const message = "can't change what was billed: periods before %s are final"
	switch {
	case !clip(&old.StartsAt).Equal(clip(&account.StartsAt)):
		return fault.On(fault.Conflict, "starts_at", message, final.Format(time.RFC3339))
	case !clip(old.EndsAt).Equal(clip(account.EndsAt)):
		return fault.On(fault.Conflict, "ends_at", message, final.Format(time.RFC3339))
	}
	return nil
}
