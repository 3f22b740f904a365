package apptest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/billing"
)

// Client calls one node over HTTP. Bodies are JSON text, as a user would write
// them, so that tests hold the wire format too.
type Client struct {
	// URL serves the pages and the management API.
	URL      string
	CheckURL string
	// ProxyURL is empty without a proxy.
	ProxyURL string
	// Token is an admin's. Change it on a copy to call as another role.
	Token string
}

// Reply is a whole HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Send makes one request. Headers are pairs of name and value.
func Send(t testing.TB, method, url, body string, headers ...string) Reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(content)}
}

// Decode returns the JSON body of a successful reply.
func Decode[T any](t testing.TB, reply Reply) T {
	t.Helper()
	require.Less(t, reply.Status, http.StatusMultipleChoices, reply.Body)
	var value T
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &value), reply.Body)
	return value
}

// API calls a path below /api/v1, whatever the outcome.
func (c Client) API(t testing.TB, method, path, body string) Reply {
	t.Helper()
	return Send(t, method, c.URL+"/api/v1"+path, body, "Authorization", "Bearer "+c.Token, "Content-Type", "application/json")
}

// Created is the id of what a call made and, for a key or a token, its secret.
type Created struct {
	ID     string `json:"id"`
	Secret string `json:"secret"`
}

// Put saves a record through the management API, and requires success.
func (c Client) Put(t testing.TB, path, body string) Created {
	t.Helper()
	return Decode[Created](t, c.API(t, http.MethodPut, path, body))
}

// Post posts to the management API, and requires success.
func (c Client) Post(t testing.TB, path, body string) Created {
	t.Helper()
	return Decode[Created](t, c.API(t, http.MethodPost, path, body))
}

// Partner saves a plan and an account on it, both under slug, and returns a key of the account.
func (c Client) Partner(t testing.TB, slug, plan string) Created {
	t.Helper()
	c.Put(t, "/plans/"+slug, plan)
	c.Put(t, "/accounts/"+slug, `{"name":"`+slug+`","plan":"`+slug+`"}`)
	return c.Post(t, "/accounts/"+slug+"/keys", `{"name":"test"}`)
}

// Ping makes one metered call with a key.
func (c Client) Ping(t testing.TB, key string) Reply {
	t.Helper()
	return Send(t, http.MethodGet, c.CheckURL+"/v1/ping", "", "X-API-Key", key)
}

// Forward asks about a call as Caddy and Traefik do.
func (c Client) Forward(t testing.TB, key, method, uri string) Reply {
	t.Helper()
	return Send(t, http.MethodGet, c.CheckURL+"/v1/auth/forward", "",
		"X-API-Key", key, "X-Forwarded-Method", method, "X-Forwarded-Uri", uri)
}

// Usage returns what the ledger holds for an account's current period.
func (c Client) Usage(t testing.TB, slug string) billing.Usage {
	t.Helper()
	return Decode[billing.Usage](t, c.API(t, http.MethodGet, "/accounts/"+slug+"/usage", ""))
}

// AwaitUnits waits until the ledger holds at least units for an account's
// current period, requires exactly that many, and returns the usage.
func (c Client) AwaitUnits(t testing.TB, slug string, units int64) billing.Usage {
	t.Helper()
	usage := c.Usage(t, slug)
	for deadline := time.Now().Add(Patience); usage.Units < units && time.Now().Before(deadline); usage = c.Usage(t, slug) {
		time.Sleep(Tick)
	}
	require.Equal(t, units, usage.Units)
	return usage
}
