package chaos

import (
	"encoding/binary"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/testenv"
)

// fault breaks a site while its load runs, and mends it.
type fault struct {
	name   string
	inject func(*site)
	// on names the topologies where it can happen. Nil is all.
	on []string
	// A long fault is dealt once to each topology.
	long bool
}

// relayed is the topologies in which each node has a relay to Redis.
var relayed = []string{"single", "valkey", "pgbouncer"}

var faults = []fault{
	{name: "node-kill", inject: (*site).killNode},
	{name: "node-kill-in-doubt", inject: (*site).killNodeInDoubt, on: relayed},
	{name: "node-freeze", inject: (*site).freezeNode},
	{name: "node-roll", inject: (*site).rollNodes},
	{name: "clock-skew", inject: (*site).skewClock},

	{name: "redis-empty", inject: (*site).restartRedisEmpty},
	{name: "redis-snapshot", inject: (*site).restartRedisFromSnapshot},
	{name: "redis-flushall", inject: (*site).flushRedis},
	{name: "redis-full", inject: func(s *site) { s.fillRedis("noeviction") }},
	{name: "redis-evict", inject: func(s *site) { s.fillRedis("allkeys-random") }},
	{name: "redis-hang", inject: (*site).hangRedis},
	{name: "redis-cut", inject: (*site).cutReplies, on: relayed},
	{name: "redis-deaf", inject: (*site).swallowReplies, on: relayed},
	{name: "sentinel-failover", inject: (*site).killPrimary, on: []string{"sentinel"}},
	{name: "sentinel-demote", inject: (*site).demotePrimary, on: []string{"sentinel"}},
	{name: "cluster-failover", inject: (*site).killPrimary, on: []string{"cluster"}},
	{name: "cluster-move", inject: (*site).moveSlot, on: []string{"cluster"}},

	{name: "postgres-kill", inject: func(s *site) { s.removePostgres(0) }},
	{name: "postgres-away", inject: func(s *site) { s.removePostgres(2 * time.Minute) }, long: true},
	{name: "postgres-silent", inject: (*site).dropPostgresConnections},
	{name: "postgres-cut", inject: (*site).cutCommits},
}

// outage lasts about as long as a node waits for Redis, or up to four times that.
func (s *site) outage() {
	s.pause(int(redisTimeout.Milliseconds())/2, 4*int(redisTimeout.Milliseconds()))
}

// killNode first lets land what a busy machine made the node decide alone, which only its memory holds.
func (s *site) killNode() {
	n := s.anyNode()
	p := n.process.Load()
	s.await("the node is well", func() bool { return s.isZero(n, "redis_shards_down", "ledger_waiting_entries") })
	s.load.burst(30)
	s.pause(5, 40)
	s.surge()
	p.killed.Store(true)
	p.Signal(s.t, syscall.SIGKILL)
	p.shunned.Store(true)
	p.Wait(s.t)
	s.launch(n)
}

// killNodeInDoubt kills a node that has answered, and recorded, calls whose batch ran unheard.
func (s *site) killNodeInDoubt() {
	n := s.anyNode()
	s.surge()
	n.toRedis.Set(testenv.Deaf)
	s.await("the node gives up on Redis", func() bool { return !s.isZero(n, "redis_shards_down") })
	p := n.process.Load()
	p.shunned.Store(true)
	s.await("the node has flushed", func() bool { return len(p.inFlight) == 0 && s.isZero(n, "ledger_waiting_entries") })
	p.killed.Store(true)
	p.Stop(s.t, syscall.SIGKILL)
	n.toRedis.Set(testenv.Passing)
	s.launch(n)
}

func (s *site) freezeNode() {
	p := s.anyNode().process.Load()
	s.surge()
	p.Signal(s.t, syscall.SIGSTOP)
	defer p.Signal(s.t, syscall.SIGCONT)
	time.Sleep(20 * time.Second)
}

// rollNodes sends calls to each node until it has gone.
func (s *site) rollNodes() {
	for _, n := range s.nodes {
		p := n.process.Load()
		logged := len(p.Stderr.String())
		s.await("the node is well", func() bool { return s.isZero(n, "redis_shards_down") })
		s.surge()
		p.stopping.Store(true)
		assert.Zero(s.t, p.Stop(s.t, syscall.SIGTERM), "a node's exit status")
		p.shunned.Store(true)
		s.launch(n)
		// On a busy machine Redis may time out meanwhile, which is another cause.
		if !strings.Contains(p.Stderr.String()[logged:], "deciding in Redis") {
			assert.Zero(s.t, p.failed.Load(), "calls that a stopping node accepted and failed")
		}
	}
}

// skewClock moves Redis's clock against the nodes' and back. Go's own cannot be moved from outside.
func (s *site) skewClock() {
	for _, seconds := range []int64{[]int64{-120, -5, 5, 120}[s.random.IntN(4)], 0} {
		s.surge()
		_, err := s.clock.WriteAt(binary.NativeEndian.AppendUint64(nil, uint64(seconds)), 0)
		require.NoError(s.t, err)
		s.await("Redis's clock has moved", func() bool {
			return (time.Until(s.redis.Servers[0].Client.Time(s.t.Context()).Val()) - time.Duration(seconds)*time.Second).Abs() < time.Second
		})
		s.outage()
	}
}

func (s *site) removePostgres(away time.Duration) {
	s.surge()
	s.pause(0, 100)
	s.killPostgres()
	time.Sleep(away)
	s.outage()
	s.startPostgres()
}

func (s *site) dropPostgresConnections() {
	s.surge()
	s.toPostgres.Forget()
	s.pause(5000, 7000)
}

func (s *site) cutCommits() { s.cut(s.toPostgres, "commit") }

func (s *site) cutReplies() { s.cut(s.anyNode().toRedis, "evalsha") }

func (s *site) cut(relay *testenv.Relay, trigger string) {
	for range 5 {
		relay.Set(testenv.Cutting, []byte(trigger)...)
		s.await("a reply is cut off", func() bool { return relay.Mode() == testenv.Passing })
	}
}
