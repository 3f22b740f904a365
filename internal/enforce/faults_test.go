package enforce_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

// aCall is in each batch that holds a call on a tab with no rate limit and 1,000 units left: its two bounds.
var aCall = []byte{0xff, 0xff, 0xff, 0x7f, 0xe8, 0x03, 0, 0}

func TestAnEmptiedRedisGetsAQuotaBackOnceFromTwoNodes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	w.start()
	p := w.partner(quota(100))
	require.Equal(t, 60, p.storm(60, 10, 1))
	require.NoError(t, w.redis.Client.FlushAll(background).Err())
	require.Equal(t, 2, p.storm(2, 2, 1))
	p.awaitUnits(62)
	p.awaitLeft(w.nodes[0], 38)
}

func TestAnEmptiedRedisGetsGrantsCapsAndPotsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	w.start()
	plan := limited(plans.Fixed, 50, 60)
	plan.Quota = &plans.Quota{Units: 100}
	p := w.partner(plan)
	p.grant(grants.Input{BurstTokens: 25, ExtraUnits: 40, EndsAt: new(w.clock.Now().Add(time.Hour))})
	p.setCap(p.key, new(int64(500)))
	w.clock.Advance(time.Second)
	require.Equal(t, 60, p.storm(60, 10, 1))
	require.NoError(t, w.redis.Client.FlushAll(background).Err())
	require.Equal(t, 2, p.storm(2, 2, 1))
	p.awaitUnits(62)
	p.awaitLeft(w.nodes[0], 78)
	assert.Equal(t, usage.Classes{Granted: 40, Included: 22}, p.totals().Classes)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		w.clock.Advance(100 * time.Millisecond)
		u := w.nodes[1].Usage(background, p.secret, new(enforce.Decision))
		assert.Equal(t, []int64{438, 0, 15}, []int64{u.KeyCap.Remaining, u.Grants[0].UnitsRemaining, u.Grants[0].TokensRemaining})
	}, patience, glance)
}

func TestAnOldSnapshotIsNoticed(t *testing.T) {
	t.Parallel()
	for name, restartNode := range map[string]bool{"by the running node": false, "by a node that starts later": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			n := w.start()
			p := w.partner(quota(100))
			require.True(t, p.call(20).Allowed)
			w.redis.Save()
			require.True(t, p.call(80).Allowed)
			if restartNode {
				require.NoError(t, n.Close(background))
				w.nodes = nil
			}
			w.redis.Kill()
			w.redis.Start()
			if restartNode {
				w.start()
			}
			assert.Equal(t, client.QuotaExceeded, p.call(1).Reason)
			require.NoError(t, w.nodes[0].Drain(p.ID))
			assert.Equal(t, int64(100), p.totals().Units(), "the snapshot's journal is not applied again")
		})
	}
}

func TestAReplyThatIsCutOffChargesOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(1000))
	require.True(t, p.call(0).Allowed)
	n.toRedis.Set(testenv.Cutting, aCall...)
	d := p.call(10)
	require.Equal(t, testenv.Passing, n.toRedis.Mode(), "the cut happened")
	assert.Equal(t, int64(990), number(d, client.HeaderQuotaRemaining))
	assert.Empty(t, d.Headers.Get(client.HeaderDegraded))
	assert.Equal(t, int64(10), p.totals().Units())
}

func TestABatchThatRanUnansweredIsCancelled(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ closed, adopted, lost bool }{
		"degraded":                     {},
		"closed":                       {closed: true},
		"adopted meanwhile":            {adopted: true},
		"lost with Redis":              {lost: true},
		"adopted, and lost with Redis": {adopted: true, lost: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			n := w.start(func(config *enforce.Config) { config.RedisTimeout, config.FailClosed = time.Second, c.closed })
			other := w.start()
			p := w.partner(quota(1000))
			require.True(t, p.call(5).Allowed)

			n.toRedis.Set(testenv.Deaf)
			d := p.call(10)
			require.Equal(t, !c.closed, d.Allowed)
			want := map[bool]int64{true: 5, false: 15}[c.closed]
			if c.adopted {
				require.NoError(t, n.Flush(background))
				require.NoError(t, other.Drain(p.ID))
				assert.Equal(t, want, p.ledger(w.clock.Now()).Units(), "so it would be if the node were killed now")
				p.awaitLeft(other, 1000-want)
			}
			if c.lost {
				require.NoError(t, w.redis.Client.FlushAll(background).Err())
			}
			n.toRedis.Set(testenv.Passing)

			p.awaitLeft(n, 1000-want)
			p.awaitUnits(want)
			require.NoError(t, other.Drain(p.ID))
			assert.Equal(t, want, p.totals().Units())
		})
	}
}

func TestAnotherNodeAppliesAJournalThatIsLeft(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stuck := w.start()
	p := w.partner(quota(1000))
	require.True(t, p.call(0).Allowed)
	stuck.toPostgres.Set(testenv.Refusing)
	require.Equal(t, 500, p.storm(500, 50, 1))
	w.startApart()
	p.awaitUnits(500)

	stuck.toPostgres.Set(testenv.Passing)
	require.Eventually(t, func() bool { return stuck.Flush(background) == nil }, patience, glance)
	assert.Equal(t, int64(500), p.totals().Units(), "its owner delivers it too")
}

func TestAFlushWhoseCommitIsNotConfirmedCountsOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(40))
	require.True(t, p.call(0).Allowed)
	w.flush()
	n.toPostgres.Set(testenv.Cutting, []byte("commit")...)
	require.True(t, p.call(40).Allowed)
	require.False(t, p.call(1).Allowed)
	require.Eventually(t, func() bool { return n.toPostgres.Mode() == testenv.Passing && n.Flush(background) == nil }, patience, glance)
	totals := p.totals()
	assert.Equal(t, []int64{40, 1}, []int64{totals.Units(), totals.Refused})
}

func TestANodeDecidesWhilePostgresIsDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p, unseen := w.partner(quota(100)), w.partner(quota(10))
	require.True(t, p.call(60).Allowed)

	n.toPostgres.Set(testenv.Refusing)
	assert.Equal(t, 20, p.storm(20, 5, 1))
	assert.Equal(t, 10, unseen.storm(30, 5, 1))
	require.NoError(t, w.redis.Client.FlushAll(background).Err())
	assert.Equal(t, int64(20), number(p.call(0), client.HeaderQuotaRemaining), "from what the node last knew")
	assert.Equal(t, 20, p.storm(50, 5, 1))

	n.toPostgres.Set(testenv.Passing)
	p.awaitUnits(100)
	unseen.awaitUnits(10)
	p.awaitLeft(n, 0)
}

func TestNodesDecideAloneWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	one, two := w.start(impatient), w.start(impatient)
	p, paced := w.partner(quota(100)), w.partner(limited(plans.Sliding, 10, 10))
	for _, n := range w.nodes {
		p.awaitLeft(n, 100)
	}
	require.True(t, p.call(70).Allowed)
	p.awaitLeft(two, 30)

	w.redis.Pause()
	assert.Equal(t, 60, storms(p, one, 50)+storms(p, two, 50), "each node spends what it last knew")
	refused := p.call(1)
	assert.Equal(t, []string{"quota_exceeded", "true"}, []string{string(refused.Reason), refused.Headers.Get(client.HeaderDegraded)})
	assert.Equal(t, client.KeyInvalid, w.check(one, get("hr_unknown", "/")).Reason)

	id := paced.hold(10)
	assert.Equal(t, []string{"rate_limited", "rate", "2"}, refusal(paced.call(2)))
	w.clock.Advance(2 * time.Second)
	assert.True(t, paced.call(2).Allowed)
	require.NoError(t, two.Settle(background, id, 4))
	require.NoError(t, one.Settle(background, id, 4))

	w.redis.Resume()
	p.awaitLeft(one, 0)
	p.awaitLeft(two, 0)
	p.awaitUnits(130)
	paced.awaitUnits(6)
	assert.Equal(t, int64(100), p.totals().Included)
}

func storms(p *partner, n *node, calls int) (allowed int) {
	for range calls {
		if p.check(n, p.request(1)).Allowed {
			allowed++
		}
	}
	return allowed
}

func TestAHoldFromAnOutageSettlesAfterIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(impatient)
	p := w.partner(plans.Input{Quota: &plans.Quota{Units: 10, Overage: plans.Bill}})
	n.toRedis.Set(testenv.Refusing)
	id := p.hold(25)
	n.toRedis.Set(testenv.Passing)
	p.awaitLeft(n, 0)
	require.NoError(t, n.Settle(background, id, 8))
	p.awaitLeft(n, 2)
	assert.Equal(t, usage.Classes{Included: 8}, p.totals().Classes)
}

func TestAFullRedisChargesNothingByHalves(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(impatient)
	plan := limited(plans.Log, 1000, 60)
	plan.Quota = &plans.Quota{Units: 100}
	p := w.partner(plan)
	require.True(t, p.call(10).Allowed)
	require.NoError(t, w.redis.Client.ConfigSet(background, "maxmemory", "1").Err())
	assert.Equal(t, "true", p.call(5).Headers.Get(client.HeaderDegraded))
	require.NoError(t, w.redis.Client.ConfigSet(background, "maxmemory", "0").Err())
	p.awaitLeft(n, 85)
	p.awaitUnits(15)
}

func TestAClosedNodeRefusesAndHasFlushed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(plans.Input{})
	require.True(t, p.call(1).Allowed)
	allowed := make(chan int)
	go func() { allowed <- p.storm(20_000, 50, 1) }()
	require.NoError(t, n.Close(background))
	assert.Equal(t, int64(1+<-allowed), p.ledger(w.clock.Now()).Units())
	assert.Equal(t, client.Unavailable, p.call(1).Reason)
}

// Whatever fails, one thing at a time, the ledger ends at what the clients
// were allowed, and Redis at what the ledger has.
func TestTheLedgerEqualsWhatClientsCountedUnderFaults(t *testing.T) {
	t.Parallel()
	const size = 1_000_000_000
	w := newWorld(t)
	w.start(impatient)
	w.start(impatient)
	partners := []*partner{w.partner(quota(size)), w.partner(quota(size)), w.partner(quota(size))}
	counted := make([]atomic.Int64, len(partners))

	ctx, stop := context.WithCancel(background)
	var clients sync.WaitGroup
	for i := range 6 {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
				who, cost := random.IntN(len(partners)), 1+random.Int64N(9)
				req := partners[who].request(cost)
				req.HoldSeconds = 3600
				d, err := w.nodes[i%2].Check(background, req)
				if !assert.NoError(t, err) || !d.Allowed {
					continue
				}
				if random.IntN(4) == 0 {
					cost = random.Int64N(12)
					for w.nodes[random.IntN(2)].Settle(background, d.HoldID, cost) != nil {
						time.Sleep(glance)
					}
				}
				counted[who].Add(cost)
			}
		})
	}

	random := rand.New(rand.NewPCG(2, 2))
	pause := func() { time.Sleep(time.Duration(50+random.IntN(350)) * time.Millisecond) }
	during := func(r *testenv.Relay, mode testenv.RelayMode) { r.Set(mode); pause(); r.Set(testenv.Passing) }
	faults := []func(n *node){
		func(*node) { assert.NoError(t, w.redis.Client.FlushAll(background).Err()) },
		func(*node) { w.redis.Save(); pause(); w.redis.Kill(); pause(); w.redis.Start() },
		func(*node) { w.redis.Pause(); pause(); w.redis.Resume() },
		func(*node) { assert.NoError(t, w.redis.Client.ScriptFlush(background).Err()) },
		func(n *node) { during(n.toRedis, testenv.Deaf) },
		func(n *node) { during(n.toRedis, testenv.Refusing) },
		func(n *node) { n.toRedis.Set(testenv.Cutting, []byte("evalsha")...) },
		func(n *node) { during(n.toPostgres, testenv.Refusing) },
		func(n *node) { n.toPostgres.Set(testenv.Cutting, []byte("commit")...) },
		func(n *node) { _ = n.Drain(partners[0].ID) },
	}
	for round := range 3 {
		for _, i := range random.Perm(len(faults)) {
			faults[i](w.nodes[(round+i)%2])
			pause()
		}
	}
	stop()
	clients.Wait()

	for i, p := range partners {
		t.Logf("%s was allowed %d units", p.Slug, counted[i].Load())
		require.Positive(t, counted[i].Load())
		p.awaitLeft(w.nodes[i%2], size-counted[i].Load())
		p.awaitUnits(counted[i].Load())
	}
}
