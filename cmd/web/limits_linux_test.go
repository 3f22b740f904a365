package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
)

const kb, mb = 1 << 10, 1 << 20

// begin writes to a listener as no HTTP client would, and does not wait for it to read.
func begin(t *testing.T, listener string, request ...string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(listener, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(2*apptest.Patience)))
	go func() {
		for _, part := range request {
			// A server may answer and hang up before it has read everything.
			_, _ = io.WriteString(conn, part)
		}
	}()
	return conn
}

// multiplied returns YAML in which each of so many levels names the one before nine times.
func multiplied(levels int) string {
	var document strings.Builder
	document.WriteString("openapi: 3.0.0\nx0: &x0 [a]\n")
	for i := 1; i <= levels; i++ {
		fmt.Fprintf(&document, "x%d: &x%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*x%d,", i-1), 9))
	}
	return document.String() + fmt.Sprintf("paths: {/a: {get: {x: *x%d}}}\n", levels)
}

// merged returns YAML in which each of n paths merges the same n members.
func merged(n int) string {
	var members, paths strings.Builder
	for i := range n {
		fmt.Fprintf(&members, "  x%d: 1\n", i)
		fmt.Fprintf(&paths, "  /p%d: {<<: *all}\n", i)
	}
	return "openapi: 3.0.0\nall: &all\n" + members.String() + "paths:\n" + paths.String()
}

// Each row of the first table in docs/reference/limits.md is tried here.
func TestEveryStatedLimitHoldsUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	upstream := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(upstream.Close)
	node := apptest.NewStores(t).Serve(t, "--proxy-listen=127.0.0.1:0", "--proxy-upstream="+upstream.URL)
	node.CapMemory(t, 768*mb)
	key := node.Partner(t, "acme", roomyPlan).Secret
	node.Put(t, "/endpoints", `{"default_cost":1,"endpoints":[{"method":"GET","path":"/dear","cost":20}]}`)

	const unfinished = "GET /healthz HTTP/1.1\r\nHo"
	slow := map[net.Conn]string{
		begin(t, node.URL, unfinished): "", begin(t, node.ProxyURL, unfinished): "", begin(t, node.CheckURL, unfinished): " 408 ",
		begin(t, node.CheckURL, "POST /v1/check HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{"): " 408 ",
	}

	many := strings.Repeat
	padded := func(json string, size int) string { return json + many(" ", size-len(json)) }
	check := func(path string) string { return `{"key":"` + key + `","method":"GET","path":"` + path + `"}` }
	const (
		openAPI, csv, moveIn  = "POST /api/v1/endpoints/import", "POST /api/v1/endpoints/import.csv", "POST /api/v1/move-in"
		plan, catalog, newKey = "PUT /api/v1/plans/p", "PUT /api/v1/endpoints", "POST /api/v1/accounts/acme/keys"
	)
	for _, c := range []struct {
		listener, request, body string
		status                  int
		says                    string
	}{
		{node.CheckURL, "GET /healthz?" + many("a", 79*kb), "", 200, ""},
		{node.CheckURL, "GET /healthz?" + many("a", 80*kb), "", 431, "80 KB"},
		{node.ProxyURL, "GET /?" + many("a", 79*kb), "", 401, ""},
		{node.ProxyURL, "GET /?" + many("a", 85*kb), "", 431, ""},
		{node.URL, "GET /healthz?" + many("a", 63*kb), "", 200, ""},
		{node.URL, "GET /healthz?" + many("a", 64*kb), "", 431, ""},
		{node.CheckURL, "POST /v1/check", padded(check("/"), 128*kb), 200, `"cost":1,`},
		{node.CheckURL, "POST /v1/check", padded(check("/"), 128*kb+1), 413, "128 KB"},
		{node.CheckURL, "POST /v1/settle", padded("{}", 128*kb+1), 413, "128 KB"},
		{node.CheckURL, "POST /v1/check", `{"key":` + many("[", 100*kb), 422, "key"},
		{node.CheckURL, "POST /v1/check", check(many("/%252e%2F..;a", 6*kb)), 200, `"cost":20,`},
		{node.URL, "POST /sign-in", "email=" + many("a", 64*kb), 413, "64 KB"},
		{node.URL, newKey, padded(`{"name":"K"}`, 64*kb), 201, ""},
		{node.URL, newKey, padded(`{"name":"K"}`, 64*kb+1), 413, "64 KiB"},
		{node.URL, plan, `{"name":"P","quota":{"units":1000000000001}}`, 422, "quota.units"},
		{node.URL, catalog, padded("{}", 8*mb+1), 413, "8.0 MiB"},
		{node.URL, catalog, many("[", 10_001), 400, "depth"},
		{node.URL, catalog, `{"endpoints":[` + many("{},", 8*mb/3-10) + "{}]}", 413, "500,000"},
		{node.URL, catalog, `{"endpoints":[` + many("{},", 249_000) + "{}]}", 422, "endpoints"},
		{node.URL, catalog, `{"endpoints":[{"method":"GET","path":"/` + many("a", 1024) + `"}]}`, 422, "1024"},
		{node.URL, openAPI, many(" ", 32*mb+1), 413, "32 MiB"},
		{node.URL, openAPI, many(`{"a":`, 10_001), 422, "depth"},
		{node.URL, openAPI, "a: " + many("[", 10_001), 422, "depth"},
		{node.URL, openAPI, many("- 1\n", 1_000_001), 422, "2000000"},
		{node.URL, openAPI, multiplied(30), 200, ""},
		{node.URL, openAPI, merged(1100), 422, "1000000"},
		{node.URL, csv, many(" ", 32*mb+1), 413, "32 MiB"},
		{node.URL, csv, "method,path\nGET,/" + many("a", 64*kb), 422, "64 KB"},
		{node.URL, moveIn, many(" ", 64*mb+1), 413, "64 MiB"},
		{node.URL, moveIn, "account,plan\n" + many("a,b\n", 200_001), 413, "200,000"},
	} {
		contentType, what := "application/json", fmt.Sprintf("%.40s %.40q", c.request, c.body)
		if c.request == "POST /sign-in" {
			contentType = "application/x-www-form-urlencoded"
		}
		head := fmt.Sprintf("%s HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n",
			c.request, node.Token, contentType, len(c.body))
		response, err := http.ReadResponse(bufio.NewReader(begin(t, c.listener, head, c.body)), nil)
		require.NoError(t, err, what)
		said, _ := io.ReadAll(response.Body) // A reset may follow a refusal.
		_ = response.Body.Close()
		assert.Equal(t, c.status, response.StatusCode, "%s: %.300s", what, said)
		assert.Contains(t, fmt.Sprintf("%.5000s", said), c.says, what)
	}

	for conn, says := range slow {
		said, err := io.ReadAll(conn)
		require.NoError(t, err, "a slow client is hung up on")
		assert.Contains(t, string(said), says)
	}
	assert.Equal(t, http.StatusOK, node.Ping(t, key).Status)
	assert.Zero(t, node.Stop(t, syscall.SIGTERM))
}
