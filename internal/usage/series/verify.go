package series

import (
	"context"
	"fmt"
	"time"

	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// What these two return agrees with the ledger's totals only if all of it is
// read in one snapshot. They check no permission.

// Backlog is the detail that is not in the series.
type Backlog struct {
	// Waiting sums what is yet to be rolled up.
	Waiting map[usage.AccountPeriod]Figures
	// Corrupt holds the ids of the rows that cannot be read.
	Corrupt []int64
}

// Backlog reads all detail that is not in the series.
func (s *Service) Backlog(ctx context.Context) (Backlog, error) {
	const pageRows = 100
	corrupt, err := s.queries(ctx).DetailListCorrupt(ctx)
	b := Backlog{Waiting: map[usage.AccountPeriod]Figures{}, Corrupt: corrupt}
	add := func(line *usage.Line) {
		key := usage.AccountPeriod{Account: line.Account, Period: line.Period}
		sum := b.Waiting[key]
		sum.Add(figuresOf(line))
		b.Waiting[key] = sum
	}
	for after, more := int64(0), true; err == nil && more; {
		var rows []store.DetailListRow
		rows, err = s.queries(ctx).DetailList(ctx, store.DetailListParams{After: after, Most: pageRows})
		for _, row := range rows {
			if after = row.ID; !readDetail(row.Lines, add) {
				b.Corrupt = append(b.Corrupt, row.ID)
			}
		}
		more = len(rows) == pageRows
	}
	if err != nil {
		return Backlog{}, fmt.Errorf("read usage that is not rolled up: %w", err)
	}
	return b, nil
}

// Gap is a day whose breakdown does not add up to it.
type Gap struct {
	usage.AccountPeriod
	// Date is the day's in the account's zone, such as "2027-03-14".
	Date string
	// By is "key" or "endpoint".
	By         string
	Day, Parts Figures
}

// KeptSince returns the time from which every period has all of its days.
func (s *Service) KeptSince() time.Time { return s.store.Now().AddDate(0, -daily.keptMonths, 0) }

// Verify sums the accounts' days by period, and holds each day against its breakdowns.
func (s *Service) Verify(ctx context.Context, accountIDs []int64) (map[usage.AccountPeriod]Figures, []Gap, error) {
	var gaps []Gap
	sums := map[usage.AccountPeriod]Figures{}
	err := s.eachDay(ctx, accountIDs, 0, func(day *storedDay) {
		sum := sums[day.AccountPeriod]
		sum.Add(day.Figures)
		sums[day.AccountPeriod] = sum

		var parts [byRefusal]Figures
		for _, part := range day.sum.shares {
			if part.dimension < byRefusal {
				parts[part.dimension].Add(part.Figures)
			}
		}
		for dimension, by := range [...]string{byKey: "key", byEndpoint: "endpoint"} {
			if parts[dimension] != day.Figures {
				gaps = append(gaps, Gap{
					AccountPeriod: day.AccountPeriod, Date: time.Unix(day.bucket, 0).UTC().Format(time.DateOnly),
					By: by, Day: day.Figures, Parts: parts[dimension],
				})
			}
		}
	})
	return sums, gaps, err
}
