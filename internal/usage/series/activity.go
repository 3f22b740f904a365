package series

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// activity holds the last minutes in which each account of a batch was refused.
type activity map[int64]struct{ refused, throttled int64 }

func (all activity) addLine(line *usage.Line) {
	last := all[line.Account]
	if line.Outcome == usage.Refused {
		last.refused = max(last.refused, line.Minute)
		if line.Reason == client.RateLimited {
			last.throttled = max(last.throttled, line.Minute)
		}
	}
	all[line.Account] = last
}

func (all activity) write(ctx context.Context, queries *store.Queries) error {
	var rows store.ActivityAddParams
	for id, last := range all {
		rows.Accounts = append(rows.Accounts, id)
		rows.Refused, rows.Throttled = append(rows.Refused, last.refused), append(rows.Throttled, last.throttled)
	}
	return queries.ActivityAdd(ctx, rows)
}

// LastThrottled returns the start of the last minute in which a rate limit
// refused each account, if one ever did. It checks no permission.
func LastThrottled(ctx context.Context, db change.DB, accountIDs []int64) (map[int64]time.Time, error) {
	rows, err := store.New(db).ActivityListThrottled(ctx, accountIDs)
	if err != nil {
		return nil, fmt.Errorf("read when accounts were throttled: %w", err)
	}
	last := make(map[int64]time.Time, len(rows))
	for _, row := range rows {
		last[row.AccountID] = time.Unix(row.ThrottledMinute*60, 0).UTC()
	}
	return last, nil
}

// Day is the totals of one date on an account's clocks.
type Day struct {
	Weekday                  time.Weekday
	Units, Requests, Refused int64
}

// History returns, for each account in the same order, the given number of days
// before today and then today. It is one query, and checks no permission.
func History(ctx context.Context, db change.DB, list []accounts.Account, now time.Time, days int64) ([][]Day, error) {
	ids, firsts, place := make([]int64, len(list)), make([]int64, len(list)), make(map[int64]int, len(list))
	history := make([][]Day, len(list))
	for i := range list {
		ids[i], place[list[i].ID] = list[i].ID, i
		firsts[i] = dayOf(now, list[i].Calendar.Zone(now)) - days*daySeconds
		history[i] = make([]Day, days+1)
		for d := range history[i] {
			history[i][d].Weekday = time.Unix(firsts[i]+int64(d)*daySeconds, 0).UTC().Weekday()
		}
	}
	// A day on either side covers every zone's offset.
	today := dayOf(now, time.UTC)
	rows, err := store.New(db).SeriesListDays(ctx, store.SeriesListDaysParams{
		Accounts: ids, Grain: daily.id, FirstBucket: today - (days+1)*daySeconds, LastBucket: today + daySeconds,
	})
	if err != nil {
		return nil, fmt.Errorf("read usage history: %w", err)
	}
	for _, row := range rows {
		i := place[row.AccountID]
		if d := (row.Bucket - firsts[i]) / daySeconds; d >= 0 && d <= days {
			day := &history[i][d]
			day.Units, day.Requests, day.Refused = day.Units+row.Units, day.Requests+row.Requests, day.Refused+row.Refused
		}
	}
	return history, nil
}

// NextDay returns the first instant of the date after t's, in zone.
func NextDay(t time.Time, zone *time.Location) time.Time {
	return dayStart(dayOf(t, zone)+daySeconds, zone)
}
