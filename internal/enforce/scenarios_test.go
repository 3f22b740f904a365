package enforce_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
)

func TestAnEditLeavesAQuotaAsItWas(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	p := w.partner(quota(100))
	w.clock.Advance(time.Hour)
	before := p.call(70)
	_, err := keys.New(w.store).Update(background, admin, p.keyID, keys.Update{Name: new("renamed")})
	require.NoError(t, err)
	w.savePlan(p.Slug, quota(100))
	after := p.call(0)
	assert.Equal(t, int64(30), number(after, client.HeaderQuotaRemaining))
	assert.Equal(t, number(before, client.HeaderQuotaReset), number(after, client.HeaderQuotaReset))
}

func TestEveryAlgorithmsWaitIsRightForCheapAndDearCalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	for _, algorithm := range algorithms {
		for _, cost := range []int64{1, 20} {
			p := w.partner(limited(algorithm, 40, 600))
			require.True(t, p.call(40).Allowed)
			refused := p.call(cost)
			require.Equal(t, client.RateLimited, refused.Reason)
			w.clock.Advance(time.Duration(refused.RetryAfter-1) * time.Second)
			assert.False(t, p.call(cost).Allowed, "%s at cost %d, a second early", algorithm, cost)
			w.clock.Advance(time.Second)
			assert.True(t, p.call(cost).Allowed, "%s at cost %d", algorithm, cost)
		}
	}
}

func TestOldPolicyNeverComesBackUnderLoad(t *testing.T) {
	t.Parallel()
	const clients, callsAfter = 8, 200
	w := newWorld(t)
	p := w.partner(limited(plans.Sliding, 1000, 1))
	n := w.startApart()
	var changed atomic.Bool
	var calls atomic.Int64
	var load sync.WaitGroup
	deadline := time.Now().Add(patience)
	for range clients {
		load.Go(func() {
			for after := 0; after < callsAfter && time.Now().Before(deadline); calls.Add(1) {
				seen := changed.Load()
				d, _ := n.Check(background, p.request(1))
				if limit := number(d, client.HeaderLimit); seen {
					after++
					assert.Equal(t, int64(10), limit)
				} else if limit == 10 {
					changed.Store(true)
				}
			}
		})
	}
	assert.Eventually(t, func() bool { return calls.Load() > 100 }, patience, glance)
	w.savePlan(p.Slug, limited(plans.Sliding, 10, 1))
	load.Wait()
	assert.True(t, changed.Load())
}
