package client_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
)

// scripted is a Checker that fails on cue, which the real ones cannot be made to
// do. The tests of the listener, the proxy and package embedded use real ones.
type scripted struct {
	check    func(ctx context.Context) (client.Decision, error)
	settle   func(attempt int) error
	mu       sync.Mutex
	requests []client.Request
	settled  []int64
	settling sync.WaitGroup
	log      bytes.Buffer
}

var allowed = client.Decision{
	Allowed: true, Status: 200, Account: "acme", Cost: 20, HoldID: "hold",
	Headers: "X-RateLimit-Remaining: 80\nX-Headroom-Account: acme\nX-Headroom-Key-Id: 7\n",
}

func (s *scripted) Check(ctx context.Context, req client.Request) (client.Decision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, req)
	if s.check != nil {
		return s.check(ctx)
	}
	return allowed, nil
}

func (s *scripted) Settle(ctx context.Context, _ string, cost int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settled = append(s.settled, cost)
	if s.settle != nil {
		return s.settle(len(s.settled))
	}
	return nil
}

func (s *scripted) middleware(opts client.Options) func(http.Handler) http.Handler {
	opts.Settling, opts.Logger = &s.settling, slog.New(slog.NewTextHandler(&s.log, nil))
	return client.Middleware(s, opts)
}

// serve runs one request to its end, with its settlement, and reports a panic.
func (s *scripted) serve(opts client.Options, r *http.Request, h http.HandlerFunc) (w *httptest.ResponseRecorder, panicked any) {
	w = httptest.NewRecorder()
	defer s.settling.Wait()
	defer func() { panicked = recover() }()
	s.middleware(opts)(h).ServeHTTP(w, r)
	return w, nil
}

func get(ctx context.Context, target string) *http.Request {
	return httptest.NewRequestWithContext(ctx, http.MethodGet, target, nil)
}

func TestMiddlewareJudgesTheRawPathAndNamesTheAccount(t *testing.T) {
	t.Parallel()
	sources, err := client.ParseKeySources("query:key")
	require.NoError(t, err)
	for _, target := range []string{"/a%2Fb//../c?key=secret", "http://example.com/a%2Fb//../c?key=secret"} {
		var s scripted
		r := get(t.Context(), target)
		r.Header = http.Header{"X-Headroom-Account": {"other"}, "X_headroom_key_id": {"1"}, "Accept": {"*/*"}}
		w, _ := s.serve(client.Options{KeySources: sources}, r, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, http.Header{"X-Headroom-Account": {"acme"}, "X-Headroom-Key-Id": {"7"}, "Accept": {"*/*"}}, r.Header)
			decision, ok := client.FromContext(r.Context())
			assert.True(t, ok)
			assert.Equal(t, allowed, decision)
			w.Header().Set(client.HeaderRemaining, "the handler's own")
		})
		assert.Equal(t, []client.Request{{Key: "secret", Method: "GET", Path: "/a%2Fb//../c", HoldSeconds: 3600}}, s.requests)
		assert.Equal(t, http.Header{"X-Ratelimit-Remaining": {"80"}}, w.Header())
		assert.Equal(t, "other", r.Header.Get(client.HeaderAccount), "the caller's request is not changed")
	}
}

func TestMiddlewareFailurePolicy(t *testing.T) {
	t.Parallel()
	type check = func(ctx context.Context, hangUp func()) (client.Decision, error)
	down := func(context.Context, func()) (client.Decision, error) { return client.Decision{}, errors.New("down") }
	for name, c := range map[string]struct {
		check        check
		closed, open int
	}{
		"down": {down, 503, 204},
		"slow": {func(ctx context.Context, _ func()) (client.Decision, error) {
			<-ctx.Done()
			return client.Decision{}, ctx.Err()
		}, 503, 204},
		"invalid": {func(context.Context, func()) (client.Decision, error) {
			return client.Decision{}, &client.Error{Status: 422}
		}, 400, 400},
		"caller gone": {func(ctx context.Context, hangUp func()) (client.Decision, error) {
			hangUp()
			return down(ctx, nil)
		}, 503, 503},
		"refused as unavailable": {func(context.Context, func()) (client.Decision, error) {
			return client.Decision{Status: 503, Reason: client.Unavailable}, nil
		}, 503, 503},
	} {
		for failOpen, want := range map[bool]int{false: c.closed, true: c.open} {
			ctx, hangUp := context.WithCancel(t.Context())
			s := scripted{check: func(ctx context.Context) (client.Decision, error) { return c.check(ctx, hangUp) }}
			r := get(ctx, "/?key=secret")
			r.Header.Set(client.HeaderAccount, "other")
			w, _ := s.serve(client.Options{FailOpen: failOpen, Timeout: time.Millisecond}, r, func(w http.ResponseWriter, r *http.Request) {
				assert.Empty(t, r.Header.Get(client.HeaderAccount))
				client.SetCost(r.Context(), 5)
				w.WriteHeader(http.StatusNoContent)
			})
			hangUp()
			assert.Equal(t, want, w.Code, "%s, fail open: %v", name, failOpen)
			if want == http.StatusNoContent {
				assert.Equal(t, "true", w.Header().Get(client.HeaderDegraded))
				assert.Contains(t, s.log.String(), "could not check")
			} else {
				assert.Equal(t, client.ProblemContentType, w.Header().Get("Content-Type"))
			}
			assert.Empty(t, s.settled)
			assert.NotContains(t, s.log.String(), "secret")
		}
	}
}

func TestMiddlewareSettlesOnlyWhenTheCostChanged(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status          int
		cost            *int64
		hangsUp, panics bool
		want            []int64
	}{
		"200":                               {status: 200},
		"404":                               {status: 404},
		"the estimate was right":            {status: 200, cost: new(int64(20))},
		"real cost":                         {status: 200, cost: new(int64(35)), want: []int64{35}},
		"real cost, no reply written":       {cost: new(int64(0)), want: []int64{0}},
		"real cost, caller gone":            {status: 200, cost: new(int64(35)), hangsUp: true, want: []int64{35}},
		"5xx":                               {status: 502, want: []int64{0}},
		"5xx with a cost":                   {status: 500, cost: new(int64(35)), want: []int64{0}},
		"panic":                             {panics: true, want: []int64{0}},
		"panic in mid-reply":                {status: 200, panics: true, want: []int64{0}},
		"panic before a reply, caller gone": {panics: true, hangsUp: true, want: []int64{0}},
		"stream that its caller left":       {status: 200, panics: true, hangsUp: true},
	} {
		var s scripted
		ctx, hangUp := context.WithCancel(t.Context())
		_, panicked := s.serve(client.Options{}, get(ctx, "/"), func(w http.ResponseWriter, r *http.Request) {
			if c.status != 0 {
				w.WriteHeader(c.status)
			}
			if c.cost != nil {
				client.SetCost(r.Context(), *c.cost)
			}
			if c.hangsUp {
				hangUp()
			}
			if c.panics {
				panic(http.ErrAbortHandler)
			}
		})
		hangUp()
		assert.Equal(t, c.want, s.settled, name)
		assert.Equal(t, c.panics, panicked != nil, name)
	}
}

func TestSettlingIsRetriedBehindTheReply(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		err                error
		failures, attempts int
	}{
		"passing fault": {io.ErrUnexpectedEOF, 2, 3},
		"outage":        {&client.Error{Status: 503}, 100, 8},
		"too late":      {&client.Error{Status: 410}, 100, 1},
		"conflict":      {&client.Error{Status: 409}, 100, 1},
		"invalid":       {&client.Error{Status: 422}, 100, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			replied := make(chan struct{})
			s := scripted{settle: func(attempt int) error {
				<-replied
				if attempt <= c.failures {
					return c.err
				}
				return nil
			}}
			s.middleware(client.Options{})(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(http.StatusInternalServerError)
			})).ServeHTTP(httptest.NewRecorder(), get(t.Context(), "/"))
			close(replied)
			s.settling.Wait()
			assert.Len(t, s.settled, c.attempts, name)
			assert.Equal(t, c.attempts <= c.failures, strings.Contains(s.log.String(), "estimate stands"), name)
		})
	}
}

func TestAnEchoHandlersErrorIsFree(t *testing.T) {
	t.Parallel()
	var s scripted
	e := echo.New()
	e.Use(echo.WrapMiddleware(s.middleware(client.Options{})))
	e.GET("/", func(echo.Context) error { return errors.New("broken") })
	w := httptest.NewRecorder()
	e.ServeHTTP(w, get(t.Context(), "/"))
	s.settling.Wait()
	assert.Equal(t, 500, w.Code)
	assert.Equal(t, "80", w.Header().Get(client.HeaderRemaining))
	assert.Equal(t, []int64{0}, s.settled)
}

func TestTheWrappedWriterKeepsItsPowers(t *testing.T) {
	t.Parallel()
	var s scripted
	received := make(chan struct{})
	mux := http.NewServeMux()
	mux.HandleFunc("/hints", func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Minute)))
		w.WriteHeader(http.StatusEarlyHints)
		clear(w.Header())
		w.WriteHeader(http.StatusBadGateway)
	})
	mux.HandleFunc("/flush", func(w http.ResponseWriter, _ *http.Request) {
		w.(http.Flusher).Flush()
		<-received
	})
	mux.HandleFunc("/hijack", func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := w.(http.Hijacker).Hijack(); assert.NoError(t, err) {
			_, _ = io.WriteString(conn, "HTTP/1.1 202 Accepted\r\nX-RateLimit-Remaining: "+w.Header().Get(client.HeaderRemaining)+"\r\n\r\n")
			_ = conn.Close()
		}
	})
	server := httptest.NewServer(s.middleware(client.Options{})(mux))
	for path, want := range map[string]int{"/hints": 502, "/flush": 200, "/hijack": 202} {
		r := get(t.Context(), server.URL+path)
		r.RequestURI = ""
		resp, err := server.Client().Do(r)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		assert.Equal(t, want, resp.StatusCode, path)
		assert.Equal(t, "80", resp.Header.Get(client.HeaderRemaining), path)
	}
	close(received)
	server.Close()
	s.settling.Wait()
	assert.Equal(t, []int64{0}, s.settled, "the 502 after the 103 is free")
}
