package embedded_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/embedded"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/gateway/gatewaytest"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// install runs on real time, as an embedded node does.
type install struct {
	*gatewaytest.Partner
	store  *change.Store
	redis  *testenv.Redis
	config embedded.Config
}

func newInstall(t *testing.T) *install {
	t.Helper()
	pool, url := testenv.Database(t)
	in := &install{store: &change.Store{Pool: pool, Clock: time.Now}, redis: testenv.NewRedis(t)}
	in.Partner = gatewaytest.Seed(t, in.store, 100)
	in.config = embedded.Config{
		DatabaseURL: url, RedisURL: in.redis.URL, RedisTimeout: 3 * time.Second, Logger: slog.New(slog.DiscardHandler),
	}
	return in
}

// open returns a node, and a function that closes it before the test's end.
func (in *install) open(t *testing.T) (*embedded.Node, func()) {
	t.Helper()
	// The context bounds only the opening.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	node, err := embedded.Open(ctx, in.config)
	require.NoError(t, err)
	closeNode := sync.OnceFunc(func() { assert.NoError(t, node.Close(context.Background())) })
	t.Cleanup(closeNode)
	return node, closeNode
}

func (in *install) check(t *testing.T, node *embedded.Node) client.Decision {
	t.Helper()
	d, err := node.Check(t.Context(), client.Request{Key: in.Key, Method: "GET", Path: "/a"})
	assert.NoError(t, err)
	return d
}

func TestTwoNodesShareALimitAndFlushOnClose(t *testing.T) {
	t.Parallel()
	in := newInstall(t)
	first, closeFirst := in.open(t)
	second, closeSecond := in.open(t)
	var callers sync.WaitGroup
	var allowed atomic.Int64
	for i := range 300 {
		callers.Go(func() {
			if in.check(t, []*embedded.Node{first, second}[i%2]).Allowed {
				allowed.Add(1)
			}
		})
	}
	callers.Wait()
	assert.NoError(t, prometheus.NewRegistry().Register(first.Collector()))
	closeFirst()
	closeSecond()
	assert.EqualValues(t, 100, allowed.Load())
	assert.EqualValues(t, 100, in.Billed(t))
}

func TestANodeFollowsChanges(t *testing.T) {
	t.Parallel()
	in := newInstall(t)
	node, _ := in.open(t)
	require.True(t, in.check(t, node).Allowed)
	_, err := keys.New(in.store).Revoke(t.Context(), access.System(), in.KeyID)
	require.NoError(t, err)
	assert.Eventually(t, func() bool { return in.check(t, node).Reason == client.KeyRevoked }, 30*time.Second, 10*time.Millisecond)
}

func TestErrorsMatchTheClientsSentinels(t *testing.T) {
	t.Parallel()
	in := newInstall(t)
	node, _ := in.open(t)
	other, _ := in.open(t)
	ctx := t.Context()
	req := client.Request{Key: in.Key, Method: "GET", Path: "/a", HoldSeconds: 3601}
	_, err := node.Check(ctx, req)
	assert.ErrorIs(t, err, client.ErrInvalid)
	assert.ErrorContains(t, err, "hold_seconds")

	req.HoldSeconds = 600
	d, err := node.Check(ctx, req)
	require.NoError(t, err)
	assert.NoError(t, other.Settle(ctx, d.HoldID, 5))
	assert.ErrorIs(t, node.Settle(ctx, d.HoldID, 6), client.ErrConflict)

	req.HoldSeconds = 1
	d, err = node.Check(ctx, req)
	require.NoError(t, err)
	var cost int64
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		cost++
		assert.ErrorIs(t, node.Settle(ctx, d.HoldID, cost), client.ErrHoldEnded)
	}, 30*time.Second, 100*time.Millisecond)
}

func TestUnderTheMiddleware(t *testing.T) {
	t.Parallel()
	in := newInstall(t)
	node, closeNode := in.open(t)
	mux := http.NewServeMux()
	mux.HandleFunc("/reports/kept", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/reports/cheap", func(_ http.ResponseWriter, r *http.Request) { client.SetCost(r.Context(), 3) })
	mux.HandleFunc("/reports/broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	var settling sync.WaitGroup
	handler := client.Middleware(node, client.Options{Settling: &settling, Timeout: time.Minute})(mux)
	for path, want := range map[string]int{"/reports/kept": 200, "/reports/cheap": 200, "/reports/broken": 500, "/blocked": 403} {
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
		r.Header.Set("X-API-Key", in.Key)
		handler.ServeHTTP(w, r)
		assert.Equal(t, want, w.Code, path)
	}
	settling.Wait()
	closeNode()
	assert.EqualValues(t, 20+3, in.Billed(t))
}

func TestModes(t *testing.T) {
	t.Parallel()
	in := newInstall(t)
	degrading, _ := in.open(t)
	in.config.FailClosed = true
	closed, _ := in.open(t)
	in.config.FailClosed, in.config.Observe = false, true
	observing, _ := in.open(t)

	d, err := observing.Check(t.Context(), client.Request{Key: in.Key, Method: "GET", Path: "/blocked"})
	require.NoError(t, err)
	assert.True(t, d.Allowed)

	in.redis.Kill()
	defer in.redis.Start()
	var refusal client.Decision
	var other sync.WaitGroup
	other.Go(func() { refusal = in.check(t, closed) })
	d = in.check(t, degrading)
	other.Wait()
	assert.True(t, d.Allowed)
	assert.Equal(t, "true", d.Headers.Get(client.HeaderDegraded))
	assert.Equal(t, client.Unavailable, refusal.Reason)
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	redis := testenv.NewRedis(t)
	_, empty := testenv.EmptyDatabase(t)
	altered := func(statement string) string {
		pool, url := testenv.Database(t)
		_, err := pool.Exec(t.Context(), statement)
		require.NoError(t, err)
		return url
	}
	for url, want := range map[string]string{
		"":    "DatabaseURL and RedisURL are required",
		empty: "headroom serve",
		altered("DELETE FROM headroom_migrations WHERE version_id > 1"):                        "older",
		altered("INSERT INTO headroom_migrations (version_id, is_applied) VALUES (999, true)"): "newer",
	} {
		_, err := embedded.Open(t.Context(), embedded.Config{DatabaseURL: url, RedisURL: redis.URL})
		assert.ErrorContains(t, err, want)
	}
}

func TestLinksNoServerCode(t *testing.T) {
	t.Parallel()
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(linked), "headroom/internal/enforce\n")
	assert.NotRegexp(t, `headroom/(views|static|internal/(ui|api|app|billing|imports|localdb))|a-h/templ|danielgtaylor/huma|labstack|kin-openapi|fasthttp|oidc|stripe|excelize`, string(linked))
}
