package enforce_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

// A cluster of one master refuses keys of two slots in one script, as any cluster does.
func TestEveryKeyOfACallIsInOneClusterSlot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1")
	require.NoError(t, w.redis.Client.ClusterAddSlotsRange(background, 0, 16383).Err())
	require.Eventually(t, func() bool {
		return strings.Contains(w.redis.Client.ClusterInfo(background).Val(), "cluster_state:ok")
	}, patience, glance)
	n := w.start(func(c *enforce.Config) { c.RedisMode = "cluster" })

	for _, algorithm := range algorithms {
		plan := limited(algorithm, 5, 60)
		plan.Quota = &plans.Quota{Units: 3}
		p := w.partner(plan)
		p.grant(grants.Input{ExtraUnits: 100})
		req := p.request(1)
		req.IdempotencyKey = "first"
		require.True(t, w.check(n, req).Allowed)
		require.Equal(t, 4, p.storm(4, 2, 1))
		sixth := p.call(1)
		assert.Equal(t, client.RateLimited, sixth.Reason)
		assert.Empty(t, sixth.Headers.Get(client.HeaderDegraded))
		assert.Equal(t, int64(5), p.totals().Units())
	}
}
