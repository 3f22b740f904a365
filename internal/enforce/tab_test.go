package enforce_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/usage"
)

// stateField returns where Redis holds the partner's state, beside its tab.
func (p *partner) stateField() (hash, field string) {
	p.t.Helper()
	require.NoError(p.t, p.store.Pool.QueryRow(background, "SELECT format('headroom:{%s.%s}', id, $1 % shards) FROM install", p.ID).Scan(&hash))
	return hash, string(binary.LittleEndian.AppendUint64([]byte{'a'}, uint64(p.ID)))
}

func (p *partner) state() string {
	p.t.Helper()
	hash, field := p.stateField()
	state, err := p.redis.Client.HGet(background, hash, field).Result()
	require.NoError(p.t, err)
	return state
}

func TestNodesShareATabThroughSettlementsEditsAndRefusals(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	one, two := w.start(), w.start()
	plan := limited(plans.Sliding, 100, 30*24*3600)
	plan.Quota = quota(1000).Quota
	plan.Limits = append(plan.Limits, plans.Limit{Name: "bucket", Algorithm: plans.Bucket, Limit: 500, WindowSeconds: 60})
	p := w.partner(plan)
	require.True(t, p.call(10).Allowed)
	opened := p.state()

	w.clock.Advance(time.Millisecond)
	require.NoError(t, two.Settle(background, p.hold(10), 4))
	assert.Equal(t, int64(50), number(p.check(two, p.request(30)), client.HeaderRemaining))
	plan.Limits[0].Limit = 60
	w.savePlan(p.Slug, plan)
	assert.Equal(t, client.RateLimited, p.check(one, p.request(11)).Reason)
	last := p.check(one, p.request(10))
	assert.True(t, last.Allowed)
	assert.Equal(t, int64(1000-54), number(last, client.HeaderQuotaRemaining))
	assert.Equal(t, client.RateLimited, p.check(two, p.request(1)).Reason)

	assert.Equal(t, opened, p.state(), "all of that went on one tab")
	assert.Equal(t, int64(54), p.totals().Included)
}

func TestSettlementsOnATabNeverReadTheState(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(1000))
	holds := map[int64]string{4: p.hold(10), 10: p.hold(10), 25: p.hold(10)}
	require.Equal(t, int64(30), p.totals().Included)

	// A weighing would have to load the state again.
	hash, field := p.stateField()
	state := p.state()
	require.NoError(t, w.redis.Client.HDel(background, hash, field).Err())
	for cost, hold := range holds {
		require.NoError(t, n.Settle(background, hold, cost))
	}
	require.True(t, w.redis.Client.HSetNX(background, hash, field, state).Val())

	assert.Equal(t, int64(1000-40), number(p.call(1), client.HeaderQuotaRemaining))
	assert.Equal(t, int64(40), p.totals().Included)
}

func TestAClockThatStepsBackWithinATabFreesNothing(t *testing.T) {
	t.Parallel()
	for _, algorithm := range algorithms {
		w := newWorld(t)
		w.start()
		p := w.partner(limited(algorithm, 10, 30*24*3600))
		require.True(t, p.call(3).Allowed)
		w.clock.Advance(2 * time.Second)
		require.True(t, p.call(3).Allowed)
		w.clock.Advance(-time.Second)
		assert.Equal(t, int64(1), number(p.call(3), client.HeaderRemaining), algorithm)
		assert.Equal(t, client.RateLimited, p.call(2).Reason, algorithm)
	}
}

func TestARefundOnATabGivesNoRoomThatAnEditTookAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	other := w.start()
	lowered := w.partner(quota(1000))
	require.True(t, lowered.call(490).Allowed)
	hold := lowered.hold(10)
	require.True(t, lowered.check(other, lowered.request(1)).Allowed)
	w.savePlan(lowered.Slug, quota(100))
	require.NoError(t, n.Settle(background, hold, 0))
	assert.Equal(t, client.QuotaExceeded, lowered.check(other, lowered.request(10)).Reason)
	assert.True(t, lowered.check(other, lowered.request(0)).Allowed)

	billed := plans.Input{Quota: &plans.Quota{Units: 5, Overage: plans.Bill}}
	raised := w.partner(billed)
	require.True(t, raised.call(5).Allowed)
	hold = raised.hold(10)
	require.True(t, raised.check(other, raised.request(1)).Allowed)
	billed.Quota.Units = 100
	w.savePlan(raised.Slug, billed)
	require.NoError(t, n.Settle(background, hold, 0))
	require.True(t, raised.check(other, raised.request(7)).Allowed)
	assert.Equal(t, usage.Classes{Included: 12, Overage: 1}, raised.totals().Classes)
}
