package enforce_test

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// The model is the rules as plainly as they can be written: it keeps every
// charge, and works each answer out afresh in exact fractions. Times are Unix
// milliseconds.

const unlimited = math.MaxInt64 / 4

// charge is units taken at a time, when a bucket had so much capacity.
type charge struct{ at, units, capacity int64 }

type limitID struct {
	window, key int64
	algorithm   plans.Algorithm
	shadow      bool
}

type modelGrant struct {
	id, key, start, end, revoked int64
	tokens, refillMilli, units   int64
	liftsAll                     bool
	paid                         []charge
	usedUnits                    int64
}

type modelPeriod struct {
	usage.Totals
	start, end int64
	capped     map[int64]int64
}

type model struct {
	account int64
	plan    plans.Input
	observe bool
	charges map[limitID][]charge
	grants  []*modelGrant
	// caps has every key that ever had a cap.
	caps map[int64]int64
}

func floor(r *big.Rat) int64 { return new(big.Int).Div(r.Num(), r.Denom()).Int64() }

func ratio(a, b, c int64) *big.Rat {
	return new(big.Rat).Mul(big.NewRat(a, 1), big.NewRat(b, c))
}

// bucketLeft replays a bucket that starts full.
func bucketLeft(charges []charge, now, capacity, rate, window int64) int64 {
	debt, last := new(big.Rat), int64(0)
	for _, c := range append(slices.Clone(charges), charge{now, 0, capacity}) {
		if most := big.NewRat(c.capacity, 1); debt.Cmp(most) > 0 {
			debt = most
		}
		if debt.Sub(debt, ratio(c.at-last, rate, window)).Sign() < 0 {
			debt.SetInt64(0)
		}
		debt.Add(debt, big.NewRat(c.units, 1))
		last = c.at
	}
	return max(0, floor(debt.Sub(big.NewRat(capacity, 1), debt)))
}

func (m *model) limitID(l plans.Limit, key int64) (id limitID, offset int64) {
	id = limitID{window: l.WindowSeconds * 1000, algorithm: l.Algorithm, shadow: l.Shadow}
	if l.Scope == plans.ScopeKey {
		id.key = key
	}
	return id, counters.WindowOffset(cmp.Or(id.key, m.account))
}

func (m *model) left(l plans.Limit, key, now int64) int64 {
	id, offset := m.limitID(l, key)
	if l.Algorithm == plans.Bucket {
		return bucketLeft(m.charges[id], now, *l.Capacity, l.Limit, id.window)
	}
	left, start := big.NewRat(l.Limit, 1), now-(now+offset)%id.window
	for _, c := range m.charges[id] {
		switch {
		case l.Algorithm == plans.Log && c.at > now-id.window, l.Algorithm != plans.Log && c.at >= start:
			left.Sub(left, big.NewRat(c.units, 1))
		case l.Algorithm == plans.Sliding && c.at >= start-id.window:
			left.Sub(left, ratio(c.units, id.window-(now-start), id.window))
		}
	}
	return max(0, floor(left))
}

// reset returns the seconds until the window ends, or until all is free again.
func (m *model) reset(l plans.Limit, key, now int64) int64 {
	if id, offset := m.limitID(l, key); l.Algorithm == plans.Sliding || l.Algorithm == plans.Fixed {
		return (id.window - (now+offset)%id.window + 999) / 1000
	}
	return firstSecond(func(s int64) bool { return m.left(l, key, now+s*1000) == l.AtOnce() })
}

// firstSecond returns the first second from which holds is true, or unlimited.
func firstSecond(holds func(int64) bool) int64 {
	low, high := int64(0), int64(1<<28)
	if !holds(high) {
		return unlimited
	}
	for low < high {
		if middle := (low + high) / 2; holds(middle) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// live returns a key's live grants, those that end first first.
func (m *model) live(key, now int64) []*modelGrant {
	live := slices.DeleteFunc(slices.Clone(m.grants), func(g *modelGrant) bool {
		return now < g.start || now >= min(g.end, g.revoked) || (g.key != 0 && g.key != key)
	})
	slices.SortStableFunc(live, func(a, b *modelGrant) int { return cmp.Compare(a.end, b.end) })
	return live
}

func (g *modelGrant) tokensLeft(now int64) int64 {
	return bucketLeft(g.paid, now, g.tokens, g.refillMilli, 1_000_000)
}

func lifting(grants []*modelGrant, l plans.Limit, now int64) (size, left int64) {
	for _, g := range grants {
		if g.liftsAll || l.WindowSeconds <= 60 {
			size, left = size+g.tokens, left+g.tokensLeft(now)
		}
	}
	return size, left
}

// pot is an allowance: its size, and every tally that a unit from it adds to.
type pot struct {
	size    int64
	tallies []*int64
	overage bool
}

func (p pot) left() int64 { return max(0, p.size-*p.tallies[0]) }

func (p pot) add(units int64) {
	for _, tally := range p.tallies {
		*tally += units
	}
}

func (m *model) pots(period *modelPeriod, key, now int64) []pot {
	quota := cmp.Or(m.plan.Quota, &plans.Quota{Units: unlimited})
	var before, after []pot
	for _, g := range m.live(key, now) {
		if p := (pot{size: g.units, tallies: []*int64{&g.usedUnits, &period.Granted}}); g.end < period.end {
			before = append(before, p)
		} else {
			after = append(after, p)
		}
	}
	pots := append(append(before, pot{size: quota.Units, tallies: []*int64{&period.Included}}), after...)
	if quota.Overage == plans.Bill {
		pots = append(pots, pot{*cmp.Or(quota.OverageCeiling, new(int64(unlimited))), []*int64{&period.Overage}, true})
	}
	return pots
}

type drawn struct {
	pot
	units int64
}

func drawFrom(pots []pot, units int64) (draws []drawn, rest int64) {
	for _, p := range pots {
		take := min(units, p.left())
		p.add(take)
		draws, units = append(draws, drawn{p, take}), units-take
	}
	return draws, units
}

// view is a limit as the headers give it, and how long the call must wait for it.
type view struct {
	name                          string
	limit, remaining, reset, wait int64
	reason                        client.Reason
}

func (m *model) views(period *modelPeriod, key, cost, now int64) (views []view, quota view) {
	grants := m.live(key, now)
	for _, l := range m.plan.Limits {
		if l.Shadow {
			continue
		}
		remaining := func(at int64) int64 {
			_, tokens := lifting(grants, l, at)
			return m.left(l, key, at) + tokens
		}
		size, _ := lifting(grants, l, now)
		wait := firstSecond(func(s int64) bool { return remaining(now+s*1000) >= max(1, cost) })
		views = append(views, view{l.Name, l.AtOnce() + size, remaining(now), m.reset(l, key, now), wait, client.RateLimited})
	}

	reset := (period.end - now + 999) / 1000
	quota = view{name: "quota", reset: reset, reason: client.QuotaExceeded}
	hard := quota
	for _, p := range m.pots(period, key, now) {
		hard.limit, hard.remaining = hard.limit+p.size, hard.remaining+p.left()
		if !p.overage {
			quota.limit, quota.remaining = quota.limit+p.size, quota.remaining+p.left()
		}
	}
	limit, capped := m.caps[key]
	if !capped {
		limit = unlimited
	}
	for _, v := range []view{hard, {"key_cap", limit, max(0, limit-period.capped[key]), reset, 0, client.KeyCapExceeded}} {
		if v.remaining < cost {
			v.wait = reset
		}
		if v.limit < unlimited {
			views = append(views, v)
		}
	}
	return views, quota
}

type expected struct {
	reason          client.Reason
	observed        bool
	tightest, quota view
	draws           []drawn
}

func longest(views []view) view {
	return slices.MaxFunc(append([]view{{}}, views...), func(a, b view) int { return cmp.Compare(a.wait, b.wait) })
}

func (m *model) expect(period *modelPeriod, key, cost, now int64) (e expected) {
	views, quota := m.views(period, key, cost, now)
	if worst := longest(views); worst.wait > 0 {
		e = expected{reason: worst.reason, tightest: worst, quota: quota, observed: m.observe && worst.wait != unlimited}
		e.tightest.reset = worst.wait
		if worst.wait == unlimited {
			e.reason = client.CostExceedsLimit
		}
		if e.observed {
			period.Requests, period.Observed = period.Requests+1, period.Observed+1
		} else {
			period.Refused++
		}
		return e
	}

	m.chargeRates(period, key, max(1, cost), now)
	e.draws, _ = drawFrom(m.pots(period, key, now), cost)
	period.Requests++
	if _, capped := m.caps[key]; capped {
		period.capped[key] += cost
	}
	if views, e.quota = m.views(period, key, cost, now); len(views) > 0 {
		e.tightest = slices.MinFunc(views, func(a, b view) int {
			return cmp.Or(cmp.Compare(a.remaining, b.remaining), cmp.Compare(b.reset, a.reset))
		})
	}
	if wait := longest(views).wait; wait > 0 && wait != unlimited {
		e.tightest.reset = wait
	}
	return e
}

func (m *model) chargeRates(period *modelPeriod, key, weight, now int64) {
	var owed, owedForLong int64
	for _, l := range m.plan.Limits {
		id, _ := m.limitID(l, key)
		take := min(weight, m.left(l, key, now))
		if l.Shadow && take < weight {
			period.Shadowed++
			take = 0
		}
		if m.charges[id] = append(m.charges[id], charge{now, take, l.AtOnce()}); l.Shadow {
			continue
		}
		if owed = max(owed, weight-take); l.WindowSeconds > 60 {
			owedForLong = max(owedForLong, weight-take)
		}
	}
	for _, g := range m.live(key, now) {
		pay := min(g.tokensLeft(now), owed)
		if g.liftsAll {
			owedForLong = max(0, owedForLong-pay)
		} else {
			pay = min(pay, owed-owedForLong)
		}
		g.paid, owed = append(g.paid, charge{now, pay, g.tokens}), owed-pay
	}
}

// forget is Redis losing its data: windows and refilling buckets start afresh.
func (m *model) forget() {
	clear(m.charges)
	for _, g := range m.grants {
		if g.refillMilli > 0 {
			g.paid = nil
		}
	}
}
