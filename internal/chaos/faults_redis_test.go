package chaos

import (
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/testenv"
)

func (s *site) command(server *testenv.Redis, args ...any) {
	require.NoError(s.t, server.Client.Do(s.t.Context(), args...).Err(), args)
}

func (s *site) restartRedisEmpty() {
	server := s.anyPrimary()
	s.surge()
	server.Kill()
	server.Unsave()
	s.outage()
	server.Start()
}

func (s *site) restartRedisFromSnapshot() {
	server := s.anyPrimary()
	s.surge()
	server.Save()
	s.pause(200, 1000)
	s.surge()
	server.Kill()
	s.outage()
	server.Start()
}

func (s *site) flushRedis() {
	server := s.anyPrimary()
	s.surge()
	s.command(server, "flushall")
}

func (s *site) fillRedis(policy string) {
	server := s.anyPrimary()
	s.surge()
	s.command(server, "config", "set", "maxmemory-policy", policy, "maxmemory", 1)
	s.outage()
	s.command(server, "config", "set", "maxmemory-policy", "noeviction", "maxmemory", 0)
}

func (s *site) hangRedis() {
	server := s.anyPrimary()
	s.surge()
	server.Pause()
	defer server.Resume()
	s.outage()
}

// swallowReplies may last long enough for another node to adopt the batch in doubt.
func (s *site) swallowReplies() {
	relay := s.anyNode().toRedis
	s.surge()
	relay.Set(testenv.Deaf)
	s.outage()
	time.Sleep(time.Duration(s.random.IntN(3)/2) * 6 * time.Second)
	relay.Set(testenv.Passing)
}

// killPrimary first cuts its replica off, so that the failover loses writes.
func (s *site) killPrimary() {
	primary, _ := s.busyPrimary()
	replicas := s.redis.Replicas(primary)
	require.Len(s.t, replicas, 1)
	replica := replicas[0]
	s.command(replica, "config", "set", "masterauth", "wrong")
	s.command(replica, "client", "kill", "type", "master")
	s.pause(300, 800)
	s.surge()
	primary.Kill()
	s.await("the replica takes over", func() bool { return slices.Contains(s.redis.Primaries(), replica) })
	s.command(replica, "config", "set", "masterauth", "")
	s.outage()
	primary.Start()
}

// demotePrimary leaves two primaries for a moment, and the old one's sockets open.
func (s *site) demotePrimary() {
	old := s.anyPrimary()
	s.await("Sentinel begins a failover", func() bool { return s.redis.Sentinel.Failover(s.t.Context(), testenv.MasterName).Err() == nil })
	s.await("the replica takes over", func() bool {
		return slices.ContainsFunc(s.redis.Primaries(), func(r *testenv.Redis) bool { return r != old })
	})
	s.outage()
}

// busyPrimary returns the primary of the one account that has a log limit, and that log's key.
func (s *site) busyPrimary() (primary *testenv.Redis, key string) {
	s.redis.AwaitHealth()
	s.await("an account has a log", func() bool {
		for _, server := range s.redis.Primaries() {
			if logs := server.Client.Keys(s.t.Context(), "*:log:*").Val(); len(logs) > 0 {
				primary, key = server, logs[0]
			}
		}
		return primary != nil
	})
	return primary, key
}

// moveSlot moves a busy shard slowly, so that its keys are on two masters.
func (s *site) moveSlot() {
	ctx := s.t.Context()
	from, log := s.busyPrimary()
	to := slices.DeleteFunc(s.redis.Primaries(), func(r *testenv.Redis) bool { return r == from })[s.random.IntN(2)]
	slot, heir := from.Client.ClusterKeySlot(ctx, log).Val(), to.Client.ClusterMyID(ctx).Val()
	s.command(to, "cluster", "setslot", slot, "importing", from.Client.ClusterMyID(ctx).Val())
	s.command(from, "cluster", "setslot", slot, "migrating", heir)
	host, port, _ := strings.Cut(to.Addr, ":")
	for part := 4; ; part *= 2 {
		keys, err := from.Client.ClusterGetKeysInSlot(ctx, int(slot), part).Result()
		if require.NoError(s.t, err); len(keys) == 0 {
			break
		}
		for _, key := range keys {
			s.command(from, "migrate", host, port, key, 0, 30_000)
		}
		s.pause(50, 300)
	}
	s.command(to, "cluster", "setslot", slot, "node", heir)
	s.command(from, "cluster", "setslot", slot, "node", heir)
}
