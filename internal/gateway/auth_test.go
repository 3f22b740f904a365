package gateway

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

// ask puts a call to the listener as the named gateway would.
func (n *node) ask(gateway, method, target string, headers ...string) reply {
	n.t.Helper()
	switch gateway {
	case "forward":
		headers = append(headers, "x-forwarded-method: "+method, "X-FORWARDED-URI: "+target)
	case "nginx":
		headers = append(headers, "X-Original-Method: "+method, "X-Original-URI: "+target)
	default:
		return send(n.t, n.address, method+" /v1/auth/envoy"+target, "", headers...)
	}
	return send(n.t, n.address, "GET /v1/auth/"+gateway, "", headers...)
}

func TestEachGatewaysPath(t *testing.T) {
	t.Parallel()
	for _, gateway := range []string{"forward", "nginx", "envoy"} {
		t.Run(gateway, func(t *testing.T) {
			t.Parallel()
			n := newNode(t, 50)
			key := "x-api-key: " + n.Key

			r := n.ask(gateway, "GET", "/reports/7?page=2", key)
			assert.Equal(t, 200, r.status)
			assert.Empty(t, r.body)
			for _, line := range []string{
				"X-RateLimit-Window: burst", "X-RateLimit-Limit: 50", "X-RateLimit-Remaining: 30", "X-RateLimit-Cost: 20",
				"X-Quota-Remaining: 9980", "X-Headroom-Account: acme", "X-Headroom-Key-Id: " + strconv.FormatInt(n.KeyID, 10),
			} {
				assert.Contains(t, r.raw, "\r\n"+line+"\r\n")
			}
			assert.NotContains(t, r.header, "Server")
			assert.NotContains(t, r.header, "Content-Type")

			// The other gateways' headers, and the spelling of the path, choose nothing.
			decoys := map[string][]string{
				"forward": {"X-Original-Method: GET", "X-Original-URI: /health"},
				"nginx":   {"X-Forwarded-Method: GET", "X-Forwarded-Uri: /health"},
				"envoy":   {"X-Forwarded-Uri: /health", "X-Original-URI: /health"},
			}
			r = n.ask(gateway, "GET", "/reports/a%2F..%2F..%2Fhealth", append(decoys[gateway], "Authorization: Bearer "+n.Key)...)
			assert.Equal(t, "20", r.header.Get(client.HeaderCost))
			assert.Equal(t, "1", n.ask(gateway, "PURGE", "/reports/7?api_key="+n.Key).header.Get(client.HeaderCost))
			assert.Equal(t, 200, n.ask(gateway, "GET", "/health").status)

			assertRefusal(t, gateway, client.KeyMissing, n.ask(gateway, "GET", "/a"))
			assertRefusal(t, gateway, client.KeyInvalid, n.ask(gateway, "GET", "/a", key+"x"))
			assertRefusal(t, gateway, client.EndpointBlocked, n.ask(gateway, "GET", "/blocked", key))
			assertRefusal(t, gateway, client.RateLimited, n.ask(gateway, "GET", "/reports/7", key))
			assert.EqualValues(t, 41, n.billed())

			n.redis.Kill()
			assertRefusal(t, gateway, client.Unavailable, n.ask(gateway, "GET", "/a", key))
			n.redis.Start()
		})
	}
}

func assertRefusal(t *testing.T, gateway string, reason client.Reason, r reply) {
	t.Helper()
	assert.Equal(t, string(reason), r.header.Get(client.HeaderReason))
	status := reason.Status()
	if gateway == "nginx" {
		assert.Equal(t, map[int]int{401: 401, 403: 403, 429: 403, 503: 503}[status], r.status)
		assert.Equal(t, strconv.Itoa(status), r.header.Get(HeaderStatus))
		assert.Empty(t, r.body)
		return
	}
	assert.Equal(t, status, r.status)
	assert.Equal(t, client.ProblemContentType, r.header.Get("Content-Type"))
	var problem struct {
		Reason     client.Reason `json:"reason"`
		Policies   []string      `json:"violated-policies"`
		RetryAfter int           `json:"retry_after"`
	}
	require.NoError(t, json.Unmarshal([]byte(r.body), &problem))
	assert.Equal(t, reason, problem.Reason)
	if status == 429 {
		assert.Equal(t, []string{"burst"}, problem.Policies)
		assert.Equal(t, r.header.Get(client.HeaderRetryAfter), strconv.Itoa(problem.RetryAfter))
	}
}

func TestARouteThatIsMissingOrAmbiguousIsA400(t *testing.T) {
	t.Parallel()
	n := newNode(t, 50)
	target := "X-Forwarded-Uri: /reports/7?api_key=" + n.Key
	for _, c := range []struct {
		path    string
		headers []string
		want    string
	}{
		{"forward", nil, "X-Forwarded-Method is missing. X-Forwarded-Uri is missing."},
		{"nginx", []string{"X-Forwarded-Method: GET", target}, "X-Original-Method is missing. X-Original-URI is missing."},
		{"forward", []string{"X-Forwarded-Method: GET", "X-Forwarded-Uri:"}, "X-Forwarded-Uri is missing"},
		{"forward", []string{"X-Forwarded-Method: GET", "x-forwarded-uri: /health", target}, "X-Forwarded-Uri was sent more than once"},
		{"forward", []string{"X-Forwarded-Method: PUT", "X-Forwarded-Method: GET", target}, "X-Forwarded-Method was sent more than once"},
		{"forward", []string{"X-Forwarded-Method: PUT, GET", target}, "X-Forwarded-Method must be one method"},
	} {
		r := send(t, n.address, "GET /v1/auth/"+c.path, "", c.headers...)
		assert.Equal(t, 400, r.status, c.want)
		assert.Contains(t, r.body, c.want)
		assert.NotContains(t, r.raw, n.Key)
	}
	assert.Zero(t, n.billed())
}

func TestWhatAGatewayRelaysDoesNotHangTheListener(t *testing.T) {
	t.Parallel()
	n := newNode(t, 50)
	for _, c := range []struct {
		headers []string
		closes  bool
	}{
		{[]string{"Content-Length: 12"}, true},
		{[]string{"Content-Length: 9000000000", "Content-Type: multipart/form-data; boundary=x"}, true},
		{[]string{"Transfer-Encoding: chunked"}, true},
		{[]string{"Content-Length: 12", "Expect: 100-Continue"}, true},
		{[]string{"Content-Length: 0", "Expect: 100-continue"}, false},
		{[]string{"Connection: Upgrade", "Upgrade: websocket"}, false},
		{[]string{"Cookie: a=" + strings.Repeat("c", 64<<10)}, false},
	} {
		for _, gateway := range []string{"forward", "envoy"} {
			r := n.ask(gateway, "POST", "/orders?api_key="+n.Key, c.headers...)
			assert.True(t, strings.HasPrefix(r.raw, "HTTP/1.1 200 "), "%.40q: %s", c.headers, r.raw)
			assert.Equal(t, c.closes, r.closes, "%.40q", c.headers)
		}
	}
}

func TestPingIsMeteredAndUsageIsNot(t *testing.T) {
	t.Parallel()
	n := newNode(t, 2)
	key := "X-API-Key: " + n.Key
	for _, remaining := range []string{"1", "0"} {
		r := send(t, n.address, "GET /v1/ping", "", key)
		assert.Equal(t, 200, r.status)
		assert.Equal(t, remaining, r.header.Get(client.HeaderRemaining))
	}
	assertRefusal(t, "", client.RateLimited, send(t, n.address, "GET /v1/ping?api_key="+n.Key, ""))

	r := send(t, n.address, "GET /v1/usage?api_key="+n.Key, "")
	assert.Equal(t, 200, r.status)
	assert.Equal(t, "no-store", r.header.Get("Cache-Control"))
	assert.True(t, json.Valid([]byte(r.body)))
	assert.Contains(t, r.body, `"burst"`)
	assert.Contains(t, r.body, "9998")
	assertRefusal(t, "", client.KeyMissing, send(t, n.address, "GET /v1/usage", ""))

	for polls := 0; r.status == 200 && polls < 5000; polls++ {
		r = send(t, n.address, "GET /v1/usage", "", key)
	}
	assert.Equal(t, 429, r.status)
	assert.Equal(t, "1", r.header.Get(client.HeaderRetryAfter))
	assert.EqualValues(t, 2, n.billed())
}
