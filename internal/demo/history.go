package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/demo/store"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

const (
	// History is written by the hour for hourlyFor, and coarser before that.
	hourlyFor  = 3 * day
	coarseStep = 6 * time.Hour
	// stagingShare is how many calls come from the staging key.
	stagingShare = 0.08
)

// writeHistory makes up the usage since the ledger was last written.
func (b *builder) writeHistory(ctx context.Context) error {
	b.at(b.now)
	last, err := store.New(b.tx).UsageLastWritten(ctx)
	if err != nil {
		return err
	}
	w, err := b.loadWorld(ctx)
	if err != nil {
		return err
	}
	for _, c := range w.customers {
		from := slices.MaxFunc([]time.Time{last, c.account.StartsAt, b.now.Add(-companyAge)}, time.Time.Compare)
		used, err := b.usedAt(ctx, c, from)
		if err != nil {
			return err
		}
		err = usage.Post(ctx, b.tx, b.now, func(each func(*usage.Entry)) error {
			(&replay{world: w, customer: c, used: used, post: each}).run(from, b.now)
			return nil
		})
		if err != nil {
			return fmt.Errorf("history of %s: %w", c.account.Slug, err)
		}
	}
	return series.New(b.store).RollUp(ctx)
}

// usedAt reads the counters that history goes on from.
func (b *builder) usedAt(ctx context.Context, c *customer, t time.Time) (map[usage.Counter]int64, error) {
	id, start := c.account.ID, c.account.Calendar.At(t).Start.Unix()
	counters := []usage.Counter{{Account: id, Period: start, Kind: usage.Included}, {Account: id, Period: start, Kind: usage.Overage}}
	for _, g := range c.grants {
		counters = append(counters, usage.Counter{Account: id, Kind: usage.GrantUnits, Ref: g.ID})
	}
	for _, key := range c.keys {
		counters = append(counters, usage.Counter{Account: id, Period: start, Kind: usage.KeyCap, Ref: key.ID})
	}
	rows, err := usage.NewLedger(b.tx, b.store.Now).Rows(ctx, counters)
	used := map[usage.Counter]int64{}
	for _, row := range rows {
		used[row.Counter] = row.Total
	}
	return used, err
}

// replay plays one customer's calls against its quota, grants and caps.
type replay struct {
	*world
	*customer
	used map[usage.Counter]int64
	post func(*usage.Entry)
}

func (r *replay) run(from, now time.Time) {
	for from.Before(now) && !r.account.Suspended && !r.account.ClosedAt(from) {
		step := coarseStep
		if now.Sub(from) <= hourlyFor+coarseStep {
			step = time.Hour
		}
		to := slices.MinFunc([]time.Time{from.Truncate(step).Add(step), r.account.Calendar.At(from).End, now}, time.Time.Compare)
		r.playSlot(from, to)
		from = to
	}
}

// playSlot writes the calls of a stretch of time as of its middle.
func (r *replay) playSlot(from, to time.Time) {
	at, dice := from.Add(to.Sub(from)/2), r.dice(from.Unix())
	s := r.slotAt(at)
	wanted := r.callsPerSecond(at) * to.Sub(from).Seconds()
	for _, route := range routes {
		name := productionKey
		if dice.Float64() < stagingShare {
			name = stagingKey
		}
		calls := whole(dice, wanted*route.weight/totalWeight*(0.8+0.4*dice.Float64()))
		if key, ok := r.keys[name]; ok && calls > 0 {
			r.call(s, key, route, calls)
		}
	}
	key, ok := r.keys[productionKey]
	switch {
	case !ok:
	case r.bursty:
		r.throttle(s, key, 1+whole(dice, wanted*(0.03+0.06*dice.Float64())))
	case dice.Float64() < to.Sub(from).Hours()/150:
		r.throttle(s, key, whole(dice, wanted*0.02*dice.Float64()))
	}
}

// call admits as many calls as the key's cap and the allowances have room for,
// and counts their units on the counters in also too.
func (r *replay) call(s *slot, key keys.Key, route route, calls int64, also ...usage.Counter) {
	entry, cost, blocked := r.entry(s, key, route)
	if blocked {
		r.refuse(entry, calls, client.EndpointBlocked, "")
		return
	}
	capCounter := usage.Counter{Account: entry.Account, Period: entry.Period, Kind: usage.KeyCap, Ref: key.ID}
	admit := func(room int64, reason client.Reason, limit string) {
		if cost > 0 && room/cost < calls {
			r.refuse(entry, calls-room/cost, reason, limit)
			calls = room / cost
		}
	}
	if key.Cap != nil {
		admit(max(0, *key.Cap-r.used[capCounter]), client.KeyCapExceeded, "key_cap")
	}
	var room int64
	for _, allowance := range s.allowances {
		room += max(0, allowance.Size-r.used[allowance.Counter])
	}
	if admit(room, client.QuotaExceeded, "quota"); calls == 0 {
		return
	}
	entry.Calls = calls
	units := calls * cost
	for _, allowance := range s.allowances {
		if take := min(units, allowance.Size-r.used[allowance.Counter]); take > 0 {
			entry.Draws = append(entry.Draws, usage.Draw{Counter: allowance.Counter, Units: take})
			units -= take
		}
	}
	if key.EverCapped {
		also = append(also, capCounter)
	}
	for _, counter := range also {
		entry.Draws = append(entry.Draws, usage.Draw{Counter: counter, Units: calls * cost})
	}
	for _, draw := range entry.Draws {
		r.used[draw.Counter] += draw.Units
	}
	r.post(&entry)
}

// throttle plays calls for reports that go past the plan's first limit.
func (r *replay) throttle(s *slot, key keys.Key, calls int64) {
	entry, _, _ := r.entry(s, key, reportRoute)
	for i, limit := range s.plan.Limits {
		switch {
		case limit.Shadow:
			shadowed := entry
			shadowed.Outcome, shadowed.Reason, shadowed.Limit, shadowed.Calls = usage.Shadowed, client.RateLimited, limit.Name, calls/3
			r.post(&shadowed)
		case i == 0 && s.burst != nil:
			r.call(s, key, reportRoute, calls/4, *s.burst)
		case i == 0:
			r.refuse(entry, calls, client.RateLimited, limit.Name)
		}
	}
}

func (r *replay) refuse(entry usage.Entry, calls int64, reason client.Reason, limit string) {
	entry.Outcome, entry.Calls, entry.Reason, entry.Limit = usage.Refused, calls, reason, limit
	if r.account.Observe && reason != client.EndpointBlocked {
		entry.Outcome = usage.Observed
	}
	if calls > 0 {
		r.post(&entry)
	}
}

// entry returns the start of an entry for a route, and its cost on the slot's plan.
func (r *replay) entry(s *slot, key keys.Key, route route) (entry usage.Entry, cost int64, blocked bool) {
	endpoint := r.endpoints.Match(route.method, route.uri(), nil)[0]
	entry = usage.Entry{Origin: s.origin, Tariff: s.tariff}
	entry.Key, entry.Endpoint, cost = key.ID, endpoint.ID, endpoint.Cost
	if i := slices.IndexFunc(s.plan.Overrides, func(o plans.Override) bool { return o.EndpointID == endpoint.ID }); i >= 0 {
		if blocked = s.plan.Overrides[i].Blocked; !blocked {
			cost = *s.plan.Overrides[i].Cost
		}
	}
	return entry, cost, blocked
}
