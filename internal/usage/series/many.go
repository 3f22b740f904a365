package series

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// These read many accounts at once, for reports. They check no permission.

// wholeAccounts is how many accounts have their breakdowns in memory at a time.
const wholeAccounts = 25

// Month is what an account did in a calendar month of its own time zone.
type Month struct {
	AccountID int64
	// Month is such as "2027-03".
	Month string
	Figures
}

// Months returns the months in which the accounts were active, in no order. The
// first and the last month are named by their starts in UTC.
func (s *Service) Months(ctx context.Context, accountIDs []int64, first, last time.Time) ([]Month, error) {
	params := store.SeriesSumMonthsParams{Accounts: accountIDs, Grain: daily.id, FirstBucket: first.Unix(), EndBucket: last.AddDate(0, 1, 0).Unix()}
	for month := first; !month.After(last); month = month.AddDate(0, 1, 0) {
		params.MonthStarts = append(params.MonthStarts, month.Unix())
	}
	rows, err := s.queries(ctx).SeriesSumMonths(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("sum usage by month: %w", err)
	}
	months := make([]Month, len(rows))
	for i, r := range rows {
		months[i] = Month{AccountID: r.AccountID, Month: r.Month}
		months[i].Add(Figures{
			Requests: r.Requests, Refused: r.Refused, Observed: r.Observed, Shadowed: r.Shadowed,
			Classes: usage.Classes{Included: r.Included, Granted: r.Granted, Overage: r.Overage, Unbilled: r.Unbilled},
		})
	}
	return months, nil
}

// Habit is how an account calls.
type Habit struct {
	// BusiestDay is in units, without recorded usage, which met no rate limit.
	BusiestDay int64
	// Called holds the ids of the endpoints that had allowed calls.
	Called map[int64]bool
}

// Habits returns, by account, its habit in those of its periods that are given.
func (s *Service) Habits(ctx context.Context, periods map[usage.AccountPeriod]bool) (map[int64]Habit, error) {
	var (
		ids   []int64
		first = int64(math.MaxInt64)
	)
	for p := range periods {
		ids, first = append(ids, p.Account), min(first, p.Period-2*daySeconds)
	}
	slices.Sort(ids)
	habits := map[int64]Habit{}
	err := s.eachDay(ctx, slices.Compact(ids), first, func(day *storedDay) {
		if !periods[day.AccountPeriod] || day.Requests == 0 {
			return
		}
		habit, units := habits[day.Account], day.Units
		if habit.Called == nil {
			habit.Called = map[int64]bool{}
		}
		for _, part := range day.sum.shares {
			if part.dimension == byEndpoint && part.Requests > 0 {
				habit.Called[part.id] = true
			} else if part.dimension == byKey && part.id == 0 && part.Requests == 0 {
				units -= part.Units
			}
		}
		habit.BusiestDay = max(habit.BusiestDay, units)
		habits[day.Account] = habit
	})
	return habits, err
}

// storedDay is a row of the daily grain, with as much of its breakdown as can be read.
type storedDay struct {
	usage.AccountPeriod
	Figures
	bucket int64
	sum    tally
}

// eachDay calls each for the accounts' days from firstBucket on. The day is reused.
func (s *Service) eachDay(ctx context.Context, accountIDs []int64, firstBucket int64, each func(*storedDay)) error {
	var day storedDay
	for ids := range slices.Chunk(accountIDs, wholeAccounts) {
		rows, err := s.queries(ctx).SeriesListWhole(ctx, store.SeriesListWholeParams{
			Accounts: ids, Grain: daily.id, FirstBucket: firstBucket, LastBucket: math.MaxInt64,
		})
		if err != nil {
			return fmt.Errorf("read usage by day: %w", err)
		}
		for _, r := range rows {
			day.AccountPeriod, day.bucket, day.Figures = usage.AccountPeriod{Account: r.AccountID, Period: r.Period}, r.Bucket, Figures{}
			day.Add(Figures{
				Requests: r.Requests, Refused: r.Refused, Observed: r.Observed, Shadowed: r.Shadowed,
				Classes: usage.Classes{Included: r.Included, Granted: r.Granted, Overage: r.Overage, Unbilled: r.Unbilled},
			})
			day.sum.reset()
			// A corrupt breakdown does not add up to its day, which Verify names.
			_ = day.sum.add(r.Breakdown)
			each(&day)
		}
	}
	return nil
}
