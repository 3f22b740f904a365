package gateway

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

type proxied struct {
	*node
	proxy    *Proxy
	upstream *httptest.Server
	// front is the proxy's address.
	front string
}

func newProxied(t *testing.T, basePath string, api http.HandlerFunc) *proxied {
	t.Helper()
	p := &proxied{node: newNode(t, 1000), upstream: httptest.NewServer(api)}
	t.Cleanup(p.upstream.Close)
	var err error
	p.proxy, err = NewProxy(ProxyConfig{
		Enforcer: p.enforcer, Upstream: p.upstream.URL + basePath, KeySources: p.listener.keys, Logger: p.listener.logger,
	})
	require.NoError(t, err)
	p.front = serve(t, p.proxy)
	return p
}

func (p *proxied) call(methodAndTarget string, headers ...string) reply {
	p.t.Helper()
	return send(p.t, p.front, methodAndTarget, "", append(headers, "X-API-Key: "+p.Key)...)
}

// billed waits for calls to end and be settled.
func (p *proxied) billed() int64 {
	p.proxy.busy.Wait()
	return p.node.billed()
}

func TestNewProxyRefusesABadUpstream(t *testing.T) {
	t.Parallel()
	for _, upstream := range []string{"", "localhost:3000", "ftp://a", "http://", "http://u:secret@a", "http://a/?b=c"} {
		_, err := NewProxy(ProxyConfig{Upstream: upstream})
		assert.ErrorContains(t, err, "must be an http or https URL", upstream)
	}
}

func TestProxyForwardsThePathThatItJudged(t *testing.T) {
	t.Parallel()
	echoTarget := func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) }
	p := newProxied(t, "/", echoTarget)
	for _, c := range []struct{ sent, forwarded, cost string }{
		{"/reports/7?a=1;b=%zz&c", "", "20"},
		{"//reports/./%37/", "", "20"},
		{"/x/../reports/a%2Fb;v=1?", "", "20"},
		{"/reports/a%2F{é}#b", "/reports/a%2F%7B%C3%A9%7D%23b", "20"},
		{"http://other.example/reports/7", "/reports/7", "20"},
		{"/orders", "", "1"},
	} {
		r := p.call("GET " + c.sent)
		if c.forwarded == "" {
			c.forwarded = c.sent
		}
		assert.Equal(t, c.forwarded, r.body)
		assert.Equal(t, c.cost, r.header.Get(client.HeaderCost), c.sent)
	}
	assert.Equal(t, 400, p.call("CONNECT "+p.upstream.Listener.Addr().String()).status)
	assertRefusal(t, "", client.EndpointBlocked, p.call("GET /blocked"))
	assertRefusal(t, "", client.KeyMissing, send(t, p.front, "GET /orders", ""))

	p = newProxied(t, "/api/", echoTarget)
	assert.Equal(t, "/api/reports/a%2Fb", p.call("GET /reports/a%2Fb").body)
	for _, target := range []string{"/../api/reports/7", "/%2e%2e%2fapi/reports/7", "/..;/api/reports/7"} {
		assert.Equal(t, 400, p.call("GET "+target).status, target)
	}
}

func FuzzEscapeIllegalIsSentAsItIs(f *testing.F) {
	for _, seed := range []string{"a%2Fb", "%2f\"#<>\\^`{|}", "é\xff", "%41!$&'()*+,;=:@[]~", "/./..//"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if u, err := url.ParseRequestURI("/" + path); err == nil && u.RawPath != "" {
			u.RawPath = escapeIllegal(u.RawPath)
			assert.Equal(t, u.RawPath, u.EscapedPath())
		}
	})
}

func TestProxyVouchesForTheAccountHeaders(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", func(w http.ResponseWriter, r *http.Request) { _ = r.Header.Write(w) })
	forged := []string{
		"X-Headroom-Account: forged", "X_Headroom_Account: forged", "x-headroom-key_id: forged", "X-Forwarded-For: forged",
		"Connection: X-Headroom-Account, X-Headroom-Key-Id, Upgrade", "Upgrade: h2c",
	}
	seen := p.call("GET /a", forged...).body
	assert.Contains(t, seen, "X-Headroom-Account: acme\r\n")
	assert.Contains(t, seen, "X-Headroom-Key-Id: "+strconv.FormatInt(p.KeyID, 10)+"\r\n")
	assert.NotContains(t, seen, "forged")
	assert.NotContains(t, seen, "h2c")

	public := send(t, p.front, "GET /health", "", forged...)
	assert.Equal(t, 200, public.status)
	assert.NotContains(t, strings.ToLower(public.body), "headroom")
}

func TestProxyChargesTheRealCost(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		w.Header().Set(client.HeaderRemaining, "the upstream's own")
		w.Header().Set("X-Upstream-Peer", r.RemoteAddr)
		w.Header()["Content-Type"] = nil
		w.Header()[HeaderRealCost] = query["cost"]
		if query.Has("hints") {
			w.WriteHeader(http.StatusEarlyHints)
		}
		if query.Has("trailer") {
			w.Header().Set("Trailer", HeaderRealCost)
			defer w.Header().Set(HeaderRealCost, query.Get("trailer"))
		}
		if query.Has("fail") {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, "<html>")
	})
	var total int64
	peers := map[string]bool{}
	for query, want := range map[string]int64{
		"": 20, "cost=35": 35, "cost=0": 0, "cost=3&hints": 3, "trailer=8": 8, "fail": 0, "fail&cost=35": 0,
		"cost=-1": 20, "cost=1.5": 20, "cost=": 20, "cost=1000000000001": 20, "cost=1&cost=2": 20,
	} {
		r := p.call("GET /reports/7?" + query)
		assert.Equal(t, "<html>", r.body)
		assert.NotContains(t, r.raw, HeaderRealCost, query)
		assert.NotContains(t, r.header, "Content-Type")
		if remaining := r.header.Values(client.HeaderRemaining); assert.Len(t, remaining, 1, query) {
			assert.Regexp(t, `^\d+$`, remaining[0])
		}
		peers[r.header.Get("X-Upstream-Peer")] = true
		total += want
		require.Equal(t, total, p.billed(), query)
	}
	assert.Len(t, peers, 1, "one connection to the upstream serves all")
	assert.Contains(t, p.log.String(), "the estimate stands")
}

func TestAnUnreachableUpstreamIsFree(t *testing.T) {
	t.Parallel()
	p := newProxied(t, "", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	r := send(t, p.front, "POST /a?api_key="+p.Key, "abc", "Content-Length: 3")
	assert.Equal(t, 502, r.status)
	assert.Equal(t, "999", r.header.Get(client.HeaderRemaining))

	// Port 0 is one that nothing can listen on.
	unreachable, err := NewProxy(ProxyConfig{
		Enforcer: p.enforcer, Upstream: "http://127.0.0.1:0", KeySources: p.listener.keys, Logger: p.listener.logger,
	})
	require.NoError(t, err)
	r = send(t, serve(t, unreachable), "POST /a?api_key="+p.Key, "half", "Content-Length: 8", "Expect: 100-continue")
	assert.Equal(t, 502, r.status)
	assert.True(t, r.closes, "the body was left unread")
	assert.NotContains(t, r.raw, p.Key)
	require.NoError(t, unreachable.Shutdown(t.Context()))
	assert.Zero(t, p.billed())
	assert.Contains(t, p.log.String(), "the upstream did not answer")
}
