package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/gateway/local"
)

const (
	// proxyIdleTimeout outlasts the keep-alive of common clients and load balancers.
	proxyIdleTimeout = 11 * time.Minute
	// settleGrace is how long Shutdown waits for the settlements of calls that it cut off.
	settleGrace = time.Second
)

// ProxyConfig is what the built-in proxy needs.
type ProxyConfig struct {
	Enforcer *enforce.Enforcer
	// Upstream is the URL of the API. Its path, if any, goes before each call's.
	Upstream   string
	KeySources client.KeySources
	Logger     *slog.Logger
}

// Proxy is Headroom as the gateway in front of one upstream. A call that was
// allowed has no limit on its size or duration.
type Proxy struct {
	upstream  *url.URL
	logger    *slog.Logger
	server    *http.Server
	transport *http.Transport
	reverse   *httputil.ReverseProxy
	enforced  http.Handler
	// cut ends every call, WebSockets too, of which http.Server has lost track.
	cut context.CancelFunc
	// busy counts calls and their settlements.
	busy sync.WaitGroup
	// Either can happen to every call, so each is logged once a second.
	logFailure, logBadCost rate.Sometimes
}

// NewProxy returns a proxy that is ready to Serve.
func NewProxy(cfg ProxyConfig) (*Proxy, error) {
	upstream, err := url.Parse(strings.TrimSpace(cfg.Upstream))
	if err != nil || (upstream.Scheme != "http" && upstream.Scheme != "https") || upstream.Hostname() == "" ||
		upstream.User != nil || upstream.RawQuery != "" {
		return nil, errors.New("the upstream must be an http or https URL with no user and no query, such as http://127.0.0.1:3000")
	}
	p := &Proxy{
		upstream:   upstream,
		logger:     cfg.Logger,
		transport:  newUpstreamTransport(),
		logFailure: rate.Sometimes{Interval: time.Second},
		logBadCost: rate.Sometimes{Interval: time.Second},
	}
	errorLog := slog.NewLogLogger(cfg.Logger.Handler(), slog.LevelWarn)
	p.reverse = &httputil.ReverseProxy{
		Rewrite:        p.rewrite,
		Transport:      p.transport,
		ModifyResponse: p.readReply,
		ErrorHandler:   p.upstreamFailed,
		// Events, and any reply of unknown length, are flushed at once.
		FlushInterval: 50 * time.Millisecond,
		BufferPool:    new(bufferPool),
		ErrorLog:      errorLog,
	}
	p.enforced = client.Middleware(local.Checker{Enforcer: cfg.Enforcer}, client.Options{
		KeySources: cfg.KeySources, Logger: cfg.Logger, Settling: &p.busy,
	})(http.HandlerFunc(p.forward))

	var base context.Context
	base, p.cut = context.WithCancel(context.Background())
	p.server = &http.Server{
		Handler:           http.HandlerFunc(p.handle),
		BaseContext:       func(net.Listener) context.Context { return base },
		MaxHeaderBytes:    maxHeaderBytes - 4<<10, // net/http reads 4 KB past it.
		ReadHeaderTimeout: slowClientTimeout,
		IdleTimeout:       proxyIdleTimeout,
		ErrorLog:          errorLog,
	}
	return p, nil
}

// Serve answers connections from ln until Shutdown, and then returns nil.
func (p *Proxy) Serve(ln net.Listener) error {
	if err := p.server.Serve(Bound(ln, p.server, MostConnections)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Shutdown stops accepting, and lets calls finish until ctx ends. Then it cuts
// off those that are left, which is no error since a stream may never end, and
// gives settlements up to a second more.
func (p *Proxy) Shutdown(ctx context.Context) error {
	err := p.server.Shutdown(ctx)
	p.cut()
	if ctx.Err() != nil {
		err = p.server.Close()
	}
	settled := make(chan struct{})
	go func() {
		p.busy.Wait()
		close(settled)
	}()
	select {
	case <-settled:
	case <-time.After(settleGrace):
		p.logger.Warn("the proxy stopped before every call was settled; their estimates stand")
	}
	p.transport.CloseIdleConnections()
	return err
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	p.busy.Add(1)
	defer p.busy.Done()
	if r.ContentLength != 0 {
		// net/http reads a refused call's body; forward lifts the deadline.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(slowClientTimeout))
	}
	if problem := p.pinTarget(r); problem != nil {
		problem.ServeHTTP(w, r)
		return
	}
	p.enforced.ServeHTTP(w, r)
}
