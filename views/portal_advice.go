package views

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/portal"
	"github.com/headroom/headroom/internal/usage/series"
)

// steadyRate says how fast a limit may be spent for good, rounded down.
func steadyRate(l plans.Limit) string {
	for _, seconds := range []int64{1, 60, 3600} {
		if seconds <= l.WindowSeconds && l.Limit*seconds >= l.WindowSeconds {
			if tenths := 10 * l.Limit * seconds / l.WindowSeconds; tenths%10 != 0 {
				return humanize.Commaf(float64(tenths)/10) + " units " + per(seconds)
			}
			return count(l.Limit*seconds/l.WindowSeconds, "unit") + " " + per(seconds)
		}
	}
	return rate(l)
}

// slowest returns the limit with the lowest sustained rate, of a list that is not empty.
func slowest(limits []plans.Limit) plans.Limit {
	return slices.MaxFunc(limits, func(a, b plans.Limit) int { return cmp.Compare(secondsPerUnit(a), secondsPerUnit(b)) })
}

// narrowest returns the limit that admits the least at once, of a list that is not empty.
func narrowest(limits []plans.Limit) plans.Limit {
	return slices.MinFunc(limits, func(a, b plans.Limit) int { return cmp.Compare(a.AtOnce(), b.AtOnce()) })
}

func secondsPerUnit(l plans.Limit) float64 { return float64(l.WindowSeconds) / float64(l.Limit) }

// gap writes the seconds to leave between calls of some cost, rounded up to a millisecond.
func gap(l plans.Limit, cost int64) string {
	milliseconds := math.Ceil(float64(max(cost, 1)) * float64(l.WindowSeconds*1000) / float64(l.Limit))
	return strconv.FormatFloat(milliseconds/1000, 'f', -1, 64)
}

func scopedRate(l plans.Limit) string {
	if l.Scope == plans.ScopeKey {
		return rate(l) + " for each key"
	}
	return rate(l)
}

// paceAdvice names the slowest limit too, since pacing to a faster one only leads to its refusals.
func paceAdvice(refusing, slowest plans.Limit) string {
	steady := "that"
	if steadyRate(refusing) != rate(refusing) {
		steady = steadyRate(refusing)
	}
	words := "These calls came faster than " + scopedRate(refusing) + ". Pace them to " + steady + " and wait for Retry-After, " +
		"ask for a burst to cover a peak, or ask your account manager for a larger plan."
	if secondsPerUnit(slowest) > secondsPerUnit(refusing) {
		words += " Over a longer run, “" + slowest.Name + "” holds you to " + steadyRate(slowest) + "."
	}
	return words
}

// quotaAtPace says how soon the pace of a limit spends a quota, if that can be within a month.
func quotaAtPace(l plans.Limit, quota *plans.Quota) string {
	const month = 31 * 24 * time.Hour
	if quota == nil || quota.Units == 0 {
		return ""
	}
	seconds := float64(quota.Units) * secondsPerUnit(l)
	if seconds >= month.Seconds() {
		return ""
	}
	return "At that pace a month's quota lasts about " + remaining(time.Duration(seconds)*time.Second) + "."
}

// remedy says why calls were refused and what would help, by the plan as it is now.
func remedy(p Portal, plan plans.Plan, r series.Refusal, now time.Time) (string, link) {
	burst, keys, limits := link{"Ask for a burst", p.Path("/bursts")}, link{"See your keys", p.Path("/keys")}, link{"See costs", p.Path("/limits#costs")}
	switch r.Reason {
	case client.RateLimited:
		i := slices.IndexFunc(plan.Limits, func(l plans.Limit) bool { return l.Name == r.Limit })
		if i < 0 {
			return "These calls came faster than a limit that your plan no longer has.", link{"See your limits", p.Path("/limits")}
		}
		return paceAdvice(plan.Limits[i], slowest(plan.Limits)), burst
	case client.QuotaExceeded:
		return "The period's units were spent. The quota next resets on " + When(p.Account.Calendar.At(now).End, p.Zone) +
			". To go on before then, ask for extra units, or ask your account manager for a larger plan.", link{"Ask for units", burst.Href}
	case client.KeyCapExceeded:
		return "A key had spent its own cap for the period. An owner can raise the cap, unless your account manager set it.", keys
	case client.KeyRevoked:
		return "Something still calls with a key that was revoked. Give it an active key.", keys
	case client.KeyExpired:
		return "Something still calls with a key that has expired, or with a secret that was rotated out. Give it the current secret.", keys
	case client.EndpointBlocked:
		return "These calls went to an endpoint that your plan does not include. Ask your account manager for a plan that does.", limits
	case client.CostExceedsLimit:
		return "One such call costs more than a rate limit admits at once, so waiting never helps. Ask for a burst, or ask your account manager for a larger plan.", burst
	case client.AccountSuspended:
		return "The account was suspended. Your account manager can resume it.", link{}
	case client.AccountClosed:
		return "The account had not started yet, or had closed. Your account manager can change its dates.", link{}
	default:
		return "The service could not decide these calls. Nothing on your side caused it: try again after Retry-After.", link{}
	}
}

// costAdvice says what an endpoint's cost means under the plan's limits.
func costAdvice(c portal.Cost, limits []plans.Limit) string {
	words := "A call costs " + count(c.Cost, "unit")
	switch {
	case c.Blocked:
		return "It is not in your plan."
	case len(limits) == 0:
		return words + "."
	}
	l := narrowest(limits)
	if !l.Admits(c.Cost) {
		return words + ", more than “" + l.Name + "” admits at once."
	}
	return words + ", so “" + l.Name + "” admits " + Number(l.AtOnce()/max(c.Cost, 1)) + " at once. One every " + gap(slowest(limits), c.Cost) + " s keeps within every rate limit."
}
