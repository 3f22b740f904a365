package forecast

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// Input is all that a forecast depends on.
type Input struct {
	// Now and End bound what is left of the period.
	Now, End time.Time
	Zone     *time.Location
	// Past is whole days, oldest first, up to yesterday.
	Past []series.Day
	// Used is the period's usage so far.
	Used usage.Classes
	// Terms starts with those in force now, and goes on in order of time.
	Terms []Terms
	// Extras are oldest first.
	Extras []Extra
}

// Terms is a plan's quota from some time on. usage.Unlimited stands for no limit.
type Terms struct {
	From time.Time
	// Quota is for the whole period, and Ceiling the most overage after it.
	Quota, Ceiling int64
}

// TermsOf returns what a plan's quota allows in a period.
func TermsOf(quota *plans.Quota, p period.Period, from time.Time) Terms {
	if quota == nil {
		return Terms{From: from, Quota: usage.Unlimited}
	}
	terms := Terms{From: from, Quota: p.Prorate(quota.Units)}
	if quota.Overage == plans.Bill {
		terms.Ceiling = *cmp.Or(quota.OverageCeiling, new(int64(usage.Unlimited)))
	}
	return terms
}

// Extra is the units that a live or coming grant has left.
type Extra struct {
	// Until is zero for a grant with no end.
	From, Until time.Time
	Units       int64
}

// Basis says how much history a forecast rests on.
type Basis string

// The bases.
const (
	// TooLittle is fewer than LeastDays. There is then no forecast.
	TooLittle Basis = "too_little"
	// Rough is fewer than WeekdayDays, with every day taken to be alike.
	Rough    Basis = "rough"
	Weekdays Basis = "weekdays"
)

// Forecast is the rest of a period.
type Forecast struct {
	Basis Basis `json:"basis" enum:"too_little,rough,weekdays" doc:"With too_little there are no points and no dates."`
	Days  int   `json:"history_days" doc:"The whole days of history that it rests on."`
	// Points start now and end with the period. There is one for each midnight,
	// and for each start or end of a grant or a plan.
	Points    []Point    `json:"points" nullable:"false"`
	RunsOutAt *time.Time `json:"runs_out_at" doc:"When the quota and grants are first spent. Null if they last."`
	RefusedAt *time.Time `json:"refused_at" doc:"When calls are first refused for it. Null if never."`
	Overage   int64      `json:"overage" doc:"The period's overage units by its end."`
	// Refused is the units that will be wanted, and refused, from now on.
	Refused int64 `json:"-"`
}

// Point is the period's running total at some time, if no call is refused.
type Point struct {
	At      time.Time `json:"at"`
	Units   int64     `json:"units"`
	Low     int64     `json:"low" doc:"About four times in five, the total is between low and high."`
	High    int64     `json:"high"`
	Overage int64     `json:"overage" doc:"The part of the total that is billed as overage."`
	// Allowance holds until the next point.
	Allowance *int64 `json:"allowance" doc:"The quota, what grants have given in the period, and what live ones have left. Null if unlimited."`
}

// Steady returns the shortest history from which Make expects so many units each day.
func Steady(unitsPerDay int64) []series.Day {
	return slices.Repeat([]series.Day{{Units: unitsPerDay}}, LeastDays+1)
}

// Last returns the point at the period's end. There is none with TooLittle.
func (f *Forecast) Last() Point { return f.Points[len(f.Points)-1] }

// Make forecasts demand, and spends it as enforcement would.
func Make(in Input) Forecast {
	m := fit(in.Past)
	f := Forecast{Basis: Weekdays, Days: m.days, Points: []Point{}, Overage: in.Used.Overage}
	if m.days < LeastDays {
		f.Basis = TooLittle
		return f
	} else if m.days < WeekdayDays {
		f.Basis = Rough
	}
	p := newPurse(&in)
	var wanted, refused float64
	for at := in.Now; ; {
		used, margin := float64(in.Used.Units()), m.margin(at.Sub(in.Now).Hours()/24)
		f.Points = append(f.Points, Point{
			At: at.UTC(), Units: whole(used + wanted), Low: whole(used + max(0, wanted-margin)), High: whole(used + wanted + margin),
			Overage: whole(p.overage), Allowance: p.allowance(at),
		})
		if !at.Before(in.End) {
			break
		}
		next := in.nextChange(at)
		units := m.expected(at.In(in.Zone).Weekday(), at.Sub(in.Now).Hours()/24) * next.Sub(at).Hours() / 24
		covered, billed := p.spend(at, units)
		reached := func(part float64) *time.Time {
			return new(at.Add(time.Duration(part / units * float64(next.Sub(at)))).UTC().Truncate(time.Second))
		}
		if f.RunsOutAt == nil && units-covered > slack {
			f.RunsOutAt = reached(covered)
		}
		if f.RefusedAt == nil && units-covered-billed > slack {
			f.RefusedAt = reached(covered + billed)
		}
		wanted, refused, at = wanted+units, refused+units-covered-billed, next
	}
	f.Overage, f.Refused = whole(p.overage), whole(refused)
	return f
}

// slack keeps rounding from passing for a shortfall.
const slack = 0.01

func whole(units float64) int64 { return int64(math.Round(min(units, usage.Unlimited))) }

// nextChange returns the first time after at when demand or allowance changes.
func (in *Input) nextChange(at time.Time) time.Time {
	times := []time.Time{in.End, series.NextDay(at, in.Zone)}
	for _, terms := range in.Terms {
		times = append(times, terms.From)
	}
	for _, extra := range in.Extras {
		times = append(times, extra.From, extra.Until)
	}
	return slices.MinFunc(slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(at) }), time.Time.Compare)
}
