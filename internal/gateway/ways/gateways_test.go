package ways_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/gateway/ways"
)

// tap stands before the enforcement listener and counts connections to it.
type tap struct {
	connections atomic.Int64
	// cut loses the reply to the next check.
	cut atomic.Bool
}

func (s *site) tap(t *testing.T) *tap {
	listener, err := url.Parse(s.CheckURL)
	require.NoError(t, err)
	tap, proxy := new(tap), httputil.NewSingleHostReverseProxy(listener)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tap.cut.Swap(false) {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			tap.connections.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	s.CheckURL = server.URL
	return tap
}

// nginxWith is the shipped config as a user would extend it, with one worker and
// so one pool of connections.
func nginxWith(locations string) way {
	return way{name: "nginx", start: editedGateway(ways.Nginx, func(_, text string) string {
		return strings.NewReplacer("worker_processes auto", "worker_processes 1", "location / {", locations+"\nlocation / {").Replace(text)
	})}
}

func TestGateways(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tap := s.tap(t)

	for _, w := range allWays {
		if !w.is(relays) || w.name == "envoy-stand-in" {
			continue
		}
		if w.name == "nginx" {
			w = nginxWith("")
		}
		t.Run(w.name+" keeps connections alive", func(t *testing.T) {
			p := s.enter(t, w).partner(t, `"quota":{"units":10}`)
			before, peers := tap.connections.Load(), map[string]bool{}
			for range 10 {
				peers[p.get("/things").seen().Peer] = true
				p.get("/reports/7").refused(429, client.QuotaExceeded)
			}
			// A call can come before the last one's connection is back in the pool.
			assert.LessOrEqual(t, len(peers), 3, "connections to the backend")
			assert.LessOrEqual(t, tap.connections.Load()-before, int64(3), "connections to Headroom")
		})
	}

	t.Run("nginx charges an internal redirect once", func(t *testing.T) {
		p := s.enter(t, nginxWith(`
			location /reports/ { try_files /none @app; }
			location /twice { try_files /none /reports/7; }
			location /status/ { proxy_intercept_errors on; error_page 404 = /things; proxy_pass http://backend; }
			location /refused { error_page 401 403 = /things; proxy_pass http://backend; }
			location @app { proxy_pass http://backend; }`)).partner(t, roomy)
		for _, c := range []struct{ target, cost, remaining string }{{"/reports/7", "20", "480"}, {"/twice", "1", "479"}, {"/status/404", "1", "478"}} {
			got := p.get(c.target).has(client.HeaderCost, c.cost, client.HeaderRemaining, c.remaining).seen()
			assert.Equal(t, p.slug, got.Account)
		}
		assert.Equal(t, http.StatusForbidden, p.sendAsIs(call{target: "/refused"}).Status, "a redirect does not undo a refusal")
		assert.Equal(t, http.StatusNotFound, p.get("/.headroom").Status)
		p.billed(3, 22, 0)
	})

	t.Run("nginx does not repeat a check whose reply is lost", func(t *testing.T) {
		p := s.enter(t, nginxWith("")).partner(t, roomy)
		tap.cut.Store(true)
		assert.Equal(t, http.StatusServiceUnavailable, p.get("/reports/7").Status)
		p.get("/things").allowed().has(client.HeaderRemaining, "479")
		p.billed(2, 21, 0)
	})
}
