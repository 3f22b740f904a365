package enforce_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
)

func TestOnRedissOwnTime(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(func(c *enforce.Config) { c.Clock = nil })
	w.store.Clock = n.Now
	assert.WithinDuration(t, w.redis.Client.Time(background).Val(), n.Now(), patience)

	p := w.partner(limited(plans.Log, 5, 1))
	refused := p.call(5)
	for refused.Allowed {
		refused = p.call(5)
	}
	time.Sleep(time.Duration(refused.RetryAfter) * time.Second)
	require.True(t, p.call(5).Allowed)
	p.grant(grants.Input{BurstTokens: 20})
	assert.True(t, p.call(20).Allowed, "a grant holds for the very next call")
}
