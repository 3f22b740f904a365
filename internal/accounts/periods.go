package accounts

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/period"
)

const (
	// maxRangeYears is the longest range that Periods lists.
	maxRangeYears = 100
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
	} else if to.After(from.AddDate(maxRangeYears, 0, 0)) {
		problems.Add("to", "must be at most %d years after from", maxRangeYears)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return account.Calendar.Between(from, to), nil
}

// PeriodsDue counts the account's billed periods whose wait is over at now.
func (a *Account) PeriodsDue(now time.Time) int {
	from, until := a.FirstBilled(), a.Calendar.At(now.Add(-LateUsageWait)).Start
	if a.EndsAt != nil && a.EndsAt.Before(until) {
		until = *a.EndsAt
	}
	if !from.Before(until) {
		return 0
	}
	return len(a.Calendar.Between(from, until))
}

// FirstBilled returns the time from which the account's periods get statements.
// That is its start, unless the start is over a year before the account was
// added: such a date says how long the partner has been a customer, and other
// books have billed that time.
func (a *Account) FirstBilled() time.Time {
	if a.StartsAt.Before(a.CreatedAt.AddDate(-1, 0, 0)) {
		return a.CreatedAt
	}
	return a.StartsAt
}
