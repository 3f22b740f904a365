package series

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage/series/store"
)

// The longest ranges, in days. Each is above what its grain keeps.
const (
	MaxDays        = 1100
	MaxDaysOfHours = 62
)

// Range is either [From, To), or the billing period that holds At. The zero
// Range is the current period.
type Range struct {
	At       time.Time
	From, To time.Time
}

// span is a Range that has been checked against an account.
type span struct {
	from, to time.Time
	zone     *time.Location
	// period is the period's start in Unix seconds, and nil for a plain range.
	period *int64
}

func (r Range) resolve(account *accounts.Account, now time.Time, mostDays int) (span, error) {
	var problems fault.Fields
	if r.From.IsZero() && r.To.IsZero() {
		at := cmp.Or(r.At, now)
		if problems.Time("at", at); len(problems) > 0 {
			return span{}, problems.Err()
		}
		p := account.Calendar.At(at)
		return span{from: p.Start, to: p.End, zone: account.Calendar.Zone(at), period: new(p.Start.Unix())}, nil
	}
	switch {
	case !r.At.IsZero():
		problems.Add("at", "can't be given together with from and to")
	case r.From.IsZero():
		problems.Add("from", "is required with to")
	case r.To.IsZero():
		problems.Add("to", "is required with from")
	case !r.To.After(r.From):
		problems.Add("to", "must be after from")
	case r.To.After(r.From.AddDate(0, 0, mostDays)):
		problems.Add("to", "must be at most %d days after from", mostDays)
	default:
		problems.Time("from", r.From)
		problems.Time("to", r.To)
	}
	return span{from: r.From, to: r.To, zone: account.Calendar.Zone(r.To.Add(-time.Nanosecond))}, problems.Err()
}

// last returns the span's last instant.
func (sp span) last() time.Time { return sp.to.Add(-time.Nanosecond) }

// days returns the buckets of the span's first and last day.
func (sp span) days() (first, last int64) { return dayOf(sp.from, sp.zone), dayOf(sp.last(), sp.zone) }

// rows reads the buckets from first to last, or all those of the span's period:
// a settlement belongs to its check's period, even if it came after the end.
func (s *Service) rows(ctx context.Context, sp span, params store.SeriesListParams) ([]store.SeriesListRow, error) {
	if params.Period = sp.period; sp.period != nil {
		params.FirstBucket, params.LastBucket = 0, math.MaxInt64
	}
	rows, err := s.queries(ctx).SeriesList(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("read usage series: %w", err)
	}
	return rows, nil
}

func figuresOfRow(row store.SeriesListRow) Figures {
	f := Figures{Requests: row.Requests, Refused: row.Refused, Observed: row.Observed, Shadowed: row.Shadowed}
	f.Included, f.Granted, f.Overage, f.Unbilled = row.Included, row.Granted, row.Overage, row.Unbilled
	return f
}
