package series

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// Point is one hour, day or period.
type Point struct {
	// Start is in the account's time zone.
	Start time.Time `json:"start"`
	Figures
}

// Days returns every day that overlaps the range, in the account's time zone
// and in order: idle and future days too. For a period, its first and last day
// hold only that period's usage, so the days sum to its totals.
func (s *Service) Days(ctx context.Context, actor access.Actor, account *accounts.Account, r Range) ([]Point, error) {
	t, err := s.Timeline(ctx, actor, account, Query{Range: r, Step: Daily})
	return t.Points, err
}

// Hours is like Days, by the hours of the account's clocks. Hours are kept for
// 45 days, and read as idle after that.
func (s *Service) Hours(ctx context.Context, actor access.Actor, account *accounts.Account, r Range) ([]Point, error) {
	t, err := s.Timeline(ctx, actor, account, Query{Range: r, Step: Hourly})
	return t.Points, err
}

// grid is the empty points of a span, the rows that fill them, and which point
// each row belongs to: -1 for none.
type grid struct {
	points []Point
	params store.SeriesListParams
	place  func(*store.SeriesListRow) int
}

func (sp span) dayGrid() grid {
	first, last := sp.days()
	g := grid{
		params: store.SeriesListParams{Grain: daily.id, FirstBucket: first, LastBucket: last},
		place: func(row *store.SeriesListRow) int {
			return int((min(max(row.Bucket, first), last) - first) / daySeconds)
		},
	}
	for day := first; day <= last; day += daySeconds {
		g.points = append(g.points, Point{Start: dayStart(day, sp.zone)})
	}
	return g
}

// periodGrid has every period that overlaps the span, whole.
func (sp span) periodGrid(calendar period.Calendar) grid {
	// The margin covers a change of zone, and a settlement after the period's end.
	const margin = 2 * daySeconds
	periods := calendar.Between(sp.from, sp.to)
	g := grid{
		params: store.SeriesListParams{
			Grain: daily.id, FirstBucket: periods[0].Start.Unix() - margin, LastBucket: periods[len(periods)-1].End.Unix() + margin,
		},
		place: func(row *store.SeriesListRow) int {
			return slices.IndexFunc(periods, func(p period.Period) bool { return p.Start.Unix() == row.Period })
		},
	}
	for _, p := range periods {
		g.points = append(g.points, Point{Start: p.Start.In(calendar.Zone(p.Start))})
	}
	return g
}

func (sp span) hourGrid() grid {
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
	return grid{
		points: points,
		params: store.SeriesListParams{Grain: quarterly.id, FirstBucket: first, LastBucket: end - 1},
		place: func(row *store.SeriesListRow) int {
			return max(sort.Search(len(points), func(i int) bool { return points[i].Start.Unix() > row.Bucket })-1, 0)
		},
	}
}

func (s *Service) readable(actor access.Actor, account *accounts.Account, r Range, mostDays int) (span, error) {
	if err := actor.RequireOn(access.Read, account.ID); err != nil {
		return span{}, err
	}
	return r.resolve(account, s.store.Now(), mostDays)
}
