package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/localdb"
	"github.com/headroom/headroom/internal/testenv"
)

var layouts = map[string]testenv.Layout{
	"single":    {Topology: testenv.Single},
	"sentinel":  {Topology: testenv.Sentinel, Replicas: true},
	"cluster":   {Topology: testenv.Cluster, Replicas: true},
	"valkey":    {Topology: testenv.Valkey},
	"pgbouncer": {Topology: testenv.Single},
}

// redisTimeout is above the default, so that a busy machine adds few faults of its own.
const redisTimeout = 500 * time.Millisecond

// site is one installation. Only the test's own goroutine changes it.
type site struct {
	t      *testing.T
	random *rand.Rand
	redis  *testenv.Deployment
	// clock is the file that moves the clock of the Redis servers.
	clock       *os.File
	postgresDir string
	postgres    *localdb.Server
	// socket is where Postgres listens now, and toPostgres carries all its traffic.
	socket     atomic.Pointer[string]
	toPostgres *testenv.Relay
	token      string
	nodes      []*node
	load       *load
}

// node is a place for one process after another.
type node struct {
	flags []string
	// toRedis carries the node's traffic if Redis is a single server.
	toRedis *testenv.Relay
	process atomic.Pointer[process]
}

type process struct {
	*apptest.Process
	// inFlight bounds the calls that wait for a frozen node.
	inFlight chan struct{}
	// shunned keeps new calls away. killed is set just before SIGKILL, and stopping before SIGTERM.
	shunned, killed, stopping atomic.Bool
	// failed counts the calls that it answered with a 5xx while stopping.
	failed atomic.Int64
}

func newSite(t *testing.T, topology string, random *rand.Rand) *site {
	t.Helper()
	s := &site{t: t, random: random, postgresDir: filepath.Join(testenv.SharedDir(t), topology), toPostgres: testenv.NewRelay(t)}
	layout := layouts[topology]
	layout.Env = s.movableClock()
	s.redis = testenv.Deploy(t, layout)
	s.startPostgres()
	t.Cleanup(s.killPostgres)
	address, err := s.toPostgres.Listen(func() (string, string) { return "unix", *s.socket.Load() })
	require.NoError(t, err)
	databaseURL := "postgres://headroom@" + address + "/postgres?sslmode=disable"
	if topology == "pgbouncer" {
		databaseURL = startPgBouncer(t, address, "postgres")
	}
	s.token, err = app.CreateToken(t.Context(), app.Storage{DatabaseURL: databaseURL}, "chaos", "admin")
	require.NoError(t, err)

	for _, onFailure := range []string{"degrade", "degrade", "closed"} {
		n, redisURL := &node{toRedis: testenv.NewRelay(t)}, s.redis.URL
		if server := s.redis.Servers[0].Addr; s.redis.Mode == "single" {
			door, err := n.toRedis.Listen(func() (string, string) { return "tcp", server })
			require.NoError(t, err)
			redisURL = strings.Replace(redisURL, server, door, 1)
		}
		n.flags = []string{
			"--database-url=" + databaseURL, "--redis-url=" + redisURL, "--redis-mode=" + s.redis.Mode,
			"--redis-timeout=" + redisTimeout.String(), "--on-redis-failure=" + onFailure, "--secret-key=" + strings.Repeat("test", 8),
		}
		s.nodes = append(s.nodes, n)
		s.launch(n)
	}
	return s
}

func (s *site) launch(n *node) {
	p := apptest.Launch(s.t, n.flags...).Ready(s.t)
	p.Token = s.token
	n.process.Store(&process{Process: p, inFlight: make(chan struct{}, 32)})
}

func (s *site) startPostgres() {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	var err error
	s.postgres, err = localdb.StartPostgres(ctx, s.postgresDir, localdb.Throwaway)
	require.NoError(s.t, err)
	_, socket := postgresSocket(s.t, s.postgres.URL)
	s.socket.Store(&socket)
}

func (s *site) killPostgres() {
	if s.postgres != nil {
		require.NoError(s.t, s.postgres.Signal(syscall.SIGKILL))
		s.postgres.Stop()
		s.postgres = nil
	}
}

// postgresSocket reads the URL of a private Postgres.
func postgresSocket(t *testing.T, address string) (database, socket string) {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return parsed.Path[1:], parsed.Query().Get("host") + "/.s.PGSQL.5432"
}

// movableClock returns the environment that makes a server follow s.clock.
func (s *site) movableClock() []string {
	dir := s.t.TempDir()
	output, err := exec.CommandContext(s.t.Context(), "cc", "-shared", "-fPIC", "-o", dir+"/clock.so", "testdata/clock.c").CombinedOutput()
	require.NoError(s.t, err, string(output))
	s.clock, err = os.Create(dir + "/offset")
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = s.clock.Close() })
	require.NoError(s.t, s.clock.Truncate(8))
	return []string{"LD_PRELOAD=" + dir + "/clock.so", "CLOCK_FILE=" + s.clock.Name()}
}

// pause lets the load run for a random time, given in milliseconds.
func (s *site) pause(least, most int) {
	time.Sleep(time.Duration(least+s.random.IntN(most-least)) * time.Millisecond)
}

func (s *site) await(what string, condition func() bool) {
	for deadline := time.Now().Add(2 * apptest.Patience); !condition(); time.Sleep(100 * time.Millisecond) {
		require.Truef(s.t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}

func (s *site) anyNode() *node { return s.nodes[s.random.IntN(len(s.nodes))] }

func (s *site) anyPrimary() *testenv.Redis {
	pick := s.random.Float64()
	s.redis.AwaitHealth()
	primaries := s.redis.Primaries()
	return primaries[int(pick*float64(len(primaries)))]
}

// standingAccounts returns the accounts that take calls through every fault.
func (s *site) standingAccounts() []*account {
	s.admin().Put(s.t, "/endpoints", `{"default_cost":1,"endpoints":[{"method":"GET","path":"/report","cost":20}]}`)
	return []*account{
		s.newAccount("roomy", terms{quota: 1e9, cap: 1e9, limits: `
			{"name":"short","limit":100000,"window_seconds":10,"algorithm":"log"},{"name":"long","limit":100000000,"window_seconds":3600}`}),
		s.newAccount("paced", terms{quota: 1e9, pot: 2000, limits: `{"name":"short","limit":60,"window_seconds":1,"algorithm":"bucket"}`}),
		s.newAccount("metered", terms{quota: 500, grant: 500, ceiling: 1e9}),
	}
}

// scarceAccounts returns accounts that run out at about the time of a fault.
func (s *site) scarceAccounts(fault int) []*account {
	some := func() int64 { return int64(*rate) * (20 + s.random.Int64N(80)) / 100 }
	return []*account{
		s.newAccount(fmt.Sprint("hard-", fault+1), terms{quota: some(), grant: some()}),
		s.newAccount(fmt.Sprint("capped-", fault+1), terms{quota: some(), ceiling: some(), cap: some() + some()}),
	}
}

// terms is what an account may use. 0 is none of it, and for a cap no cap.
type terms struct {
	quota, grant, ceiling, cap, pot int64
	limits                          string
}

func (s *site) admin() apptest.Client { return s.nodes[0].process.Load().Client }

func (s *site) newAccount(slug string, terms terms) *account {
	api, overage, key := s.admin(), "", `{"name":"chaos"}`
	if terms.ceiling > 0 {
		overage = fmt.Sprintf(`,"overage":"bill","overage_ceiling":%d`, terms.ceiling)
	}
	if terms.cap > 0 {
		key = fmt.Sprintf(`{"name":"chaos","cap":%d}`, terms.cap)
	}
	api.Put(s.t, "/plans/"+slug, fmt.Sprintf(`{"name":%q,"limits":[%s],"quota":{"units":%d%s},
		"price":{"currency":"USD","base":"1.00","overage_per_unit":"0.01"}}`, slug, terms.limits, terms.quota, overage))
	api.Put(s.t, "/accounts/"+slug, fmt.Sprintf(`{"name":%[1]q,"plan":%[1]q,"billing_anchor":%[2]q,"starts_at":%[2]q}`,
		slug, time.Now().AddDate(0, 0, -10).UTC().Format(time.RFC3339)))
	if terms.grant+terms.pot > 0 {
		api.Post(s.t, "/accounts/"+slug+"/grants", fmt.Sprintf(`{"reason":"chaos","extra_units":%d,"burst_tokens":%d}`, terms.grant, terms.pot))
	}
	return &account{slug: slug, terms: terms, secret: api.Post(s.t, "/accounts/"+slug+"/keys", key).Secret}
}
