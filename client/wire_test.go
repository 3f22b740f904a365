package client_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

func TestDecisionJSON(t *testing.T) {
	t.Parallel()
	for want, decision := range map[string]client.Decision{
		`{"allowed":true,"status":200,"reason":null,"account":"acme","cost":20,"retry_after":null,"hold_id":null,
		  "headers":{"RateLimit":"\"burst\";r=80","X-RateLimit-Remaining":"80"}}`: {
			Allowed: true, Status: 200, Account: "acme", Cost: 20,
			Headers: "RateLimit: \"burst\";r=80\nX-RateLimit-Remaining: 80\n",
		},
		`{"allowed":false,"status":429,"reason":"rate_limited","account":null,"cost":1000000000000,
		  "retry_after":7,"hold_id":"h","headers":{}}`: {
			Status: 429, Reason: client.RateLimited, Cost: 1e12, RetryAfter: 7, HoldID: "h",
		},
	} {
		encoded, err := json.Marshal(decision)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(encoded))
		var back client.Decision
		require.NoError(t, json.Unmarshal(encoded, &back))
		assert.Equal(t, decision, back)
	}
}

func FuzzDecisionJSONEscapesLikeTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{"acme", `a"b\c`, "\x00\x1f\x7f\n", "é😀\u2028", "\xff\xc3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, account string) {
		var got client.Decision
		require.NoError(t, json.Unmarshal(client.Decision{Account: account}.AppendJSON(nil), &got))
		assert.Equal(t, string([]rune(account)), got.Account)
	})
}

func TestHeaders(t *testing.T) {
	t.Parallel()
	headers := client.Headers("RateLimit-Policy: \"a: b\";q=1\nRateLimit: x\n")
	assert.Equal(t, "x", headers.Get("ratelimit"))
	assert.Equal(t, `"a: b";q=1`, headers.Get(client.HeaderPolicy))
	assert.Empty(t, headers.Get("Rate"))
	for _, bad := range []string{`{"A":"1\nX-Headroom-Account: other"}`, `{"A: b":"1"}`, `{"A":1}`} {
		assert.Error(t, json.Unmarshal([]byte(bad), &headers), bad)
	}
}

func TestRefusalProblems(t *testing.T) {
	t.Parallel()
	limited := client.Decision{Reason: client.RateLimited, RetryAfter: 7, Headers: "X-RateLimit-Window: burst\n"}
	assert.JSONEq(t, `{"type":"https://iana.org/assignments/http-problem-types#quota-exceeded",
		"title":"Too Many Requests","status":429,"reason":"rate_limited","violated-policies":["burst"],"retry_after":7,
		"detail":"A rate limit was reached. Try again after the seconds in Retry-After."}`, string(limited.AppendProblem(nil)))

	details := map[string]bool{"": true}
	for _, reason := range []client.Reason{
		client.KeyMissing, client.KeyInvalid, client.KeyRevoked, client.KeyExpired, client.AccountSuspended,
		client.AccountClosed, client.EndpointBlocked, client.CostExceedsLimit, client.RateLimited,
		client.QuotaExceeded, client.KeyCapExceeded, client.Unavailable,
	} {
		var problem client.Error
		require.NoError(t, json.Unmarshal(client.Decision{Reason: reason}.AppendProblem(nil), &problem))
		assert.Equal(t, reason.Status(), problem.Status)
		assert.False(t, details[problem.Detail], "%s has no sentence of its own", reason)
		details[problem.Detail] = true
	}
}

func TestKeySources(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		sources, target string
		header          http.Header
		want            string
	}{
		{client.DefaultKeySources, "/", http.Header{"X-Api-Key": {"a"}, "Authorization": {"Bearer b"}}, "a"},
		{client.DefaultKeySources, "/", http.Header{"X-Api-Key": {""}, "Authorization": {"bearer   b"}}, "b"},
		{client.DefaultKeySources, "/?api_key=c", http.Header{"Authorization": {"Basic b"}}, ""},
		{" Bearer , HEADER: x-token ", "/", http.Header{"X-Token": {"t"}, "X-Api-Key": {"a"}}, "t"},
		{"query:key,bearer", "/?monkey=1&key=c%2Fd&key=e", http.Header{"Authorization": {"Bearer b"}}, "c/d"},
		{"query:key", "/key=c", nil, ""},
	} {
		var sources client.KeySources
		require.NoError(t, sources.UnmarshalText([]byte(c.sources)))
		assert.Equal(t, c.want, sources.Find(c.header.Get, c.target), "%+v", c)
		if c.sources == client.DefaultKeySources {
			assert.Equal(t, c.want, client.KeySources{}.Find(c.header.Get, c.target), "the zero value, %+v", c)
		}
	}
	for _, bad := range []string{"", "header", "header:", "header:X Key", "bearer:x", "cookie:a", "query:", "query:a=b", "bearer,"} {
		_, err := client.ParseKeySources(bad)
		assert.ErrorContains(t, err, "header:NAME, bearer or query:NAME", bad)
	}
}

func FuzzQueryKeyAgreesWithNetURL(f *testing.F) {
	for _, seed := range []string{"key=a", "a=1&key=b+c&key=d", "%6bey=%41", "key=%zz&key=b", "key", "&&=&key=a=b?c"} {
		f.Add(seed)
	}
	sources, err := client.ParseKeySources("query:key")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, query string) {
		// net/url drops a pair that has a semicolon, which a key may have.
		values, _ := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
		assert.Equal(t, values.Get("key"), sources.Find(nil, "/p?"+query))
	})
}

func TestIsReserved(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]bool{
		"X-Headroom-Account": true, "x_headroom_key_id": true, "X.HEADROOM.Account": true,
		"X-Headroom": false, "X-Headrooms-A": false, "X1Headroom-A": false, "Accept-Language": false,
	} {
		assert.Equal(t, want, client.IsReserved(name), name)
	}
}
