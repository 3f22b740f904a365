package demo

import (
	"slices"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

const (
	// History is written by the hour for hourlyFor, and coarser before that.
	hourlyFor  = 3 * day
	coarseStep = 6 * time.Hour
	// stagingShare is how many calls come from the staging key.
	stagingShare = 0.08
)

// replay plays one customer's calls against its quota, grants and caps. Which
// calls met a rate limit is made up, since it plays hours at a time.
type replay struct {
	*world
	*customer
	used map[usage.Counter]int64
	post func(*usage.Entry)

	// at and terms are those of the calls being played.
	at    time.Time
	terms *policy.Terms
}

func (r *replay) run(from, now time.Time) {
	for from.Before(now) {
		step := coarseStep
		if now.Sub(from) <= hourlyFor+coarseStep {
			step = time.Hour
		}
		to := slices.MinFunc([]time.Time{from.Truncate(step).Add(step), r.account.Calendar.At(from).End, now}, time.Time.Compare)
		r.play(from, to.Sub(from))
		from = to
	}
}

// play writes the calls of a stretch of time as of its middle.
func (r *replay) play(from time.Time, length time.Duration) {
	r.at = from.Add(length / 2)
	r.terms = policy.TermsAt(*r.account, *r.plans[r.account.StintAt(r.at).PlanID], r.grants, r.at.UnixMilli(), 0)
	if r.terms.Suspended || r.terms.Closed {
		return
	}
	dice, wanted := r.dice(from.Unix()), r.callsPerSecond(r.at)*length.Seconds()
	if wanted == 0 {
		return
	}
	for _, route := range routes {
		name := productionKey
		if dice.Float64() < stagingShare {
			name = stagingKey
		}
		if key, ok := r.keys[name]; ok {
			r.call(key, route, whole(dice, wanted*route.weight/totalWeight*(0.8+0.4*dice.Float64())))
		}
	}
	const hoursBetweenSpikes = 150
	switch key, ok := r.keys[productionKey]; {
	case !ok:
	case r.bursty:
		r.throttle(key, 1+whole(dice, wanted*(0.03+0.06*dice.Float64())))
	case dice.Float64() < length.Hours()/hoursBetweenSpikes:
		r.throttle(key, whole(dice, wanted*0.02*dice.Float64()))
	}
}

// call admits as many calls as the key's cap and the allowances have room for.
// It counts their units on the extra counters too.
func (r *replay) call(key keys.Key, route route, calls int64, extra ...usage.Counter) {
	entry, charge := r.entry(key, route)
	if charge.Blocked {
		r.refuse(entry, calls, client.EndpointBlocked, "")
		return
	}
	if public := charge.Cost < 0; public {
		return
	}
	turnAway := func(unitsOver int64, reason client.Reason, limit string) {
		if unitsOver > 0 && charge.Cost > 0 {
			over := min(calls, (unitsOver+charge.Cost-1)/charge.Cost)
			r.refuse(entry, over, reason, limit)
			calls -= over
		}
	}
	class := func() ([]usage.Draw, int64) {
		wanted := usage.Entry{Unclassed: calls * charge.Cost, Allowances: r.terms.Allowances}
		return wanted.Class(func(c usage.Counter) int64 { return r.used[c] })
	}
	capCounter := usage.Counter{Account: entry.Account, Period: entry.Period, Kind: usage.KeyCap, Ref: key.ID}
	if key.Cap != nil {
		turnAway(r.used[capCounter]+calls*charge.Cost-*key.Cap, client.KeyCapExceeded, plans.KeyCapName)
	}
	_, unitsOver := class()
	if turnAway(unitsOver, client.QuotaExceeded, plans.QuotaName); calls == 0 {
		return
	}
	entry.Calls = calls
	entry.Draws, _ = class()
	if key.EverCapped {
		extra = append(extra, capCounter)
	}
	for _, counter := range extra {
		entry.Draws = append(entry.Draws, usage.Draw{Counter: counter, Units: calls * charge.Cost})
	}
	for _, draw := range entry.Draws {
		r.used[draw.Counter] += draw.Units
	}
	r.post(&entry)
}

// throttle plays calls for reports that go past the plan's first limit. A burst
// that refills lets them through, and then there are no retries among them.
func (r *replay) throttle(key keys.Key, calls int64) {
	entry, _ := r.entry(key, reportRoute)
	burst := slices.IndexFunc(r.terms.Bursts, func(b policy.Burst) bool { return b.Refill > 0 })
	for i, limit := range r.terms.Plan.Limits {
		switch {
		case limit.Shadow:
			shadowed := entry
			shadowed.Outcome, shadowed.Reason, shadowed.Limit, shadowed.Calls = usage.Shadowed, client.RateLimited, limit.Name, calls/3
			r.post(&shadowed)
		case i == 0 && burst >= 0:
			r.call(key, reportRoute, calls/4, usage.Counter{Account: entry.Account, Kind: usage.GrantTokens, Ref: r.terms.Bursts[burst].Grant})
		case i == 0:
			r.refuse(entry, calls, client.RateLimited, limit.Name)
		}
	}
}

func (r *replay) refuse(entry usage.Entry, calls int64, reason client.Reason, limit string) {
	entry.Outcome, entry.Calls, entry.Reason, entry.Limit = usage.Refused, calls, reason, limit
	if r.terms.Observe && reason != client.EndpointBlocked {
		entry.Outcome = usage.Observed
	}
	if calls > 0 {
		r.post(&entry)
	}
}

// entry returns the start of an entry for a route, and what the route comes to.
func (r *replay) entry(key keys.Key, route route) (usage.Entry, policy.Charge) {
	charge := r.terms.Plan.Dearest(r.endpoints.Match(route.method, route.uri(), nil))
	origin := usage.Origin{Account: r.account.ID, Key: key.ID, Endpoint: charge.Endpoint, Period: r.terms.Period, Minute: r.at.Unix() / 60}
	return usage.Entry{Origin: origin, Tariff: r.terms.Tariff}, charge
}
