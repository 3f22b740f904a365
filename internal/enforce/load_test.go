package enforce_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
)

func TestOverloadIsBoundedAndNoWayPastAQuota(t *testing.T) {
	t.Parallel()
	const queue, batch, calls = 16_384, 256, 17_000
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(101))
	require.True(t, p.call(1).Allowed)

	w.redis.Pause()
	var allowed, shed atomic.Int64
	var callers sync.WaitGroup
	for range calls {
		callers.Go(func() {
			d, err := n.Check(background, p.request(1))
			assert.NoError(t, err)
			if d.Allowed {
				allowed.Add(1)
			} else if d.Reason == client.Unavailable {
				shed.Add(1)
			}
		})
	}
	assert.Eventually(t, func() bool { return shed.Load() >= calls-queue-batch }, patience, glance, "what the queue cannot hold is answered at once")
	assert.Zero(t, allowed.Load())
	w.redis.Resume()
	callers.Wait()

	assert.Equal(t, int64(100), allowed.Load())
	assert.LessOrEqual(t, shed.Load(), int64(calls-queue))
	p.grant(grants.Input{ExtraUnits: 5})
	assert.Equal(t, 5, p.storm(20, 4, 1), "the node has recovered")
	assert.Equal(t, int64(106), p.totals().Units())
}

type queryCounter struct{ atomic.Int64 }

func (c *queryCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*queryCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestAFloodOfRefusalsCostsPostgresNothingPerCallAndOthersAreServed(t *testing.T) {
	t.Parallel()
	const clients, each = 50, 200
	w, queries := newWorld(t), new(queryCounter)
	n := w.start(func(c *enforce.Config) {
		traced := c.Pool.Config()
		traced.ConnConfig.Tracer = queries
		var err error
		c.Pool, err = pgxpool.NewWithConfig(background, traced)
		require.NoError(t, err)
		t.Cleanup(c.Pool.Close)
	})
	spent, revoked, other := w.partner(quota(1)), w.partner(quota(1)), w.partner(quota(1000))
	require.True(t, spent.call(1).Allowed)
	revoked.revokeKey()
	require.Positive(t, queries.Load())

	for reason, secret := range map[client.Reason]func(call int) string{
		client.KeyInvalid:    func(call int) string { return fmt.Sprint("hr_unknown_", call) },
		client.KeyRevoked:    func(int) string { return revoked.secret },
		client.QuotaExceeded: func(int) string { return spent.secret },
	} {
		began, before := time.Now(), queries.Load()
		var flood sync.WaitGroup
		for c := range clients {
			flood.Go(func() {
				for i := range each {
					d, _ := n.Check(background, get(secret(c*each+i), "/"))
					assert.Equal(t, reason, d.Reason)
					if i == each/2 {
						d, _ = n.Check(background, other.request(1))
						assert.True(t, d.Allowed)
					}
				}
			})
		}
		flood.Wait()
		// Flushes and polls go by the clock, however many calls there are.
		const queriesPerSecond = 200
		assert.Less(t, float64(queries.Load()-before), queriesPerSecond*(1+time.Since(began).Seconds()), reason)
	}
	assert.Equal(t, int64(clients*each), spent.totals().Refused)
	assert.Equal(t, int64(3*clients), other.totals().Units())
}
