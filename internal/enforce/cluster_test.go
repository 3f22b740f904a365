package enforce_test

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
)

// optionalTopologies is those whose servers Debian does not package. Build tags add them.
var optionalTopologies []testenv.Topology

// `make test-scale-out` runs all of this package on each topology.
func TestEachTopologyHoldsARateLimitAQuotaAndAGrant(t *testing.T) {
	t.Parallel()
	for _, topology := range append([]testenv.Topology{testenv.Sentinel, testenv.Cluster}, optionalTopologies...) {
		t.Run(string(topology), func(t *testing.T) {
			t.Parallel()
			w := newWorldOn(t, testenv.Layout{Topology: topology})
			n := w.start()
			for _, algorithm := range algorithms {
				plan := limited(algorithm, 5, 60)
				plan.Quota = &plans.Quota{Units: 3}
				p := w.partner(plan)
				p.grant(grants.Input{ExtraUnits: 100})
				require.True(t, w.check(n, p.once(1, 0)).Allowed)
				require.Equal(t, 4, p.storm(4, 2, 1))
				sixth := p.call(1)
				assert.Equal(t, client.RateLimited, sixth.Reason)
				assert.Empty(t, sixth.Headers.Get(client.HeaderDegraded))
				assert.Equal(t, int64(5), p.totals().Units())
			}
		})
	}
}

func TestANodeLeavesADemotedPrimaryWhoseSocketsAreOpen(t *testing.T) {
	t.Parallel()
	t.Run("behind a name that moves", func(t *testing.T) {
		t.Parallel()
		w := newWorldOn(t, testenv.Layout{Topology: testenv.Single})
		old, next := w.redis.Servers[0], testenv.Deploy(t, testenv.Layout{Topology: testenv.Single}).Servers[0]
		var named atomic.Pointer[testenv.Redis]
		named.Store(old)
		n := w.start(hasty, func(c *enforce.Config) {
			c.RedisDialer = func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, named.Load().Addr)
			}
		})
		p := w.partner(quota(100))
		require.True(t, p.call(10).Allowed)
		named.Store(next)
		old.Follow(next)
		require.True(t, p.call(5).Allowed)
		p.awaitLeft(n, 85)
		p.awaitUnits(15)
	})
	t.Run("behind Sentinel", func(t *testing.T) {
		t.Parallel()
		w := newWorldOn(t, testenv.Layout{Topology: testenv.Sentinel, Replicas: true})
		n := w.start(hasty)
		p := w.partner(quota(100))
		require.True(t, p.call(10).Allowed)
		require.Eventually(t, func() bool { return w.redis.Sentinel.Failover(background, testenv.MasterName).Err() == nil }, patience, glance)
		w.redis.AwaitHealth()
		require.Equal(t, w.redis.Servers[1:], w.redis.Primaries())
		require.True(t, p.call(5).Allowed)
		p.awaitLeft(n, 85)
		p.awaitUnits(15)
	})
}

// alarm is a log that notes whether it was told a phrase.
type alarm struct {
	phrase string
	rang   atomic.Bool
}

func (a *alarm) Write(line []byte) (int, error) {
	if strings.Contains(string(line), a.phrase) {
		a.rang.Store(true)
	}
	return len(line), nil
}

func (a *alarm) listen(c *enforce.Config) { c.Logger = slog.New(slog.NewTextHandler(a, nil)) }

func TestARedisThatEvictsIsReportedAndCostsNoUnits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	set := func(name, value string) {
		for _, server := range w.redis.Servers {
			require.NoError(t, server.Client.ConfigSet(background, name, value).Err())
		}
	}
	set("maxmemory-policy", "volatile-lru")
	set("maxmemory", "1gb")
	warning := &alarm{phrase: "maxmemory-policy is volatile-lru"}
	n := w.start(warning.listen)
	require.Eventually(t, warning.rang.Load, patience, glance)

	p := w.partner(quota(100))
	require.True(t, w.check(n, p.once(60, 0)).Allowed)
	set("maxmemory", "1")
	require.Eventually(t, func() bool { return w.redis.Client.DBSize(background).Val() == 0 }, patience, glance)
	set("maxmemory", "1gb")
	p.awaitLeft(n, 40)
	assert.Equal(t, 40, p.storm(50, 5, 1))
	assert.Equal(t, int64(100), p.totals().Units())
}
