package gateway

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/gateway/gatewaytest"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// node is a real enforcer, in closed mode, behind a listener. A test fails if
// its partner's key reaches the log.
type node struct {
	*gatewaytest.Partner
	t        *testing.T
	store    *change.Store
	clock    *testenv.Clock
	redis    *testenv.Redis
	enforcer *enforce.Enforcer
	listener *Listener
	address  string
	token    string
	log      lockedBuffer
}

func newNode(t *testing.T, burst int64) *node {
	t.Helper()
	n := &node{t: t, redis: testenv.NewRedis(t)}
	n.store, n.clock = testenv.Store(t)
	n.Partner = gatewaytest.Seed(t, n.store, burst)
	t.Cleanup(func() { assert.NotContains(t, n.log.String(), n.Key) })
	logger := slog.New(slog.NewTextHandler(&n.log, &slog.HandlerOptions{Level: slog.LevelDebug}))

	var err error
	n.enforcer, err = enforce.Open(t.Context(), enforce.Config{
		Pool: n.store.Pool, RedisURL: n.redis.URL, FailClosed: true, RedisTimeout: 3 * time.Second,
		Logger: logger, Clock: n.clock.Now,
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, n.enforcer.Close(context.Background())) })
	n.store.Published = n.enforcer.Sync
	n.token = n.newToken(access.Service)

	sources, err := client.ParseKeySources(client.DefaultKeySources + ",query:api_key")
	require.NoError(t, err)
	registry := prometheus.NewRegistry()
	registry.MustRegister(n.enforcer.Collector())
	n.listener = NewListener(ListenerConfig{
		Enforcer: n.enforcer, KeySources: sources, Logger: logger,
		Metrics: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
	})
	n.address = serve(t, n.listener)
	return n
}

func (n *node) newToken(role access.Role) string {
	_, secret, err := auth.New(n.store).CreateToken(n.t.Context(), access.System(), auth.NewToken{Name: string(role), Role: role})
	require.NoError(n.t, err)
	return secret
}

func (n *node) billed() int64 {
	require.NoError(n.t, n.enforcer.Flush(n.t.Context()))
	return n.Billed(n.t)
}

type server interface {
	Serve(ln net.Listener) error
	Shutdown(ctx context.Context) error
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	ln, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return ln
}

func serve(t *testing.T, s server) (address string) {
	t.Helper()
	ln := listen(t)
	served := make(chan error, 1)
	go func() { served <- s.Serve(ln) }()
	t.Cleanup(func() {
		assert.NoError(t, s.Shutdown(context.Background()))
		assert.NoError(t, <-served)
	})
	return ln.Addr().String()
}

type reply struct {
	status int
	header http.Header
	body   string
	// raw is all that came, with any 1xx replies and trailers.
	raw    string
	closes bool
}

func dial(t *testing.T, address string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn
}

// send writes a request byte for byte, as no HTTP client would let a test do.
func send(t *testing.T, address, methodAndTarget, body string, headers ...string) reply {
	t.Helper()
	conn := dial(t, address)
	defer conn.Close()
	lines := append([]string{methodAndTarget + " HTTP/1.1", "Host: api.example"}, headers...)
	// A server may answer and hang up before it has read everything.
	_, _ = io.WriteString(conn, strings.Join(append(lines, "", body), "\r\n"))
	return receive(t, conn)
}

func receive(t *testing.T, conn net.Conn) reply {
	t.Helper()
	var raw bytes.Buffer
	reader := bufio.NewReader(io.TeeReader(conn, &raw))
	for {
		resp, err := http.ReadResponse(reader, nil)
		require.NoError(t, err)
		body, err := io.ReadAll(resp.Body)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		if resp.StatusCode >= http.StatusOK {
			return reply{resp.StatusCode, resp.Header, string(body), raw.String(), resp.Close}
		}
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
