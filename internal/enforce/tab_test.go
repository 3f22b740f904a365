package enforce_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/plans"
)

// state returns what Redis holds of the partner, beside its tab.
func (p *partner) state() string {
	p.t.Helper()
	hashes := p.redis.Client.Keys(background, "headroom:*}").Val()
	require.Len(p.t, hashes, 1)
	state, err := p.redis.Client.HGet(background, hashes[0], string(binary.LittleEndian.AppendUint64([]byte{'a'}, uint64(p.ID)))).Result()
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
