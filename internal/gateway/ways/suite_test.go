package ways_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

// Plans whose limits do not refill while a test runs.
const (
	roomy  = `"limits":[{"name":"daily","limit":500,"window_seconds":86400,"algorithm":"log"}],"quota":{"units":1000}`
	narrow = `"limits":[{"name":"daily","limit":2,"window_seconds":86400,"algorithm":"log"}],"quota":{"units":1000}`
	small  = `"quota":{"units":21}`
)

var limitHeaders = []string{
	client.HeaderWindow, client.HeaderLimit, client.HeaderRemaining, client.HeaderReset, client.HeaderPolicy, client.HeaderRateLimit,
	client.HeaderQuotaLimit, client.HeaderQuotaRemaining, client.HeaderQuotaReset,
}

// behaviour is one row of the suite. It runs through each way that has the traits.
type behaviour struct {
	name  string
	needs traits
	plan  string
	run   func(*testing.T, *partner)
}

func TestEveryWayIn(t *testing.T) {
	t.Parallel()
	newSite(t).eachWay(t, func(t *testing.T, e entry) {
		var group together
		defer group.Wait()
		for _, table := range [][]behaviour{allowedCalls, refusals, forgeries, sentOn} {
			for _, b := range table {
				if e.is(b.needs) {
					group.run(t, b.name, func(t *testing.T) { b.run(t, e.partner(t, b.plan)) })
				}
			}
			group.Wait()
		}
	})
}

var allowedCalls = []behaviour{
	{"the backend learns the account", 0, roomy, func(t *testing.T, p *partner) {
		for _, header := range []http.Header{{"x-api-key": {p.key.Secret}}, {"Authorization": {"bearer " + p.key.Secret}}} {
			got := p.sendAsIs(call{target: "/things", header: header}).seen()
			assert.Equal(t, p.slug, got.Account)
			assert.Equal(t, p.key.ID, got.KeyID)
		}
		p.billed(2, 2, 0)
	}},
	{"headers", 0, roomy, func(t *testing.T, p *partner) {
		r := p.get("/reports/7").allowed()
		reset := r.number(client.HeaderReset)
		assert.InDelta(t, 86400, reset, 1)
		assert.InDelta(t, 29.5*86400, r.number(client.HeaderQuotaReset), 2*86400)
		r.has(client.HeaderWindow, "daily", client.HeaderLimit, "500", client.HeaderRemaining, "480", client.HeaderCost, "20",
			client.HeaderQuotaLimit, "1000", client.HeaderQuotaRemaining, "980", client.HeaderWouldRefuse, "",
			client.HeaderRateLimit, fmt.Sprintf(`"daily";r=480;t=%d;a=480;w=%[1]d`, reset))
		assert.Regexp(t, `^"daily";q=500;w=86400, "quota";q=1000;w=\d+$`, strings.Join(r.Header.Values(client.HeaderPolicy), "|"))
	}},
	{"cost by method and path", 0, roomy, func(_ *testing.T, p *partner) {
		p.get("/orders").allowed().has(client.HeaderCost, "1")
		p.send(call{method: http.MethodPost, target: "/orders"}).allowed().has(client.HeaderCost, "5")
		p.send(call{method: http.MethodHead, target: "/reports/7"}).allowed().has(client.HeaderCost, "20")
		p.get("/free").allowed().has(client.HeaderCost, "0", client.HeaderQuotaRemaining, "974")
		p.billed(4, 26, 0)
	}},
	{"a public endpoint", 0, roomy, func(t *testing.T, p *partner) {
		for _, r := range []reply{p.sendAsIs(call{target: "/health"}), p.get("/health")} {
			assert.Empty(t, r.seen().Account)
			for _, name := range limitHeaders {
				r.has(name, "")
			}
		}
		p.get("/things").allowed().has(client.HeaderQuotaRemaining, "999")
		p.billed(1, 1, 0)
	}},
	{"a grant of units", 0, small, func(_ *testing.T, p *partner) {
		p.get("/reports/7").allowed()
		p.get("/reports/7").refused(429, client.QuotaExceeded)
		p.change(http.MethodPost, "/accounts/{account}/grants", `{"reason":"top-up","extra_units":19}`)
		p.get("/reports/7").allowed().has(client.HeaderQuotaLimit, "40", client.HeaderQuotaRemaining, "0")
		p.get("/things").refused(429, client.QuotaExceeded)
		p.billed(2, 40, 2)
	}},
	{"a grant of burst tokens", 0, narrow, func(_ *testing.T, p *partner) {
		p.change(http.MethodPost, "/accounts/{account}/grants", `{"reason":"launch","burst_tokens":18,"lifts":"all"}`)
		p.get("/reports/7").allowed().has(client.HeaderRemaining, "0")
		p.get("/things").refused(429, client.RateLimited)
		p.billed(1, 20, 1)
	}},
	{"adopted keys", 0, roomy, func(t *testing.T, p *partner) {
		plain, hashed := "old/key+of="+p.slug+"==", "another-old-key-of-"+p.slug
		p.change(http.MethodPost, "/accounts/{account}/keys", fmt.Sprintf(`{"name":"plain","secret":%q}`, plain))
		p.change(http.MethodPost, "/accounts/{account}/keys", fmt.Sprintf(`{"name":"hashed","sha256":"%x"}`, sha256.Sum256([]byte(hashed))))
		for _, p.key.Secret = range []string{plain, hashed} {
			assert.Equal(t, p.slug, p.get("/things").seen().Account)
		}
	}},
	{"an observed account", 0, small, func(_ *testing.T, p *partner) {
		p.change(http.MethodPut, "/accounts/{account}", `{"observe":true}`)
		p.get("/reports/7").allowed().has(client.HeaderWouldRefuse, "")
		p.get("/reports/7").allowed().has(client.HeaderWouldRefuse, "quota_exceeded", client.HeaderQuotaRemaining, "1")
	}},
	{"a 5xx is free and the real cost counts", settles, roomy, func(t *testing.T, p *partner) {
		assert.Equal(t, 500, p.get("/fail").Status)
		p.get("/rows?count=25").allowed().has(client.HeaderCost, "1")
		p.billed(2, 25, 0)
	}},
	{"forward auth charges the endpoint's cost whatever the reply", relays, roomy, func(t *testing.T, p *partner) {
		assert.Equal(t, 500, p.get("/fail").Status)
		p.get("/rows?count=25").allowed()
		p.billed(2, 2, 0)
	}},
}

var refusals = []behaviour{
	{"key_missing and key_invalid", 0, roomy, func(_ *testing.T, p *partner) {
		p.sendAsIs(call{target: "/page.html"}).refused(401, client.KeyMissing)
		p.key.Secret += "x"
		p.get("/things").refused(401, client.KeyInvalid)
	}},
	{"key_revoked", 0, roomy, func(_ *testing.T, p *partner) {
		p.change(http.MethodPost, "/keys/{key}/revoke", "")
		p.get("/things").refused(401, client.KeyRevoked)
	}},
	{"key_expired", 0, roomy, func(_ *testing.T, p *partner) {
		p.change(http.MethodPost, "/keys/{key}/rotate", `{"grace_seconds":0}`)
		p.get("/things").refused(401, client.KeyExpired)
	}},
	{"account_suspended", 0, roomy, func(_ *testing.T, p *partner) {
		p.change(http.MethodPut, "/accounts/{account}", `{"suspended":true}`)
		p.get("/things").refused(403, client.AccountSuspended)
	}},
	{"account_closed", 0, roomy, func(t *testing.T, p *partner) {
		end := time.Now().Add(2 * time.Second).Format(time.RFC3339)
		p.change(http.MethodPut, "/accounts/{account}", `{"ends_at":"`+end+`"}`)
		for ctx := patiently(t); p.get("/free").Status == http.StatusOK && ctx.Err() == nil; {
			time.Sleep(200 * time.Millisecond)
		}
		p.get("/things").refused(403, client.AccountClosed)
	}},
	{"endpoint_blocked", 0, `"overrides":[{"method":"POST","path":"/orders","blocked":true}]`, func(_ *testing.T, p *partner) {
		p.send(call{method: http.MethodPost, target: "/orders"}).refused(403, client.EndpointBlocked)
		p.billed(0, 0, 1)
	}},
	{"cost_exceeds_limit", 0, narrow, func(_ *testing.T, p *partner) {
		p.get("/reports/7").refused(403, client.CostExceedsLimit).has(client.HeaderCost, "20")
	}},
	{"rate_limited", 0, narrow, func(t *testing.T, p *partner) {
		p.get("/things").allowed()
		p.get("/things").allowed()
		r := p.get("/things").refused(429, client.RateLimited)
		for _, name := range limitHeaders {
			assert.Len(t, r.Header.Values(name), 1, name)
		}
		r.has(client.HeaderWindow, "daily", client.HeaderLimit, "2", client.HeaderRemaining, "0", client.HeaderCost, "1",
			client.HeaderQuotaRemaining, "998")
		assert.InDelta(t, 86400, r.number(client.HeaderRetryAfter), 600)
		p.billed(2, 2, 1)
	}},
	{"quota_exceeded", 0, small, func(_ *testing.T, p *partner) {
		p.get("/reports/7").allowed()
		p.send(call{method: http.MethodPost, target: "/orders"}).refused(429, client.QuotaExceeded).
			has(client.HeaderWindow, "quota", client.HeaderQuotaRemaining, "1")
		p.billed(1, 20, 1)
	}},
	{"key_cap_exceeded", 0, roomy, func(_ *testing.T, p *partner) {
		p.key = p.change(http.MethodPost, "/accounts/{account}/keys", `{"name":"capped","cap":1}`)
		p.get("/things").allowed()
		p.get("/things").refused(429, client.KeyCapExceeded).has(client.HeaderWindow, "key_cap")
	}},
}

var forgeries = []behaviour{
	{"the route is not the client's to choose", 0, roomy, func(_ *testing.T, p *partner) {
		header := http.Header{"X-Headroom-Cost": {"0"}, "X-Ratelimit-Cost": {"0"}, "X-Forwarded-Prefix": {"/health?"}}
		for _, name := range []string{"X-Forwarded-Uri", "X-Original-URI", "X_Forwarded_Uri", "X_Original_URI", "X-Envoy-Original-Path"} {
			header[name] = []string{"/health", "/free"}
		}
		for _, name := range []string{"X-Forwarded-Method", "X-Original-Method"} {
			header[name] = []string{"DELETE", "PUT"}
		}
		calls := []call{
			{target: "/reports/7", header: header},
			{target: "/reports/7", header: http.Header{"X-Forwarded-Uri": {"/health"}, "X-Original-URI": {"/health"}}},
			{target: "/reports/7", header: http.Header{"Connection": {"close, X-Forwarded-Uri, X-Original-URI"}}},
			{target: "/reports/7?cost=0&path=/health"},
			{target: "/reports/7?/../../health"},
			{target: "/%72eports/7"},
		}
		for _, c := range calls {
			p.send(c).allowed().has(client.HeaderCost, "20")
		}
		// Some routers answer these with a redirect, which costs the same.
		for _, target := range []string{"/health/../reports/7", "/reports//7"} {
			p.get(target).has(client.HeaderCost, "20", client.HeaderReason, "")
		}
		p.billed(8, 160, 0)
	}},
	{"the account is not the client's to choose", 0, roomy, func(t *testing.T, p *partner) {
		header := http.Header{}
		for _, name := range []string{"X-Headroom-Account", "x-headroom-key-id", "X_Headroom_Account", "X-Headroom_Key_Id", "X.Headroom.Account"} {
			header[name] = []string{"forged", "forged"}
		}
		r := p.send(call{target: "/things", header: header})
		assert.Equal(t, p.slug, r.seen().Account)
		assert.NotContains(t, r.Body, "forged")

		r = p.sendAsIs(call{target: "/health", header: header})
		assert.Empty(t, r.seen().Account)
		assert.NotContains(t, strings.ToLower(r.Body), "headroom")

		got := p.send(call{target: "/things", header: http.Header{"Connection": {"close, X-Headroom-Account, X-Headroom-Key-Id"}}}).seen()
		assert.Equal(t, []string{p.slug, p.key.ID}, []string{got.Account, got.KeyID})
	}},
}

var sentOn = []behaviour{
	{"a method override costs what that method does", sendsOn, roomy, func(_ *testing.T, p *partner) {
		for _, name := range []string{"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"} {
			p.send(call{method: http.MethodPost, target: "/reports/7", header: http.Header{name: {"get"}}}).has(client.HeaderCost, "20")
		}
	}},
	{"no upgrade but WebSocket reaches the backend", tunnels, roomy, func(t *testing.T, p *partner) {
		r := p.send(call{target: "/things", header: http.Header{"Connection": {"Upgrade"}, "Upgrade": {"h2c"}}})
		assert.NotContains(t, r.allowed().Body, "h2c")
	}},
	{"the backend gets the call as it was judged", sendsOn, roomy, func(t *testing.T, p *partner) {
		for _, target := range []string{"/reports/a%2Fb", "/reports/..%2Fhealth", "/reports/caf%C3%A9?a=%20&b=%2F", "/reports/7%3Fx"} {
			assert.Equal(t, target, p.get(target).has(client.HeaderCost, "20").seen().Target)
		}
		// Traefik respells needless escapes, for Headroom and the backend alike.
		assert.Contains(t, []string{"/reports/%2e%2e%2fhealth", "/reports/..%2Fhealth"},
			p.get("/reports/%2e%2e%2fhealth").has(client.HeaderCost, "20").seen().Target)
		got := p.send(call{method: http.MethodPost, target: "/orders", body: strings.Repeat("x", 2<<20)}).seen()
		assert.Equal(t, http.MethodPost, got.Method)
		assert.EqualValues(t, 2<<20, got.Bytes)
		p.billed(6, 105, 0)
	}},
	{"the backend's own errors pass unchanged", sendsOn, roomy, func(t *testing.T, p *partner) {
		for i, status := range []int{401, 403, 404, 429, 500, 502, 503} {
			r := p.get(fmt.Sprint("/status/", status))
			assert.Equal(t, status, r.Status)
			assert.Equal(t, "the backend's own\n", r.Body)
			r.has(client.HeaderRetryAfter, "77", client.HeaderReason, "", client.HeaderRemaining, fmt.Sprint(499-i))
		}
	}},
	{"a key in the query", sendsOn, roomy, func(t *testing.T, p *partner) {
		assert.Equal(t, p.slug, p.sendAsIs(call{target: "/things?a=1&api_key=" + p.key.Secret}).seen().Account)
	}},
	{"a WebSocket is one call", sendsOn, roomy, func(t *testing.T, p *partner) {
		socket, _, err := websocket.Dial(patiently(t), p.url+"/socket?api_key="+p.key.Secret, nil)
		require.NoError(t, err)
		defer func() { _ = socket.CloseNow() }()
		_, message, err := socket.Read(patiently(t))
		require.NoError(t, err)
		assert.Equal(t, p.slug, string(message))
		p.billed(1, 1, 0)
	}},
}
