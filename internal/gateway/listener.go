package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/socket"
)

const (
	// maxHeaderBytes is 64 KB of a client's own headers, with room for its target
	// and for what a gateway adds.
	maxHeaderBytes = 80 << 10
	// slowClientTimeout is how long a request may take to arrive, or a reply to leave.
	slowClientTimeout = 10 * time.Second
	// listenerIdleTimeout outlasts gateways' keep-alive (Envoy's is an hour), so
	// that the listener never closes a connection as a check is sent on it.
	listenerIdleTimeout = 75 * time.Minute
)

const (
	pathEnvoy  = "/v1/auth/envoy"
	pathCheck  = "/v1/check"
	pathSettle = "/v1/settle"
)

// ListenerConfig is what the enforcement listener needs.
type ListenerConfig struct {
	Enforcer   *enforce.Enforcer
	KeySources client.KeySources
	// Metrics answers /metrics.
	Metrics http.Handler
	Logger  *slog.Logger
}

// Listener is the enforcement listener.
type Listener struct {
	enforcer *enforce.Enforcer
	keys     client.KeySources
	metrics  fasthttp.RequestHandler
	logger   *slog.Logger
	server   *fasthttp.Server
	// stopped ends at Shutdown, which fasthttp forgets if Serve has yet to begin.
	stopped context.Context
	stop    context.CancelFunc
	// stopping is set from the start of Shutdown.
	stopping atomic.Bool
	scratch  sync.Pool
}

// scratch is the memory of one request, reused for the next.
type scratch struct {
	request  client.Request
	decision enforce.Decision
	cost     int64
	buffer   []byte
}

// NewListener returns a listener that is ready to Serve.
func NewListener(cfg ListenerConfig) *Listener {
	l := &Listener{
		enforcer: cfg.Enforcer,
		keys:     cfg.KeySources,
		metrics:  fasthttpadaptor.NewFastHTTPHandler(cfg.Metrics),
		logger:   cfg.Logger,
		scratch:  sync.Pool{New: func() any { return new(scratch) }},
	}
	l.stopped, l.stop = context.WithCancel(context.Background())
	l.server = &fasthttp.Server{
		Handler:                      l.handle,
		HeaderReceived:               ignoreRelayedBody,
		ErrorHandler:                 rejectUnreadable,
		Logger:                       silence{},
		Concurrency:                  MostConnections,
		ReadBufferSize:               maxHeaderBytes,
		MaxRequestBodySize:           client.MaxBodyBytes,
		ReadTimeout:                  slowClientTimeout,
		WriteTimeout:                 slowClientTimeout,
		IdleTimeout:                  listenerIdleTimeout,
		CloseOnShutdown:              true,
		DisablePreParseMultipartForm: true,
		LazyRequestTime:              true,
		NoDefaultContentType:         true,
		NoDefaultServerHeader:        true,
		SecureErrorLogMessage:        true,
	}
	return l
}

// Serve answers connections from ln until Shutdown, and then returns nil.
func (l *Listener) Serve(ln net.Listener) error {
	defer context.AfterFunc(l.stopped, func() { _ = ln.Close() })()
	return l.server.Serve(patientListener{ln, l.logger})
}

// Shutdown stops accepting, and waits until the requests under way are answered
// or ctx ends.
func (l *Listener) Shutdown(ctx context.Context) error {
	l.stopping.Store(true)
	defer l.stop()
	return l.server.ShutdownWithContext(ctx)
}

func (l *Listener) handle(ctx *fasthttp.RequestCtx) {
	defer l.survive(ctx)
	ctx.Response.Header.DisableNormalizing()
	target := view(ctx.Request.Header.RequestURI())
	path, _, _ := strings.Cut(target, "?")
	switch path {
	case "/v1/auth/forward":
		if isGet(ctx) {
			l.authRelayed(ctx, &forwardAuth)
		}
	case "/v1/auth/nginx":
		if isGet(ctx) {
			l.authRelayed(ctx, &nginxAuth)
		}
	case pathCheck:
		if isPost(ctx) && l.authorized(ctx) {
			l.check(ctx)
		}
	case pathSettle:
		if isPost(ctx) && l.authorized(ctx) {
			l.settle(ctx)
		}
	case "/v1/ping":
		if isGet(ctx) {
			l.ping(ctx, target)
		}
	case "/v1/usage":
		if isGet(ctx) {
			l.usage(ctx, target)
		}
	case "/healthz":
		if isGet(ctx) {
			replyOK(ctx)
		}
	case "/readyz":
		if isGet(ctx) {
			l.ready(ctx)
		}
	case "/metrics":
		if isGet(ctx) {
			l.metrics(ctx)
		}
	default:
		if path == pathEnvoy || strings.HasPrefix(path, pathEnvoy+"/") {
			l.authEnvoy(ctx, target[len(pathEnvoy):])
			return
		}
		replyProblem(ctx, http.StatusNotFound,
			"The enforcement listener has no such path. It serves /v1/auth/forward, /v1/auth/nginx, /v1/auth/envoy/*, "+
				"/v1/check, /v1/settle, /v1/ping and /v1/usage; the pages and /api/v1 are at HEADROOM_LISTEN.")
	}
}

func (l *Listener) ready(ctx *fasthttp.RequestCtx) {
	if problem := Unready(l.enforcer, l.stopping.Load()); problem != nil {
		replyError(ctx, problem)
		return
	}
	replyOK(ctx)
}

// survive keeps a panic to its own request; fasthttp would let it end the process.
func (l *Listener) survive(ctx *fasthttp.RequestCtx) {
	if cause := recover(); cause != nil {
		l.logger.Error("a request to the enforcement listener panicked", "panic", cause, "stack", string(debug.Stack()))
		ctx.Response.Reset()
		replyProblem(ctx, http.StatusInternalServerError, "Something went wrong on our side. The server's log has the cause.")
	}
}

// ignoreRelayedBody keeps the listener from waiting for a body that a gateway
// announces, by passing its client's headers on, and never sends. The body may
// come all the same, so the connection is not read again.
func ignoreRelayedBody(h *fasthttp.RequestHeader) fasthttp.RequestConfig {
	if path, _, _ := strings.Cut(view(h.RequestURI()), "?"); path == pathCheck || path == pathSettle {
		return fasthttp.RequestConfig{}
	}
	const chunked = -1
	if length := h.ContentLength(); length > 0 || length == chunked {
		h.SetContentLength(0)
		h.SetConnectionClose()
	}
	h.Del(fasthttp.HeaderExpect)
	return fasthttp.RequestConfig{}
}

// silence drops fasthttp's log, which quotes the requests that it cannot parse.
// Their senders are told, and Serve returns any error that ends it.
type silence struct{}

func (silence) Printf(string, ...any) {}

// patientListener waits out a lack of file descriptors, on which fasthttp would
// stop serving for good.
type patientListener struct {
	net.Listener
	logger *slog.Logger
}

func (p patientListener) Accept() (net.Conn, error) {
	for {
		conn, err := p.Listener.Accept()
		if err == nil {
			return socket.Quick(conn), nil
		} else if !errors.Is(err, syscall.EMFILE) && !errors.Is(err, syscall.ENFILE) {
			return nil, err
		}
		p.logger.Error("the enforcement listener cannot accept connections; raise the limit on open files", "error", err)
		time.Sleep(250 * time.Millisecond)
	}
}

// view returns b as a string that is valid for as long as b is unchanged.
func view(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b)) //nolint:gosec // See the package comment.
}
