package counters

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

var cpuSeconds = regexp.MustCompile(`used_cpu_(?:sys|user):([\d.]+)`)

// forgetful is a journal that keeps nothing.
type forgetful struct{ Journal }

func (forgetful) Full() bool                         { return false }
func (forgetful) Ran(usage.Lane, int64, Batch, bool) {}

// BenchmarkScript reports Redis's CPU for each decision, by its path and the size of the batch.
func BenchmarkScript(b *testing.B) {
	const accounts = 1000
	server := testenv.NewRedis(b)
	client, err := Connect(b.Context(), server.URL, Single)
	require.NoError(b, err)
	shard := NewShards(Config{Client: client, Count: 1, Timeout: time.Minute, Clock: NewClock(nil), Log: slog.Default()})[0]
	_, err = shard.Verify(b.Context(), usage.Progress{})
	require.NoError(b, err)

	plan := &policy.Plan{Shape: 1, Limits: []policy.Limit{
		{Units: 1e9, Capacity: 1e9, Window: 86_400_000}, {Units: 1e9, Capacity: 1e9, Window: 3600_000},
	}}
	calls := make([]*Call, accounts)
	var rows []usage.Row
	for i := range calls {
		included := usage.Counter{Account: int64(i + 1), Period: 1_800_000_000, Kind: usage.Included}
		calls[i] = &Call{
			Cost: 1, Until: policy.Never, Plan: plan, Allowances: []usage.Allowance{{Counter: included, Size: 1e12}},
			Origin: usage.Origin{Account: included.Account, Period: included.Period},
		}
		rows = append(rows, usage.Row{Counter: included})
	}
	for part := range slices.Chunk(rows, MostLoaded) {
		_, err := shard.Load(b.Context(), part, true)
		require.NoError(b, err)
	}
	cpu := func() (seconds float64) {
		for _, found := range cpuSeconds.FindAllStringSubmatch(server.Client.Info(b.Context(), "cpu").Val(), -1) {
			value, _ := strconv.ParseFloat(found[1], 64)
			seconds += value
		}
		return seconds
	}

	l := newLane(shard, forgetful{})
	for _, load := range []struct {
		name string
		size int
	}{{"tab", 1}, {"tab", 32}, {"tab", 128}, {"weighed", 1}, {"weighed", 32}, {"weighed", 128}} {
		size := load.size
		b.Run(fmt.Sprint(load.name, "/", size), func(b *testing.B) {
			before := cpu()
			for b.Loop() {
				first := rand.IntN(accounts - size)
				l.taken, l.since = calls[first:first+size], time.Now()
				l.pack()
				require.NoError(b, l.exchange())
				for _, c := range l.taken {
					c.decode()
					switch tab := c.NewTab(0); {
					case load.name == "weighed" || c.Status == Missed:
						c.Tab = nil
					case tab != nil:
						c.Tab, c.WeightRoom, c.CostRoom = tab, MostOnTab, MostOnTab
					}
				}
				if l.seq%500 == 0 {
					require.NoError(b, shard.Trim(b.Context(), l.id.ID, l.seq))
				}
			}
			b.ReportMetric((cpu()-before)*1e6/float64(b.N*size), "redis-µs/decision")
		})
	}
}
