package enforce_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

func TestOnlyABurstThatLiftsAllPaysForTheLongLimit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	plan := limited(plans.Log, 5, 60)
	plan.Limits = append(plan.Limits, plans.Limit{Name: "long", Limit: 12, WindowSeconds: 61, Algorithm: plans.Log})
	p := w.partner(plan)
	p.grant(grants.Input{BurstTokens: 100, EndsAt: new(w.clock.Now().Add(time.Hour))})
	assert.Equal(t, client.CostExceedsLimit, p.call(15).Reason)

	p.grant(grants.Input{BurstTokens: 100, Lifts: grants.LiftsAll})
	require.True(t, p.call(15).Allowed)
	left := n.Usage(background, p.secret, new(enforce.Decision)).Grants
	assert.Equal(t, []int64{93, 97}, []int64{left[0].TokensRemaining, left[1].TokensRemaining}, "10 were owed, 3 of them to the long limit")
}

// Each refill here is a hair short of a whole unit, which a double would round up to.
func TestABucketRefillsExactlyPastTheRangeOfADouble(t *testing.T) {
	t.Parallel()
	const windowMillis, units = 31_622_400_000, 31*31_622_400_000 - 1
	w := newWorld(t)
	w.start()
	p := w.partner(limited(plans.Bucket, units, windowMillis/1000))
	require.True(t, p.call(units).Allowed)
	for _, ms := range []int64{1_000_003, 20_000_003, 300_007} {
		w.clock.Advance(time.Duration(ms) * time.Millisecond)
		left := number(p.call(0), client.HeaderRemaining)
		require.False(t, p.call(left+1).Allowed)
		require.True(t, p.call(left).Allowed)
	}
	w.clock.Advance(time.Duration(windowMillis-21_300_013-1) * time.Millisecond)
	// All but a millisecond of one window's units have come, and the three steps took theirs.
	assert.Equal(t, int64(units-31-(31*21_300_013-1)-1), number(p.call(0), client.HeaderRemaining))
}
