package impact

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/insight/forecast"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

func (a *assessment) quotaChecks() []check {
	before, after := forecast.TermsOf(a.before.Quota, period.Period{}, a.now), forecast.TermsOf(a.after.Quota, period.Period{}, a.now)
	// A ceiling that falls as the quota rises still hurts whoever has used overage.
	if a.after.Quota == nil || after.Quota >= before.Quota && after.Ceiling >= before.Ceiling {
		return nil
	}
	cut := a.before.Quota != nil && after.Quota < before.Quota
	return []check{func(ctx context.Context, ids []int64) error {
		outlooks, err := a.insight.Outlooks(ctx, ids, a.now)
		for i := range outlooks {
			a.judgeQuota(&outlooks[i], cut)
		}
		return err
	}}
}

// prospect is an account's period under one quota.
type prospect struct {
	forecast.Forecast
	// free is what can still be spent before overage, and hard before refusals.
	free, hard int64
}

func (a *assessment) prospect(o *insight.Outlook, quota *plans.Quota) prospect {
	p := prospect{Forecast: o.ForecastUnder(a.before.ID, quota, a.now), free: usage.Unlimited, hard: usage.Unlimited}
	if allowance := o.AllowanceUnder(quota); allowance != nil {
		if p.free = allowance.Left; allowance.OverageLeft != nil {
			p.hard = allowance.Left + *allowance.OverageLeft
		}
	}
	return p
}

// judgeQuota takes a cut to hurt an account that has spent its quota. That has
// no room to lose now, but loses it in its next period.
func (a *assessment) judgeQuota(o *insight.Outlook, cut bool) {
	id, before, after := o.Account.ID, a.prospect(o, a.before.Quota), a.prospect(o, a.after.Quota)
	date := func(t *time.Time) string { return t.In(o.Account.Calendar.Zone(a.now)).Format("2 Jan") }
	const sofar = "Has used %s units this period"
	switch used, overage := humanize.Comma(o.Units), after.Overage-o.Overage; {
	case (cut || after.hard < before.hard) && after.hard == 0:
		a.add(OverQuota, id, o.Units, sofar+", and would have none left.", used)
	case after.Refused > before.Refused && after.RefusedAt != nil:
		a.add(WillRunOut, id, after.Refused, sofar+". At its pace, the %s left would run out on %s.", used, humanize.Comma(after.hard), date(after.RefusedAt))
	case after.free < before.free && after.free == 0:
		a.add(MoreOverage, id, overage, sofar+", so every further unit would be overage.", used)
	case after.free < before.free && after.Overage > before.Overage && after.RunsOutAt != nil:
		a.add(MoreOverage, id, overage, sofar+". At its pace, overage would start on %s.", used, date(after.RunsOutAt))
	case cut && after.free == 0:
		a.add(MoreOverage, id, overage, sofar+" and is past its quota already. Overage would start sooner in later periods.", used)
	}
}
