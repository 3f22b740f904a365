package views

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/insight"
)

// lowShare is how much of an allowance is used before its meter warns.
const lowShare = 0.8

// states returns how an account stands, the most pressing first. It is never
// empty. What it says of limits is what Today does, in the same words.
func states(s billing.Standing, concerns []insight.Concern, now time.Time) []state {
	zone := s.Account.Calendar.Zone(now)
	switch {
	case s.Account.ClosedAt(now):
		return []state{{plain, "Closed", "This account closed on " + When(*s.Account.EndsAt, zone) + ". Its calls are refused."}}
	case now.Before(s.Account.StartsAt):
		return []state{{plain, "Not started", "This account starts on " + When(s.Account.StartsAt, zone) + ". Until then its calls are refused."}}
	case s.Account.Suspended:
		return []state{{bad, "Suspended", "Every call is refused until the account is resumed."}}
	}
	all := limitStates(s, concerns, now, zone)
	if len(s.Grants) > 0 {
		all = append(all, state{granted, "On a grant", ""})
	}
	if s.Account.Observe {
		all = append(all, state{info, "Observing", "Calls over a limit pass, spend nothing and are recorded."})
	}
	if len(all) == 0 {
		return []state{{plain, "Within limits", ""}}
	}
	return all
}

func limitStates(s billing.Standing, concerns []insight.Concern, now time.Time, zone *time.Location) (all []state) {
	add := func(kind insight.Kind, detail string) {
		all = append(all, state{concernKinds[kind].tone, concernKinds[kind].label, detail})
	}
	a := s.Allowance
	// Today leaves out an account that has no units and has never called.
	if a != nil && a.Exhausted() {
		add(insight.OutOfUnits, "Calls that cost anything are refused until "+When(s.PeriodEnd, zone)+", unless more units are granted.")
	}
	for _, c := range concerns {
		switch {
		case c.Kind == insight.InOverage:
			add(c.Kind, "The allowance is spent. Calls still pass, and are billed as overage.")
		case c.Kind == insight.RunningOut && a != nil:
			add(c.Kind, Number(a.Left)+" of "+count(a.Total, "unit")+" left, with "+remaining(s.PeriodEnd.Sub(now))+" to go.")
		case c.Kind == insight.RunningOut:
			add(c.Kind, "")
		case c.Kind == insight.Throttled:
			add(c.Kind, "The “"+c.Refusal.Limit+"” limit refused "+count(c.Refusal.Refused, "call")+" in about the last hour.")
		}
	}
	return all
}

// spent is how much of an allowance a meter fills. Overage counts only while
// nothing is left, since a later grant opens room again and cancels none of it.
func spent(s billing.Standing) int64 {
	if a := s.Allowance; a.Left > 0 {
		return a.Total - a.Left
	}
	return s.Units
}

// meterTone colours the use of an allowance.
func meterTone(a *billing.Allowance) tone {
	switch {
	case a.Exhausted():
		return bad
	case a.Left == 0 || share(a.Total-a.Left, a.Total) >= lowShare:
		return warn
	default:
		return info
	}
}

// refusal is one reason's count in the period and in about the last hour.
type refusal struct {
	reason         client.Reason
	period, recent int64
}

var reasonWords = map[client.Reason]string{
	client.KeyRevoked:       "Revoked key",
	client.KeyExpired:       "Expired key",
	client.AccountSuspended: "Account suspended",
	client.AccountClosed:    "Account closed",
	client.EndpointBlocked:  "Endpoint not in the plan",
	client.CostExceedsLimit: "Costs more than a limit admits",
	client.RateLimited:      "Over a rate limit",
	client.QuotaExceeded:    "Quota spent",
	client.KeyCapExceeded:   "Key's cap spent",
}

// refusals returns the period's refusals, the most frequent first.
func refusals(s billing.Standing) []refusal {
	var all []refusal
	for reason, n := range s.RefusedByReason {
		r := refusal{reason: reason, period: n}
		for _, recent := range s.RecentRefusals {
			if recent.Reason == reason {
				r.recent += recent.Refused
			}
		}
		all = append(all, r)
	}
	slices.SortFunc(all, func(a, b refusal) int {
		return cmp.Or(cmp.Compare(b.period, a.period), cmp.Compare(a.reason, b.reason))
	})
	return all
}
