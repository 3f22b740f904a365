package enforce_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

func (p *partner) hold(cost int64) string {
	p.t.Helper()
	req := p.request(cost)
	req.HoldSeconds = 600
	d := p.check(p.nodes[0], req)
	require.True(p.t, d.Allowed)
	return d.HoldID
}

func TestAHoldSettlesOnceOnAnyNode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	one, two := w.start(), w.start()
	plan := limited(plans.Log, 100, 3600)
	plan.Quota = &plans.Quota{Units: 20, Overage: plans.Bill, OverageCeiling: new(int64(30))}
	p := w.partner(plan)
	p.grant(grants.Input{ExtraUnits: 10})

	lower := p.hold(40)
	require.NoError(t, two.Settle(background, lower, 25))
	require.NoError(t, one.Settle(background, lower, 25))
	assert.True(t, fault.Is(one.Settle(background, lower, 26), fault.Conflict))
	assert.Equal(t, usage.Classes{Included: 20, Granted: 5}, p.totals().Classes)

	higher, late := p.hold(1), p.hold(2)
	require.NoError(t, two.Settle(background, higher, 40))
	w.clock.Advance(600 * time.Second)
	assert.True(t, fault.Is(two.Settle(background, late, 0), fault.Gone))
	require.NoError(t, two.Settle(background, lower, 25), "a repeat is not too late")
	assert.True(t, fault.Is(two.Settle(background, lower, 26), fault.Gone))
	totals := p.totals()
	assert.Equal(t, usage.Classes{Included: 20, Granted: 10, Overage: 30, Unbilled: 7}, totals.Classes)
	assert.Equal(t, int64(3), totals.Requests)

	w.savePlan(p.Slug, limited(plans.Log, 100, 3600))
	assert.Equal(t, int64(100-43-1), number(p.call(1), client.HeaderRemaining), "rate limits keep the estimates")
}

func TestASettlementBelongsToThePeriodOfItsCheck(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(100))
	w.clock.Set(p.Calendar.At(w.clock.Now()).End.Add(-time.Second))
	before, up, down := w.clock.Now(), p.hold(50), p.hold(30)
	w.clock.Advance(time.Minute)
	require.NoError(t, n.Settle(background, down, 10))
	require.NoError(t, n.Settle(background, up, 95))
	assert.Equal(t, int64(99), number(p.call(1), client.HeaderQuotaRemaining))
	assert.Equal(t, usage.Classes{Included: 1}, p.totals().Classes)
	assert.Equal(t, usage.Classes{Included: 100, Unbilled: 5}, p.ledger(before).Classes)
}

func TestOnlyASignedHoldSettles(t *testing.T) {
	t.Parallel()
	w, other := newWorld(t), newWorld(t)
	n := w.start()
	_, err := other.store.Pool.Exec(background, "UPDATE install SET hold_key = DEFAULT")
	require.NoError(t, err)
	other.start()
	p := w.partner(quota(100))
	id := p.hold(50)
	bad := []string{"", "hold_", id[:len(id)-1], id + "A", other.partner(quota(100)).hold(50)}
	for i := range id {
		bad = append(bad, id[:i]+string(id[i]^1)+id[i+1:])
	}
	for _, forged := range bad {
		assert.ErrorContains(t, n.Settle(background, forged, 0), "hold_id is not one")
	}
	assert.ErrorContains(t, n.Settle(background, id, -1), "cost must be")
	assert.Equal(t, int64(50), p.totals().Units())
}

func TestAnIdempotentCheckIsChargedOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	one, two := w.start(), w.start()
	p, neighbour := w.partner(quota(25)), w.partner(quota(25))
	once := func(p *partner, cost int64, idempotencyKey string) client.Request {
		req := p.request(cost)
		req.IdempotencyKey = idempotencyKey
		return req
	}

	results := make(chan bool)
	for i := range 50 {
		go func() {
			d, err := w.nodes[i%2].Check(background, once(p, 20, "a"))
			results <- err == nil && d.Allowed
		}()
	}
	for range 50 {
		assert.True(t, <-results)
	}
	_, err := two.Check(background, once(p, 19, "a"))
	assert.True(t, fault.Is(err, fault.Conflict), err)
	assert.True(t, w.check(one, once(neighbour, 3, "a")).Allowed, "each account has its own keys")

	assert.False(t, w.check(one, once(p, 10, "b")).Allowed)
	p.grant(grants.Input{ExtraUnits: 100})
	assert.True(t, w.check(one, once(p, 10, "b")).Allowed, "a refusal is not remembered")
	assert.Equal(t, int64(30), p.totals().Units())

	w.clock.Advance(5 * time.Minute)
	require.True(t, w.check(two, once(p, 20, "a")).Allowed)
	totals := p.totals()
	assert.Equal(t, []int64{50, 3}, []int64{totals.Units(), totals.Requests})
}

func TestRepeatsCountOnceAfterRedisLosesItsData(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	one, two := w.start(), w.start()
	p := w.partner(quota(100))
	req := p.request(7)
	req.IdempotencyKey = "a"
	id := p.hold(50)
	for _, n := range []*node{one, two} {
		require.True(t, w.check(n, req).Allowed)
		require.NoError(t, n.Settle(background, id, 20))
		require.NoError(t, w.redis.Client.FlushAll(background).Err())
	}
	assert.Equal(t, int64(27), p.totals().Units())
	p.awaitLeft(one, 73)
}
