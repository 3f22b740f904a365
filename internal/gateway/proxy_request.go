package gateway

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/client"
)

func newUpstreamTransport() *http.Transport {
	const connectTimeout = 5 * time.Second
	return &http.Transport{
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout:   connectTimeout,
		ForceAttemptHTTP2:     true,
		MaxIdleConnsPerHost:   1024,
		IdleConnTimeout:       50 * time.Second,
		ExpectContinueTimeout: time.Second,
		// The client's Accept-Encoding and the upstream's bytes pass as they are.
		DisableCompression: true,
	}
}

// pinTarget makes the path that is judged and the path that is forwarded the
// same bytes. Left alone, net/url would decode a path that has a character
// which a URL may not, and so turn its %2F into a slash.
func (p *Proxy) pinTarget(r *http.Request) *client.Error {
	if r.Method == http.MethodConnect || r.URL.Opaque != "" || r.URL.Path == "*" {
		return &client.Error{Status: http.StatusBadRequest, Detail: "The request's target must be a path."}
	}
	if strings.Trim(p.upstream.Path, "/") != "" && climbs(r.URL.Path) {
		return &client.Error{Status: http.StatusBadRequest, Detail: `The path must have no ".." segment.`}
	}
	if r.URL.RawPath != "" {
		r.URL.RawPath = escapeIllegal(r.URL.RawPath)
	}
	r.RequestURI = r.URL.RequestURI()
	return nil
}

// climbs reports whether a backend could read a decoded path as going up, and so
// out of the upstream's base path, where no rule would describe it.
func climbs(path string) bool {
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' || r == ';' }) {
		if segment == ".." {
			return true
		}
	}
	return false
}

// escapeIllegal percent-encodes the bytes that net/url would not send as they are.
func escapeIllegal(path string) string {
	escaped := make([]byte, 0, len(path))
	for _, c := range []byte(path) {
		if c <= ' ' || c > '~' || strings.IndexByte("\"#<>\\^`{|}", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// forward passes an allowed call on.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request) {
	// Any other protocol, h2c above all, would be a tunnel for calls that nobody counts.
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		r.Header.Del("Upgrade")
	}
	reply := &proxyWriter{ResponseWriter: w}
	if r.ContentLength != 0 {
		// Neither fails on the HTTP/1 connections that the proxy serves.
		controller := http.NewResponseController(w)
		_ = controller.SetReadDeadline(time.Time{})
		_ = controller.EnableFullDuplex()
		reply.upload = &upload{ReadCloser: r.Body}
		r.Body = reply.upload
	}
	p.reverse.ServeHTTP(reply, r)
}

func (p *Proxy) rewrite(pr *httputil.ProxyRequest) {
	// ReverseProxy has dropped what it could not parse; the upstream may know better.
	pr.Out.URL.RawQuery = pr.In.URL.RawQuery
	pr.SetURL(p.upstream)
	pr.SetXForwarded()
	// ReverseProxy has also dropped whatever the client named in Connection.
	for _, name := range []string{client.HeaderAccount, client.HeaderKeyID} {
		if values, ok := pr.In.Header[name]; ok {
			pr.Out.Header[name] = values
		}
	}
}

// upload is a request's body, which knows whether it was read to its end.
type upload struct {
	io.ReadCloser
	complete atomic.Bool
}

func (u *upload) Read(p []byte) (int, error) {
	n, err := u.ReadCloser.Read(p)
	if err == io.EOF {
		u.complete.Store(true)
	}
	return n, err
}

// bufferPool spares each reply a copying buffer of its own.
type bufferPool struct{ pool sync.Pool }

const bufferBytes = 32 << 10

func (b *bufferPool) Get() []byte {
	if buffer, ok := b.pool.Get().(*[bufferBytes]byte); ok {
		return buffer[:]
	}
	return make([]byte, bufferBytes)
}

func (b *bufferPool) Put(buffer []byte) { b.pool.Put((*[bufferBytes]byte)(buffer)) }
