package views

import (
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/insight"
	"github.com/headroom/headroom/internal/insight/forecast"
)

var concernKinds = map[insight.Kind]state{
	insight.OutOfUnits:     {bad, "Out of units", "Calls that cost anything are being refused."},
	insight.Throttled:      {bad, "Throttled now", "A rate limit has refused calls in the last 15 minutes."},
	insight.RunningOut:     {warn, "Will run out", "Forecast to spend the allowance before the period ends."},
	insight.RequestWaiting: {info, "Waiting for approval", "These grants give nothing until they are approved."},
	insight.GrantEnding:    {granted, "Grant about to end", "Within three days, and no other takes over."},
	insight.UsageStopped:   {warn, "Usage stopped", "No calls on a day that always has some."},
	insight.UsageJumped:    {info, "Usage jumped", "At least twice what is usual for the weekday."},
	insight.InOverage:      {plain, "In overage", "Calls pass, and are billed beyond the allowance."},
}

// concernWords says what is the matter, and gives the figures behind it.
func concernWords(c insight.Concern, now time.Time) (matter, figures string) {
	o := c.Outlook
	zone := o.Account.Calendar.Zone(now)
	switch c.Kind {
	case insight.OutOfUnits:
		return "Refused until " + When(*c.At, zone), count(o.RefusedByReason[client.QuotaExceeded], "call") + " refused so far"
	case insight.Throttled:
		return count(c.Refusal.Refused, "call") + " refused by “" + c.Refusal.Limit + "”", "In about the last hour; the latest was " + ago(*c.At, now)
	case insight.RunningOut:
		return runningOutWords(c, zone)
	case insight.RequestWaiting:
		asked := "Asked "
		if c.Request.Cause == grants.PartnerAsked {
			asked = "The partner asked "
		}
		return asked + ago(*c.At, now) + ": “" + c.Request.Reason + "”", sentence(requestWords(*c.Request))
	case insight.GrantEnding:
		shared := *c.Grant
		shared.KeyID = nil
		return "Ends in " + remaining(c.At.Sub(now)) + ", on " + When(*c.At, zone), sentence(gives(shared, nil))
	case insight.UsageStopped:
		return "No calls since " + onDay(now.In(zone).AddDate(0, 0, -c.Shift.DaysAgo-1), zone), "It would usually have used " + about(c.Shift.Usual) + " units by now"
	case insight.UsageJumped:
		return count(c.Shift.Units, "unit") + [...]string{" so far today", " yesterday"}[c.Shift.DaysAgo], "Usually " + about(c.Shift.Usual) + " on that weekday"
	default:
		figures = remaining(o.PeriodEnd.Sub(now)) + " to go"
		if o.Forecast.Basis != forecast.TooLittle {
			figures += ", heading for " + about(o.Forecast.Overage) + " units over"
		}
		return count(o.Overage, "unit") + " over, for " + amount(o.OverageAmount, o.Currency), figures
	}
}

func runningOutWords(c insight.Concern, zone *time.Location) (matter, figures string) {
	o := c.Outlook
	matter = "Overage from around "
	if c.Refusing {
		matter = "Refused from around "
	}
	figures = "The period ends on " + day(o.PeriodEnd, zone)
	if a := o.Allowance; a != nil {
		figures = Number(a.Left) + " of " + count(a.Total, "unit") + " left; resets " + day(o.PeriodEnd, zone)
	}
	if o.Forecast.Basis == forecast.Rough {
		figures += " · rough, from " + count(int64(o.Forecast.Days), "day")
	}
	return matter + onDay(*c.At, zone), figures
}

// nextAction is what the reader can do about a concern.
func nextAction(c insight.Concern, actor access.Actor) link {
	path := AccountPath(c.Account)
	switch {
	case c.Kind == insight.RequestWaiting && needsReview(c.Request, actor):
		return link{"Review", requestPath(*c.Request)}
	case c.Kind == insight.RequestWaiting:
		return link{"See request", requestPath(*c.Request)}
	case c.Kind == insight.InOverage:
		return link{"Compare plans", path + "/what-if"}
	case c.Kind == insight.UsageJumped || !actor.Can(access.ManageAccounts):
		return link{"See usage", path + "/usage"}
	case c.Kind == insight.UsageStopped:
		return link{"Find a contact", path + "/members"}
	case c.Kind == insight.Throttled:
		return link{"Grant a burst", path + "/grants"}
	case c.Kind == insight.GrantEnding && c.Grant.Tier != nil:
		return link{"Grant again", path + "/grants?tier=" + *c.Grant.Tier}
	case c.Kind == insight.GrantEnding:
		return link{"Grant again", path + "/grants"}
	default:
		return link{"Grant units", path + "/grants"}
	}
}
