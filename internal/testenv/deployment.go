package testenv

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Topology is a way to run Redis.
type Topology string

// The topologies. Valkey is a single server, and a Cluster has three masters.
const (
	Single   Topology = "single"
	Sentinel Topology = "sentinel"
	Cluster  Topology = "cluster"
	Valkey   Topology = "valkey"
)

// ChosenTopology returns the topology in HEADROOM_TEST_REDIS, or Single.
func ChosenTopology() Topology { return cmp.Or(Topology(os.Getenv("HEADROOM_TEST_REDIS")), Single) }

// ACL is the rules that the manual gives for Headroom's Redis user.
const ACL = "~headroom:* +@read +@write +@scripting +@connection -@dangerous +time +info +cluster|shards +cluster|slots"

// MasterName is what a deployment's Sentinel calls its primary.
const MasterName = "headroom"

// Layout describes a deployment.
type Layout struct {
	Topology Topology
	// Replicas gives each primary of Sentinel or Cluster a replica that takes over within seconds.
	Replicas bool
	// Env is NAME=VALUE for the servers that hold data.
	Env []string
}

// Deployment is the Redis servers of one test.
type Deployment struct {
	// URL and Mode are a node's settings. The URL's user is held to the ACL.
	URL, Mode string
	// Client may do anything.
	Client redis.UniversalClient
	// Servers hold the data.
	Servers []*Redis
	// Sentinel is nil in other topologies.
	Sentinel *redis.SentinelClient

	t      testing.TB
	layout Layout
}

// Deploy starts a deployment, and returns once it takes writes.
func Deploy(t testing.TB, layout Layout) *Deployment {
	t.Helper()
	d := &Deployment{t: t, layout: layout, Mode: string(layout.Topology)}
	switch layout.Topology {
	case Single, Valkey:
		server := d.addServer()
		d.URL, d.Mode, d.Client = "redis://headroom:secret@"+server.Addr, string(Single), server.Client
	case Sentinel:
		d.deploySentinel()
	case Cluster:
		d.deployCluster()
	default:
		require.Failf(t, "unknown topology", "%q is none of single, sentinel, cluster and valkey", layout.Topology)
	}
	d.AwaitHealth()
	return d
}

func (d *Deployment) addServer() *Redis {
	d.t.Helper()
	program := "redis-server"
	if d.layout.Topology == Valkey {
		program = valkey(d.t)
	}
	server := newRedis(d.t, slices.Concat([]string{"env"}, d.layout.Env, []string{program}), func() []string {
		settings := append([]string{"--repl-diskless-sync-delay", "0", "--user", "headroom", "on", ">secret"}, strings.Fields(ACL)...)
		if d.layout.Topology != Cluster {
			return settings
		}
		timeout := map[bool]string{true: "2000", false: "60000"}[d.layout.Replicas]
		return append(settings, "--cluster-enabled", "yes", "--cluster-port", Port(), "--cluster-announce-ip", "127.0.0.1",
			"--cluster-node-timeout", timeout, "--cluster-replica-validity-factor", "0", "--cluster-require-full-coverage", "no",
			"--cluster-allow-replica-migration", "no")
	})
	d.Servers = append(d.Servers, server)
	return server
}

func valkey(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("valkey-server")
	require.NoError(t, err, "`make test-scale-out` installs Valkey")
	return path
}

func (d *Deployment) deploySentinel() {
	d.t.Helper()
	primary := d.addServer()
	if d.layout.Replicas {
		d.addServer().Follow(primary)
		// Sentinel would otherwise hear of the replica only at its second look, after 10 s.
		d.await("the replica connects", func() bool { return d.Servers[1].replicates() })
	}
	config := filepath.Join(d.t.TempDir(), "sentinel.conf")
	require.NoError(d.t, os.WriteFile(config, fmt.Appendf(nil,
		"sentinel monitor %[1]s %[2]s 1\nsentinel down-after-milliseconds %[1]s 1500\nsentinel failover-timeout %[1]s 4000\n",
		MasterName, strings.Replace(primary.Addr, ":", " ", 1)), 0o600))
	sentinel := newRedis(d.t, []string{"redis-server", config, "--sentinel"}, func() []string { return nil })
	d.URL = sentinel.URL + "?username=headroom&password=secret&master_name=" + MasterName
	d.Sentinel = redis.NewSentinelClient(&redis.Options{Addr: sentinel.Addr})
	d.Client = redis.NewFailoverClient(&redis.FailoverOptions{MasterName: MasterName, SentinelAddrs: []string{sentinel.Addr}})
	d.t.Cleanup(func() { _, _ = d.Client.Close(), d.Sentinel.Close() })
}

func (d *Deployment) deployCluster() {
	d.t.Helper()
	const masters, slots = 3, 16384
	ctx := context.Background()
	for i := range masters {
		master := d.addServer()
		require.NoError(d.t, master.Client.ClusterAddSlotsRange(ctx, i*slots/masters, (i+1)*slots/masters-1).Err())
		require.NoError(d.t, master.Client.Do(ctx, "cluster", "set-config-epoch", i+1).Err())
	}
	for i := 0; d.layout.Replicas && i < masters; i++ {
		d.addServer()
	}
	var addrs []string
	for i, server := range d.Servers {
		host, port, _ := strings.Cut(server.Addr, ":")
		bus := server.settings[slices.Index(server.settings, "--cluster-port")+1]
		for _, other := range d.Servers[:i] {
			require.NoError(d.t, other.Client.Do(ctx, "cluster", "meet", host, port, bus).Err())
		}
		addrs = append(addrs, server.Addr)
	}
	for i, replica := range d.Servers[masters:] {
		id := d.Servers[i].Client.ClusterMyID(ctx).Val()
		d.await("a replica finds its master", func() bool { return replica.Client.ClusterReplicate(ctx, id).Err() == nil })
	}
	d.URL = "redis://headroom:secret@" + addrs[0] + "?addr=" + strings.Join(addrs[1:], "&addr=")
	d.Client = clusterClient{redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs})}
	d.t.Cleanup(func() { _ = d.Client.Close() })
}

func (d *Deployment) await(what string, condition func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(50 * time.Millisecond) {
		require.True(d.t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}
