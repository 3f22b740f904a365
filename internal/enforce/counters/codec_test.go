package counters

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/usage"
)

func adjustment() (Batch, usage.Entry) {
	call := Call{
		Op: Adjust, Cost: 12, Mark: usage.Mark{ID: [16]byte{9}, At: 1, Expires: 2, Value: 3},
		Origin: usage.Origin{Account: 1, Key: 2, Endpoint: 3, Period: 1_800_000_000, Minute: 5}, Tariff: usage.Tariff{Price: 6, Since: 7},
	}
	included := usage.Counter{Account: 1, Period: call.Period, Kind: usage.Included}
	note := appendNote(nil, &call)
	packed := appendShorts(append(appendNumbers(nil, 1000, 1, int64(len(note))), byte(Charged)), 3, 4)
	packed = appendNumbers(packed, counterSlot(included), 10, 77, 100)
	return Batch(append(packed, note...)), usage.Entry{
		Origin: call.Origin, Tariff: call.Tariff, Mark: call.Mark, Unbilled: 2,
		Draws: []usage.Draw{{Counter: included, Units: 10, Gen: 77}},
	}
}

func TestABatchReadsAsEntries(t *testing.T) {
	t.Parallel()
	batch, want := adjustment()
	var got []usage.Entry
	require.NoError(t, batch.Entries(func(e *usage.Entry) { got = append(got, *e.Clone()) }))
	assert.Equal(t, []usage.Entry{want}, got)
}

func FuzzBatchEntries(f *testing.F) {
	batch, _ := adjustment()
	for length := range len(batch) + 1 {
		f.Add(string(batch[:length]))
	}
	f.Fuzz(func(t *testing.T, packed string) {
		var draws int
		_ = Batch(packed).Entries(func(e *usage.Entry) { draws += len(e.Draws) })
		assert.LessOrEqual(t, draws*3*numberSize, len(packed))
	})
}

func TestTheClockFollowsRedisButNotASlowReply(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{-5 * time.Hour, 5 * time.Hour} {
		clock := NewClock(nil)
		clock.observe(time.Now().Add(skew).UnixMilli(), time.Now())
		assert.WithinDuration(t, time.Now().Add(skew), clock.Now(), time.Minute)

		longAgo := time.Now().Add(-time.Hour)
		clock.observe(longAgo.Add(skew).UnixMilli(), longAgo)
		assert.WithinDuration(t, time.Now().Add(skew), clock.Now(), time.Minute)
	}
}

func TestAWrongRedisURLIsNamedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	for address, mode := range map[string]Mode{
		"redis://:hunter2%@127.0.0.1": Single, "http://:hunter2@127.0.0.1": Cluster,
		"redis://:hunter2@127.0.0.1/x": Sentinel, "redis://:hunter2@127.0.0.1": "ring",
	} {
		_, err := Connect(t.Context(), address, mode)
		require.ErrorContains(t, err, "Redis URL")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
