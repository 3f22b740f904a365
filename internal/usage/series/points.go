package series

import (
	"context"
	"sort"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// Point is one day or one hour.
type Point struct {
	// Start is in the account's time zone.
	Start time.Time `json:"start"`
	Figures
}

// Days returns every day that overlaps the range, in the account's time zone
// and in order: idle and future days too. For a period, its first and last day
// hold only that period's usage, so the days sum to its totals.
func (s *Service) Days(ctx context.Context, actor access.Actor, account *accounts.Account, r Range) ([]Point, error) {
	sp, err := s.readable(actor, account, r, MaxDays)
	if err != nil {
		return nil, err
	}
	first, last := sp.days()
	rows, err := s.rows(ctx, sp, store.SeriesListParams{AccountID: account.ID, Grain: daily.id, FirstBucket: first, LastBucket: last})
	if err != nil {
		return nil, err
	}
	var points []Point
	for day := first; day <= last; day += daySeconds {
		points = append(points, Point{Start: dayStart(day, sp.zone)})
	}
	for _, row := range rows {
		points[(min(max(row.Bucket, first), last)-first)/daySeconds].Add(figuresOfRow(row))
	}
	return points, nil
}

// Hours is like Days, by the hours of the account's clocks. Hours are kept for
// 45 days, and read as idle after that.
func (s *Service) Hours(ctx context.Context, actor access.Actor, account *accounts.Account, r Range) ([]Point, error) {
	sp, err := s.readable(actor, account, r, MaxDaysOfHours)
	if err != nil {
		return nil, err
	}
	hourStarts := func(quarter int64) bool { return time.Unix(quarter, 0).In(sp.zone).Minute() < quarterSeconds/60 }
	first := quarterOf(sp.from.Unix())
	for !hourStarts(first) {
		first -= quarterSeconds
	}
	var points []Point
	end := first
	for ; end <= sp.last().Unix() || !hourStarts(end); end += quarterSeconds {
		if hourStarts(end) {
			points = append(points, Point{Start: time.Unix(end, 0).In(sp.zone)})
		}
	}
	rows, err := s.rows(ctx, sp, store.SeriesListParams{AccountID: account.ID, Grain: quarterly.id, FirstBucket: first, LastBucket: end - 1})
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		next := sort.Search(len(points), func(i int) bool { return points[i].Start.Unix() > row.Bucket })
		points[max(next-1, 0)].Add(figuresOfRow(row))
	}
	return points, nil
}

func (s *Service) readable(actor access.Actor, account *accounts.Account, r Range, mostDays int) (span, error) {
	if err := actor.RequireOn(access.Read, account.ID); err != nil {
		return span{}, err
	}
	return r.resolve(account, s.store.Now(), mostDays)
}
