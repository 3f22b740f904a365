package plans_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/plans"
)

const ticksPerSecond = 4

// limiter is a naive model of a limit, which keeps every call by its tick.
type limiter struct {
	plans.Limit
	offset int64
	spent  []int64
}

func (m *limiter) sum(from, to int64) (units int64) {
	for _, n := range m.spent[max(from, 0):min(max(to, 0), int64(len(m.spent)))] {
		units += n
	}
	return units
}

// room returns what may be spent at the tick after the last.
func (m *limiter) room() int64 {
	now, window, limit := int64(len(m.spent)), m.WindowSeconds*ticksPerSecond, m.Limit.Limit
	elapsed := (now + m.offset) % window
	switch start := now - elapsed; m.Algorithm {
	case plans.Log:
		return limit - m.sum(now-window+1, now)
	case plans.Fixed:
		return limit - m.sum(start, now)
	case plans.Sliding:
		return limit - m.sum(start, now) - (m.sum(start-window, start)*(window-elapsed)+window-1)/window
	default:
		var owed int64
		for _, units := range m.spent {
			owed = max(0, owed+units*window-limit)
		}
		return m.AtOnce() - (owed+window-1)/window
	}
}

func drawLimit(t *rapid.T, name string, most, longest int64) plans.Limit {
	l := plans.Limit{
		Name: name, Scope: plans.ScopeAccount, Limit: rapid.Int64Range(0, most).Draw(t, "limit"), WindowSeconds: rapid.Int64Range(1, longest).Draw(t, "window"),
		Algorithm: rapid.SampledFrom([]plans.Algorithm{plans.Sliding, plans.Fixed, plans.Log, plans.Bucket}).Draw(t, "algorithm"),
	}
	if l.Algorithm == plans.Bucket {
		l.Capacity = new(rapid.Int64Range(0, most).Draw(t, "capacity"))
	}
	return l
}

func drawLimiter(t *rapid.T, l plans.Limit) *limiter {
	return &limiter{Limit: l, offset: rapid.Int64Range(0, l.WindowSeconds*ticksPerSecond-1).Draw(t, "offset")}
}

// drive spends all that the first model allows, in runs of ticks with pauses between.
func drive(t *rapid.T, each func(units int64), models ...*limiter) {
	for i, run := range rapid.SliceOfN(rapid.IntRange(0, 25), 8, 8).Draw(t, "runs") {
		for range run {
			units := max(models[0].room(), 0) * int64(i%2)
			each(units)
			for _, m := range models {
				m.spent = append(m.spent, units)
			}
		}
	}
}

func TestNoTimingOfCallsBeatsTheWorstCase(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		m := drawLimiter(t, drawLimit(t, "a", 40, 5))
		drive(t, func(int64) {}, m)
		for seconds := int64(1); seconds <= 12; seconds++ {
			for from := range int64(len(m.spent)) {
				if units := m.sum(from, from+seconds*ticksPerSecond); units > m.MostIn(seconds) {
					t.Fatalf("%d units in %d s from tick %d", units, seconds, from)
				}
			}
		}
	})
}

func TestWellTimedCallsComeCloseToTheWorstCase(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		l, seconds := drawLimit(t, "a", 400, 5), rapid.Int64Range(1, 12).Draw(t, "seconds")
		if l.Capacity != nil {
			*l.Capacity += l.Limit
		}
		// The first call comes in a window's last tick. The model's coarse ticks cost a few ticks' worth of units.
		m := &limiter{Limit: l, offset: l.WindowSeconds*ticksPerSecond - 1}
		for range seconds * ticksPerSecond {
			m.spent = append(m.spent, max(m.room(), 0))
		}
		slack := (seconds/l.WindowSeconds + 2) * (l.Limit/(l.WindowSeconds*ticksPerSecond) + 1)
		assert.InDelta(t, l.MostIn(seconds), m.sum(0, seconds*ticksPerSecond), float64(slack))
	})
}

func TestALimitThatIsSaidNeverToBindRefusesNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawLimit(t, "a", 20, 5), drawLimit(t, "b", 0, 8)
		// The smallest such limit is the likeliest to show a wrong claim.
		for b.Limit = 0; !a.Implies(b); b.Limit++ {
			if b.Capacity != nil {
				b.Capacity = new(b.Limit + 1)
			}
		}
		other := drawLimiter(t, b)
		first := drawLimiter(t, a)
		if a.Algorithm == b.Algorithm && a.WindowSeconds == b.WindowSeconds {
			// An account's equal windows have one offset.
			other.offset = first.offset
		}
		drive(t, func(units int64) { require.LessOrEqual(t, units, max(other.room(), 0)) }, first, other)
	})
}

func kinds(advice plans.Advice) []string {
	found := []string{}
	for _, note := range advice.Notes {
		found = append(found, fmt.Sprint(note.Kind, " ", note.Limit))
	}
	return found
}

func TestAProposalDrawsNoNote(t *testing.T) {
	t.Parallel()
	magnitude := rapid.Custom(func(t *rapid.T) int64 {
		return 1 + rapid.Int64Range(0, fault.MaxUnits-1).Draw(t, "n")>>rapid.IntRange(0, 40).Draw(t, "shift")
	})
	rapid.Check(t, func(t *rapid.T) {
		capacity, volume := magnitude.Draw(t, "capacity"), magnitude.Draw(t, "volume")
		dearest := rapid.Int64Range(0, min(capacity/3, 1000)).Draw(t, "dearest")
		limits, err := plans.Propose(capacity, volume, dearest)
		if err != nil {
			require.Greater(t, float64(volume), 0.15*float64(capacity)*28*86400, err)
			return
		}
		plan := plans.Plan{Limits: limits, Quota: &plans.Quota{Units: volume}}
		advice := plans.Advise(plan, endpoints.Catalog{DefaultCost: dearest}, plans.Backend{Capacity: &capacity})
		require.Empty(t, kinds(advice), limits)
		require.GreaterOrEqual(t, *advice.SustainedPerSecond*28*86400, float64(volume)*0.999999)
	})
}

func TestTheLeastCapacityStillDeliversOverAThirdOfItself(t *testing.T) {
	t.Parallel()
	limits, err := plans.Propose(1, 1_000_000, 0)
	require.NoError(t, err)
	assert.EqualValues(t, 1, limits[0].MostIn(1))
}

func TestAdvice(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	advise := func(body string, capacity int64) plans.Advice {
		advice, err := f.plans.Advise(t.Context(), admin, "", decode[plans.Input](t, body), plans.Backend{Capacity: &capacity})
		require.NoError(t, err)
		return advice
	}
	const burst = `{"name":"burst","limit":100,"window_seconds":10}`
	usual := advise(`{"limits":[`+burst+`,{"name":"hourly","limit":5000,"window_seconds":3600}],"quota":{"units":1000000}}`, 110)
	assert.Empty(t, usual.Notes)
	assert.InDelta(t, 1.389, *usual.SustainedPerSecond, 0.001)
	assert.EqualValues(t, 110, *usual.MostInSecond)
	assert.EqualValues(t, 490, *usual.Limits[1].SpentSeconds)
	assert.EqualValues(t, 199*3600, *usual.QuotaSpentSeconds)

	for limits, want := range map[string][]string{
		``: {"over_capacity "},
		`{"name":"a","limit":100,"window_seconds":10,"algorithm":"fixed"}`:      {"over_capacity a"},
		`{"name":"a","limit":1,"window_seconds":1,"scope":"key"}`:               {"over_capacity "},
		`{"name":"a","limit":1,"window_seconds":1,"shadow":true}`:               {"over_capacity "},
		`{"name":"a","limit":0,"window_seconds":1}`:                             {"quota_out_of_reach ", "cost_exceeds_limit a"},
		`{"name":"a","limit":10,"window_seconds":45}`:                           {"uneven_window a"},
		burst + `,{"name":"b","limit":1000,"window_seconds":420}`:               {"uneven_window b"},
		burst + `,{"name":"b","limit":50000,"window_seconds":3600}`:             {"never_binds b"},
		burst + `,{"name":"b","limit":36000,"window_seconds":3600}`:             {"barely_binds b"},
		burst + `,{"name":"b","limit":50,"window_seconds":3600}`:                {"never_binds burst"},
		burst + `,{"name":"b","limit":5,"window_seconds":60,"scope":"key"}`:     {},
		burst + `,{"name":"b","limit":1000000000000,"window_seconds":31622400}`: {"never_binds b"},
	} {
		assert.Equal(t, want, kinds(advise(`{"limits":[`+limits+`],"quota":{"units":1000}}`, 150)), limits)
	}
}

func TestTheBackendCapacityIsRememberedAndAuditedOnce(t *testing.T) {
	t.Parallel()
	f, ctx := setUp(t), t.Context()
	assertFault(t, f.plans.SetBackend(ctx, admin, plans.Backend{Capacity: new(int64(0))}), fault.Invalid, "backend_capacity")
	for range 2 {
		require.NoError(t, f.plans.SetBackend(ctx, admin, plans.Backend{Capacity: new(int64(200))}))
	}
	backend, err := f.plans.Backend(ctx, admin)
	require.NoError(t, err)
	assert.EqualValues(t, 200, *backend.Capacity)
	var entries int
	require.NoError(t, f.store.Pool.QueryRow(ctx, "SELECT count(*) FROM audit_log").Scan(&entries))
	assert.Equal(t, 1, entries)
}
