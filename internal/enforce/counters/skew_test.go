package counters

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

func TestANodeWhoseClockIsSlowMintsNoTokens(t *testing.T) {
	t.Parallel()
	client, err := Connect(t.Context(), testenv.NewRedis(t).URL, Single)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	included := usage.Counter{Account: 1, Period: 1_800_000_000, Kind: usage.Included}
	var nodes []*lane
	for _, skew := range []time.Duration{0, -5 * time.Second} {
		shard := NewShards(Config{Client: client, Count: 1, Timeout: time.Minute, Clock: NewClock(nil), Log: slog.Default()})[0]
		_, err = shard.Verify(t.Context(), usage.Progress{})
		require.NoError(t, err)
		_, err = shard.Load(t.Context(), []usage.Row{{Counter: included}}, true)
		require.NoError(t, err)
		// Batches that are sent and not delivered never correct it.
		shard.Clock.offset.Store(skew.Milliseconds())
		nodes = append(nodes, newLane(shard, nil))
	}
	call := &Call{
		Cost: 1, Until: policy.Never, Origin: usage.Origin{Account: 1, Period: included.Period},
		Plan:       &policy.Plan{Limits: []policy.Limit{{Algorithm: policy.Bucket, Units: 1, Window: 1000, Capacity: 10}}},
		Allowances: []usage.Allowance{{Counter: included, Size: 1e12}},
	}

	began, passed := time.Now(), 0
	for i := 0; i < 100 || time.Since(began) < 1500*time.Millisecond; i++ {
		l := nodes[i%len(nodes)]
		l.since = time.Now()
		l.pack()
		l.request.add(call)
		batch, err := l.send()
		require.NoError(t, err)
		l.seq++
		passed += batch.Charged()
		time.Sleep(5 * time.Millisecond)
	}
	assert.GreaterOrEqual(t, passed, 10)
	assert.LessOrEqual(t, passed, 10+int((time.Since(began)+time.Millisecond).Seconds()))
}
