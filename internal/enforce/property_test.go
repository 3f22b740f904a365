package enforce_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// run does each step both to two real nodes and to the model.
type run struct {
	*partner
	model
	scale    scale
	keys     []key
	planSlug string
	periods  map[int64]*modelPeriod
	holds    []*modelHold
	repeats  []repeat
}

type modelHold struct {
	id                 string
	key, cost, at, end int64
	period             *modelPeriod
	draws              []drawn
	// pots is what the check could draw on, as long as no edit has changed that.
	pots    []pot
	capped  bool
	settled *int64
}

type repeat struct {
	request client.Request
	first   client.Decision
	until   int64
}

func TestDecisionsFollowTheModel(t *testing.T) {
	t.Parallel()
	followTheModel(t, scale.plan)
}

func TestCallsOnATabFollowTheModel(t *testing.T) {
	t.Parallel()
	followTheModel(t, scale.roomyPlan)
}

func followTheModel(t *testing.T, plan func(scale, *rapid.T) plans.Input) {
	t.Helper()
	w := newWorld(t)
	w.start()
	w.start()
	rapid.Check(t, func(t *rapid.T) {
		r := &run{scale: drawScale(t), periods: map[int64]*modelPeriod{}}
		r.plan, r.charges, r.caps = plan(r.scale, t), map[limitID][]charge{}, map[int64]int64{}
		r.partner = w.partner(r.plan)
		r.account, r.planSlug, r.keys = r.ID, r.Slug, []key{r.key, r.newKey(keys.Input{})}

		rare := []func(*rapid.T){
			r.addGrant, r.addGrant, r.addGrant, r.revokeGrant, r.editNumbers, r.switchPlan, r.editCap,
			r.settle, r.settle, r.settle, r.repeat, r.record, r.toggleObserve, r.emptyRedis, r.leap,
		}
		for range 60 {
			switch pick(t, "step", "call", "call", "call", "call", "wait", "other") {
			case "call":
				r.decide(t)
			case "wait":
				r.clock.Advance(time.Duration(pick[int64](t, "ms", 1, 250, 499, 999, 1000, 1001, 3000, 7000, 59_999)) * time.Millisecond)
			default:
				pick(t, "other", rare...)(t)
			}
		}

		r.flush()
		for _, period := range r.periods {
			got := r.ledger(time.UnixMilli(period.start))
			got.RefusedByReason, got.GrantedByGrant, got.CappedByKey, got.OverageByTariff = nil, nil, nil, nil
			require.Equal(t, period.Totals, got)
		}
	})
}

func (r *run) now() int64 { return r.clock.Now().UnixMilli() }

func (r *run) period() *modelPeriod {
	p := r.Calendar.At(r.clock.Now())
	start := p.Start.UnixMilli()
	if r.periods[start] == nil {
		r.periods[start] = &modelPeriod{start: start, end: p.End.UnixMilli(), capped: map[int64]int64{}}
	}
	return r.periods[start]
}

func (r *run) decide(t *rapid.T) {
	k, cost := pick(t, "key", r.keys[0], r.keys[0], r.keys[1]), pick[int64](t, "cost", 0, 1, 1, 1, 2, 3, 5, 9, 20)*int64(r.scale)
	req := k.request(cost)
	req.HoldSeconds = pick(t, "hold", 0, 0, 5, 3600)
	if pick(t, "idempotent", false, false, true) {
		req.IdempotencyKey = strconv.Itoa(len(r.repeats))
	}
	got, period := r.check(pick(t, "node", r.nodes...), req), r.period()
	want := r.expect(period, k.keyID, cost, r.now())

	require.Equal(t, want.reason == "" || want.observed, got.Allowed)
	require.Equal(t, string(want.reason), string(got.Reason)+got.Headers.Get(client.HeaderWouldRefuse))
	if want.reason != client.CostExceedsLimit {
		requireHeaders(t, want, got)
	}
	if want.reason != "" {
		require.Empty(t, got.HoldID)
		return
	}
	if req.IdempotencyKey != "" {
		r.repeats = append(r.repeats, repeat{req, got, r.now() + 300_000})
	}
	if req.HoldSeconds > 0 {
		_, capped := r.caps[k.keyID]
		r.holds = append(r.holds, &modelHold{
			id: got.HoldID, key: k.keyID, cost: cost, at: r.now(), end: r.now() + int64(req.HoldSeconds)*1000,
			period: period, draws: want.draws, pots: r.pots(period, k.keyID, r.now()), capped: capped,
		})
	}
}

func requireHeaders(t *rapid.T, want expected, got client.Decision) {
	absent := view{limit: -1, remaining: -1, reset: -1}
	if want.tightest.name == "" {
		want.tightest = absent
	}
	if want.quota.limit >= unlimited {
		want.quota = absent
	}
	retryAfter := int64(-1)
	if !got.Allowed {
		retryAfter = want.tightest.wait
	}
	require.Equal(t, want.tightest.name, got.Headers.Get(client.HeaderWindow), got.Headers)
	for header, value := range map[string]int64{
		client.HeaderLimit: want.tightest.limit, client.HeaderRemaining: want.tightest.remaining,
		client.HeaderReset: want.tightest.reset, client.HeaderRetryAfter: retryAfter,
		client.HeaderQuotaLimit: want.quota.limit, client.HeaderQuotaRemaining: want.quota.remaining,
		client.HeaderQuotaReset: want.quota.reset,
	} {
		require.Equal(t, value, number(got, header), "%s in\n%s", header, got.Headers)
	}
}

func (r *run) repeat(t *rapid.T) {
	if len(r.repeats) == 0 {
		return
	}
	if earlier := pick(t, "repeat", r.repeats...); r.now() < earlier.until {
		got := r.check(pick(t, "node", r.nodes...), earlier.request)
		require.True(t, got.Allowed)
		require.Equal(t, earlier.first.HoldID, got.HoldID)
	}
}

func (r *run) settle(t *rapid.T) {
	if len(r.holds) == 0 {
		return
	}
	h, cost := pick(t, "hold", r.holds...), r.scale.units(t, "real cost", 0, 30)
	if h.pots == nil {
		cost = min(cost, h.cost)
	}
	r.flush()
	err := pick(t, "node", r.nodes...).Settle(background, h.id, cost)
	switch {
	case r.now() >= h.end:
		// For two hours the ledger still knows a repeat.
		repeats := h.settled != nil && *h.settled == cost
		require.True(t, (repeats && err == nil) || fault.Is(err, fault.Gone), err)
		return
	case h.settled != nil:
		require.Equal(t, cost != *h.settled, fault.Is(err, fault.Conflict), err)
		return
	}
	require.NoError(t, err)
	h.settled = &cost
	if h.capped {
		h.period.capped[h.key] += cost - h.cost
	}
	if cost > h.cost {
		_, rest := drawFrom(h.pots, cost-h.cost)
		h.period.Unbilled += rest
		return
	}
	back := h.cost - cost
	for _, draw := range slices.Backward(h.draws) {
		draw.add(-min(back, draw.units))
		back -= min(back, draw.units)
	}
}

// edited notes a change of what calls may draw on.
func (r *run) edited() {
	for _, h := range r.holds {
		h.pots = nil
	}
}

func (r *run) record(t *rapid.T) {
	units := r.scale.units(t, "recorded", 0, 30)
	_, err := pick(t, "node", r.nodes...).Record(background, admin, r.ID, usage.Recording{ID: fmt.Sprint(r.slugs.Add(1)), Units: units, Reason: "test"})
	require.NoError(t, err)
	_, rest := drawFrom(r.pots(r.period(), 0, r.now()), units)
	r.period().Unbilled += rest
}

func (r *run) addGrant(t *rapid.T) {
	start := r.clock.Now().Add(pick(t, "delay", 0, 0, time.Second))
	toPeriodEnd := r.Calendar.At(start).End.Sub(start)
	in := r.scale.grant(t, start, r.keyID, 0, 4*time.Second, time.Hour, toPeriodEnd, 40*24*time.Hour)
	g := &modelGrant{
		id: r.grant(in), start: start.UnixMilli(), end: math.MaxInt64, revoked: math.MaxInt64,
		tokens: in.BurstTokens, refillMilli: int64(math.Round(in.RefillPerSecond * 1000)), units: in.ExtraUnits,
		liftsAll: in.Lifts == grants.LiftsAll,
	}
	if in.EndsAt != nil {
		g.end = in.EndsAt.UnixMilli()
	}
	if in.KeyID != nil {
		g.key = r.keyID
	}
	r.grants = append(r.grants, g)
	r.edited()
	if len(r.grants) >= grants.MaxLive {
		r.revoke(t, r.grants[len(r.grants)-grants.MaxLive])
	}
}

func (r *run) revokeGrant(t *rapid.T) {
	if len(r.grants) > 0 {
		r.revoke(t, pick(t, "grant", r.grants...))
	}
}

func (r *run) revoke(t *rapid.T, g *modelGrant) {
	_, err := grants.New(r.store).Revoke(background, admin, g.id)
	require.NoError(t, err)
	g.revoked = min(g.revoked, r.now())
	r.edited()
}

// editNumbers changes every number but a bucket's rate, which the model cannot replay.
func (r *run) editNumbers(t *rapid.T) {
	r.plan.Limits = slices.Clone(r.plan.Limits)
	for i := range r.plan.Limits {
		if l, n := &r.plan.Limits[i], r.scale.units(t, "limit", 0, 30); l.Algorithm == plans.Bucket {
			l.Capacity = &n
		} else {
			l.Limit = n
		}
	}
	r.plan.Quota = r.scale.quota(t)
	r.savePlan(r.planSlug, r.plan)
	r.edited()
}

func (r *run) switchPlan(t *rapid.T) {
	r.plan.Quota = r.scale.quota(t)
	r.changePlan(r.plan, "now")
	r.planSlug = fmt.Sprint("plan-", r.slugs.Load())
	r.edited()
}

func (r *run) editCap(t *rapid.T) {
	k, units := pick(t, "key", r.keys...), new(r.scale.units(t, "cap", 0, 60))
	if _, had := r.caps[k.keyID]; had && rapid.Bool().Draw(t, "clear") {
		units = nil
	}
	r.setCap(k, units)
	r.caps[k.keyID] = *cmp.Or(units, new(int64(unlimited)))
}

func (r *run) toggleObserve(*rapid.T) {
	r.observe = !r.observe
	r.edit(accounts.Input{Observe: &r.observe})
}

func (r *run) emptyRedis(t *rapid.T) {
	r.flush()
	require.NoError(t, r.redis.Client.FlushAll(background).Err())
	r.forget()
	// Repeats are still counted once, but are no longer recognised as they come.
	r.repeats, r.holds = slices.Repeat([]repeat{{}}, len(r.repeats)), slices.DeleteFunc(r.holds, func(h *modelHold) bool { return h.settled != nil })
}

// leap goes far ahead, after a flush, as days never pass between two real ones.
func (r *run) leap(t *rapid.T) {
	r.flush()
	toPeriodEnd := time.UnixMilli(r.period().end).Sub(r.clock.Now())
	r.clock.Advance(pick(t, "leap", time.Hour, 25*time.Hour, toPeriodEnd, max(0, toPeriodEnd-2*time.Second)))
}

func TestWaitingRetryAfterPassesAndASecondLessDoesNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	var waited int
	rapid.Check(t, func(t *rapid.T) {
		s := drawScale(t)
		plan := s.plan(t)
		p := w.partner(plan)
		for range rapid.IntRange(0, 3).Draw(t, "grants") {
			p.grant(s.grant(t, w.clock.Now(), p.keyID, 20*365*24*time.Hour))
		}
		for range 25 {
			w.clock.Advance(time.Duration(pick[int64](t, "ms", 0, 0, 0, 1, 333, 999, 2500)) * time.Millisecond)
			cost := pick[int64](t, "cost", 0, 1, 1, 2, 3, 7, 20) * int64(s)
			refused := p.call(cost)
			if refused.Status != 429 || (plan.Quota != nil && cost > plan.Quota.Units) {
				continue
			}
			require.NoError(t, n.Flush(background))
			w.clock.Advance(time.Duration(refused.RetryAfter-1) * time.Second)
			early := p.call(cost)
			require.Equal(t, 429, early.Status, "a second before Retry-After of\n%s", refused.Headers)
			require.Equal(t, int64(1), early.RetryAfter)
			w.clock.Advance(time.Second)
			require.True(t, p.call(cost).Allowed, "at Retry-After of\n%s", refused.Headers)
			if waited++; refused.Reason == client.QuotaExceeded {
				break
			}
		}
	})
	require.Greater(t, waited, 50)
}
