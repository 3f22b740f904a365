package gateway

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"

	"github.com/headroom/headroom/client"
)

func TestOperationsPaths(t *testing.T) {
	t.Parallel()
	n := newNode(t, 50)
	assert.Equal(t, 200, send(t, n.address, "GET /healthz", "").status)
	assert.Equal(t, 200, send(t, n.address, "GET /readyz?verbose", "").status)
	assert.Equal(t, 200, send(t, n.address, "GET /v1/ping", "", "X-API-Key: "+n.Key).status)
	assert.Contains(t, send(t, n.address, "GET /metrics", "").body, "# TYPE headroom_")
}

func TestBadRequestsAreProblemsThatQuoteNothing(t *testing.T) {
	t.Parallel()
	n := newNode(t, 50)
	query := "?api_key=" + n.Key
	for _, c := range []struct {
		request, header string
		want            int
	}{
		{"GET /v1/nothing" + query, "A: b", 404},
		{"GET /v1/auth/envoyage" + query, "A: b", 404},
		{"GET /v1/check" + query, "A: b", 405},
		{"POST /v1/auth/forward" + query, "A: b", 405},
		{"GET /v1/ping" + query + " x", "A: b", 400},
		{"GET /v1/ping", "X-API-Key: " + n.Key + "\x00", 400},
		{"GET /v1/ping", n.Key, 400},
		{"GET /v1/ping" + query, "Cookie: " + strings.Repeat("c", maxHeaderBytes), 431},
		{"POST /v1/check", "Content-Length: " + strconv.Itoa(client.MaxBodyBytes+1), 413},
	} {
		r := send(t, n.address, c.request, "", c.header)
		assert.Equal(t, c.want, r.status, c.request)
		assert.Equal(t, client.ProblemContentType, r.header.Get("Content-Type"), c.request)
		assert.Equal(t, c.want == 405, r.header.Get("Allow") != "", c.request)
		assert.NotContains(t, r.raw, n.Key)
	}
}

func TestShutdownAnswersTheDecisionUnderWay(t *testing.T) {
	t.Parallel()
	n := newNode(t, 50)
	request := "GET /v1/ping HTTP/1.1\r\nHost: a\r\nX-API-Key: " + n.Key + "\r\n\r\n"
	idle, busy := dial(t, n.address), dial(t, n.address)
	for _, conn := range []net.Conn{idle, busy} {
		_, err := io.WriteString(conn, request)
		require.NoError(t, err)
		require.Equal(t, 200, receive(t, conn).status)
	}
	// The second of two pipelined requests is under way once the first is answered.
	_, err := io.WriteString(busy, request+request[:20])
	require.NoError(t, err)
	require.Equal(t, 200, receive(t, busy).status)

	stopped := make(chan error, 1)
	go func() { stopped <- n.listener.Shutdown(t.Context()) }()
	_, err = idle.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	_, err = io.WriteString(busy, request[20:])
	require.NoError(t, err)
	r := receive(t, busy)
	assert.Equal(t, 200, r.status)
	assert.True(t, r.closes)
	require.NoError(t, <-stopped)
	assert.EqualValues(t, 4, n.billed())
}

// bare is a listener for tests that decide nothing.
func bare() *Listener {
	return NewListener(ListenerConfig{Metrics: http.NotFoundHandler(), Logger: slog.New(slog.DiscardHandler)})
}

func TestServeAfterShutdownReturns(t *testing.T) {
	t.Parallel()
	l := bare()
	require.NoError(t, l.Shutdown(t.Context()))
	assert.NoError(t, l.Serve(listen(t)))
}

func TestAPanicEndsOnlyItsRequest(t *testing.T) {
	t.Parallel()
	address := serve(t, bare())
	assert.Equal(t, 500, send(t, address, "GET /v1/ping", "").status, "it has no enforcer")
	assert.Equal(t, 200, send(t, address, "GET /healthz", "").status)
}

func TestASlowClientGetsA408(t *testing.T) {
	t.Parallel()
	for _, sent := range []string{"GET /healthz HTTP/1.1\r\nHo", "POST /v1/check HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{"} {
		l := bare()
		l.server.ReadTimeout = 50 * time.Millisecond
		conn := dial(t, serve(t, l))
		_, err := io.WriteString(conn, sent)
		require.NoError(t, err)
		assert.Equal(t, 408, receive(t, conn).status)
	}
}

type exhaustedListener struct {
	net.Listener
	failures int
}

func (e *exhaustedListener) Accept() (net.Conn, error) {
	if e.failures--; e.failures >= 0 {
		return nil, &net.OpError{Op: "accept", Err: syscall.EMFILE}
	}
	return nil, net.ErrClosed
}

func TestRunningOutOfFilesIsWaitedOut(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		_, err := patientListener{&exhaustedListener{failures: 3}, slog.New(slog.DiscardHandler)}.Accept()
		assert.ErrorIs(t, err, net.ErrClosed)
	})
}

// The enforcer's lanes allocate for each batch, and here a batch is one call. So
// the listener is held to adding nothing to what Decide costs alone.
func TestTheListenerAddsNoAllocationToADecision(t *testing.T) {
	n := newNode(t, 10_000)
	var ctx fasthttp.RequestCtx
	fewest := func(call func()) float64 {
		least := testing.AllocsPerRun(1, call)
		for range 100 {
			least = min(least, testing.AllocsPerRun(1, call))
		}
		return least
	}
	s := scratch{request: client.Request{Key: n.Key, Method: "GET", Path: "/a"}}
	alone := fewest(func() { _ = n.enforcer.Decide(t.Context(), &s.request, &s.decision) })
	served := func() {
		ctx.Response.Reset()
		ignoreRelayedBody(&ctx.Request.Header)
		n.listener.handle(&ctx)
	}

	ctx.Request.Header.SetRequestURI("/v1/auth/forward")
	ctx.Request.Header.Set("X-Forwarded-Method", "GET")
	ctx.Request.Header.Set("X-Forwarded-Uri", "/a?api_key="+n.Key)
	assert.LessOrEqual(t, fewest(served), alone, "forward auth")
	assert.Equal(t, 200, ctx.Response.StatusCode())

	ctx.Request.Header.SetMethod("POST")
	ctx.Request.Header.SetRequestURI(pathCheck)
	ctx.Request.Header.Set("Authorization", "Bearer "+n.token)
	ctx.Request.SetBodyString(`{"key":"` + n.Key + `","method":"GET","path":"/a","cost":2}`)
	assert.LessOrEqual(t, fewest(served), alone+1, "check, whose headers are one string")
	assert.Contains(t, string(ctx.Response.Body()), `"allowed":true`)
}
