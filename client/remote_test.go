package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

func remoteTo(t *testing.T, handler http.HandlerFunc) *client.Remote {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	remote, err := client.New(client.Config{URL: server.URL + "/", Token: "token\n"})
	require.NoError(t, err)
	t.Cleanup(remote.Close)
	return remote
}

func TestNewNamesTheWrongSetting(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"", "127.0.0.1:8081", "localhost:8081", "redis://localhost"} {
		_, err := client.New(client.Config{URL: address, Token: "token"})
		assert.ErrorContains(t, err, "URL must be", address)
	}
	_, err := client.New(client.Config{URL: "http://127.0.0.1:8081"})
	assert.ErrorContains(t, err, "Token is required")
}

func TestALostReplyIsAskedForAgainOnlyWhereThatIsFree(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		call     func(r *client.Remote) error
		repeated bool
	}{
		"check": {func(r *client.Remote) error {
			_, err := r.Check(t.Context(), client.Request{})
			return err
		}, false},
		"check with an idempotency key": {func(r *client.Remote) error {
			_, err := r.Check(t.Context(), client.Request{IdempotencyKey: "a"})
			return err
		}, true},
		"settle": {func(r *client.Remote) error { return r.Settle(t.Context(), "hold", 1) }, true},
	} {
		var deliveries atomic.Int64
		remote := remoteTo(t, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
			_, _ = io.Copy(io.Discard, r.Body)
			if deliveries.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
			_, _ = w.Write(allowed.AppendJSON(nil))
		})
		require.NoError(t, c.call(remote), "the first call leaves a connection to reuse")
		assert.Equal(t, c.repeated, c.call(remote) == nil, name)
		assert.Equal(t, c.repeated, deliveries.Load() == 3, name)
	}
}

func TestAnotherServersReplyIsNoVerdictOnTheRequest(t *testing.T) {
	t.Parallel()
	for _, status := range []int{200, 307, 400, 410, 502} {
		remote := remoteTo(t, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "/v1/check", r.URL.Path)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "{}")
		})
		_, err := remote.Check(t.Context(), client.Request{})
		assert.ErrorContains(t, err, "is URL the enforcement listener?", status)
		assert.NotErrorIs(t, err, client.ErrInvalid)
		assert.NotErrorIs(t, err, client.ErrHoldEnded)
	}
}

func TestAnOversizedRequestIsInvalidWithoutBeingSent(t *testing.T) {
	t.Parallel()
	remote := remoteTo(t, func(http.ResponseWriter, *http.Request) { t.Error("it was sent") })
	_, err := remote.Check(t.Context(), client.Request{Key: strings.Repeat("k", client.MaxBodyBytes)})
	assert.ErrorIs(t, err, client.ErrInvalid)
}
