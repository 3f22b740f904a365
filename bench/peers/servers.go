//go:build linux

package peers

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync"

	"github.com/labstack/echo/v4"
	"github.com/valyala/fasthttp"
)

// Spelled as net/http would, which spares it the work.
const (
	headerKey       = "X-Api-Key"
	headerLimit     = "X-Ratelimit-Limit"
	headerRemaining = "X-Ratelimit-Remaining"
	headerReset     = "X-Ratelimit-Reset"
)

func (v *Verdict) status() int {
	if v.Allowed {
		return http.StatusOK
	}
	return http.StatusTooManyRequests
}

// Echo answers forward auth with echo and no middleware.
func Echo(limiter Limiter) http.Handler {
	e := echo.New()
	e.GET("/v1/auth/forward", func(c echo.Context) error {
		verdict, err := limiter.Allow(context.Background(), c.Request().Header.Get(headerKey))
		if err != nil {
			return c.String(http.StatusInternalServerError, err.Error())
		}
		header := c.Response().Header()
		header[headerLimit] = []string{strconv.FormatInt(verdict.Limit, 10)}
		header[headerRemaining] = []string{strconv.FormatInt(verdict.Remaining, 10)}
		header[headerReset] = []string{strconv.FormatInt(verdict.ResetSeconds, 10)}
		return c.NoContent(verdict.status())
	})
	return e
}

// Fast answers forward auth on any path.
func Fast(limiter Limiter) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		verdict, err := limiter.Allow(context.Background(), string(ctx.Request.Header.Peek(headerKey)))
		if err != nil {
			ctx.Error(err.Error(), http.StatusInternalServerError)
			return
		}
		var digits [20]byte
		header := &ctx.Response.Header
		header.DisableNormalizing()
		header.AddBytesV(headerLimit, strconv.AppendInt(digits[:0], verdict.Limit, 10))
		header.AddBytesV(headerRemaining, strconv.AppendInt(digits[:0], verdict.Remaining, 10))
		header.AddBytesV(headerReset, strconv.AppendInt(digits[:0], verdict.ResetSeconds, 10))
		ctx.SetStatusCode(verdict.status())
	}
}

// API is the cheapest API that a gateway could stand in front of.
func API(ctx *fasthttp.RequestCtx) { ctx.SetBodyString("ok\n") }

// ServeFast serves a handler with fasthttp's optional work turned off.
func ServeFast(listener net.Listener, handler fasthttp.RequestHandler) error {
	return (&fasthttp.Server{Handler: handler, LazyRequestTime: true, NoDefaultContentType: true, NoDefaultServerHeader: true}).Serve(listener)
}

// Proxy is httputil.ReverseProxy with enough idle connections and pooled buffers.
func Proxy(upstream string) http.Handler {
	target := &url.URL{Scheme: "http", Host: upstream}
	return &httputil.ReverseProxy{
		Rewrite:    func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:  &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true},
		BufferPool: &buffers{sync.Pool{New: func() any { return new(copyBuffer) }}},
	}
}

type (
	copyBuffer = [32 << 10]byte
	buffers    struct{ pool sync.Pool }
)

func (b *buffers) Get() []byte       { return b.pool.Get().(*copyBuffer)[:] }
func (b *buffers) Put(buffer []byte) { b.pool.Put((*copyBuffer)(buffer)) }
