package insight

import (
	"context"
	"math"
	"time"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight/forecast"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage/series"
)

// Outlook is how an account stands, and where it is heading.
type Outlook struct {
	billing.Standing
	Forecast forecast.Forecast

	// history ends with today.
	history []series.Day
}

// Outlook returns one account's.
func (s *Service) Outlook(ctx context.Context, actor access.Actor, account *accounts.Account) (Outlook, error) {
	outlooks, err := s.outlooks(ctx, actor, []accounts.Account{*account}, s.store.Now())
	if err != nil {
		return Outlook{}, err
	}
	return outlooks[0], nil
}

// Outlooks returns those of many accounts, for a job. It checks no permission.
func (s *Service) Outlooks(ctx context.Context, ids []int64, now time.Time) ([]Outlook, error) {
	list, err := accounts.Load(ctx, s.store.DB(ctx), ids)
	if err != nil {
		return nil, err
	}
	return s.outlooks(ctx, access.System(), list, now)
}

// outlooks takes a fixed number of queries.
func (s *Service) outlooks(ctx context.Context, actor access.Actor, list []accounts.Account, now time.Time) ([]Outlook, error) {
	standings, err := s.billing.Standings(ctx, actor, list)
	if err != nil {
		return nil, err
	}
	history, err := series.History(ctx, s.store.DB(ctx), list, now, forecast.HistoryDays)
	if err != nil {
		return nil, err
	}
	outlooks := make([]Outlook, len(list))
	for i := range outlooks {
		o := &outlooks[i]
		o.Standing, o.history = standings[i], history[i]
		o.Forecast = forecast.Make(o.forecastInput(now, func(plan *plans.Plan) *plans.Quota { return plan.Quota }))
	}
	return outlooks, nil
}

// ForecastUnder is the forecast if one plan had another quota. With too little
// history it carries on the period's pace so far, whose first hours count as a day.
func (o *Outlook) ForecastUnder(planID int64, quota *plans.Quota, now time.Time) forecast.Forecast {
	in := o.forecastInput(now, func(plan *plans.Plan) *plans.Quota {
		if plan.ID == planID {
			return quota
		}
		return plan.Quota
	})
	if o.Forecast.Basis == forecast.TooLittle {
		days := max(min(now.Sub(o.PeriodStart), now.Sub(o.Account.StartsAt)).Hours()/24, 1)
		in.Past = forecast.Steady(int64(math.Round(float64(o.Units) / days)))
	}
	return forecast.Make(in)
}

// forecastInput leaves out the grants for one key, as the allowance does.
func (o *Outlook) forecastInput(now time.Time, quotaOf func(*plans.Plan) *plans.Quota) forecast.Input {
	account, p := o.Account, o.Account.Calendar.At(o.PeriodStart)
	in := forecast.Input{Now: now, End: p.End, Zone: account.Calendar.Zone(now), Past: o.history[:len(o.history)-1], Used: o.Classes}
	if account.EndsAt != nil && account.EndsAt.Before(in.End) {
		in.End = *account.EndsAt
	}
	for stint := account.StintAt(now); ; stint = account.StintAt(stint.Until) {
		in.Terms = append(in.Terms, forecast.TermsOf(quotaOf(o.Plans[stint.PlanID]), p, stint.Since))
		if stint.Until.IsZero() || !stint.Until.Before(in.End) {
			break
		}
	}
	add := func(g *grants.Grant, units int64) {
		if g.KeyID == nil && units > 0 {
			in.Extras = append(in.Extras, forecast.Extra{From: g.StartsAt, Until: g.End(), Units: units})
		}
	}
	for i := range o.Grants {
		add(&o.Grants[i].Grant, o.Grants[i].UnitsLeft)
	}
	for i := range o.Coming {
		add(&o.Coming[i], o.Coming[i].ExtraUnits)
	}
	return in
}
