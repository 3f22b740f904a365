// Package webhooktest runs a receiver of webhooks on loopback for a test.
package webhooktest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
)

// Call is a received message.
type Call struct {
	Path   string
	Header http.Header
	Body   []byte
	// Type is that of the event in Body.
	Type string
}

// ID returns the webhook-id.
func (c Call) ID() string { return c.Header.Get(standardwebhooks.HeaderWebhookID) }

// Verify checks the signature with the Standard Webhooks library.
func (c Call) Verify(secret string) error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	return verifier.Verify(c.Body, c.Header)
}

// Receiver keeps what it receives.
type Receiver struct {
	URL string
	// Address is a value for HEADROOM_WEBHOOK_ALLOW that admits only this receiver.
	Address string
	// Status is what it answers, 204 at first. With 0 it waits for the sender to give up.
	Status atomic.Int32

	mu    sync.Mutex
	calls []Call
}

// Start returns a receiver that stops with the test. Each answer has a body, and
// a Location that leads back to it.
func Start(t testing.TB) *Receiver {
	t.Helper()
	r := new(Receiver)
	r.Status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		status := int(r.Status.Load())
		// A broken body fails the test's own check of it.
		body, _ := io.ReadAll(request.Body)
		var event struct{ Type string }
		_ = json.Unmarshal(body, &event)
		r.mu.Lock()
		r.calls = append(r.calls, Call{Path: request.URL.Path, Header: request.Header, Body: body, Type: event.Type})
		r.mu.Unlock()
		if status == 0 {
			<-request.Context().Done()
			return
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "the receiver's own words")
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	r.URL, r.Address = server.URL, server.Listener.Addr().String()
	return r
}

// Calls returns what has come, oldest first.
func (r *Receiver) Calls() []Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

// Await returns the calls of one type, once there are at least n.
func (r *Receiver) Await(t testing.TB, eventType string, n int) []Call {
	t.Helper()
	matching := func() []Call { return slices.DeleteFunc(r.Calls(), func(c Call) bool { return c.Type != eventType }) }
	require.Eventually(t, func() bool { return len(matching()) >= n }, time.Minute, 20*time.Millisecond, "fewer than %d of %s", n, eventType)
	return matching()
}
