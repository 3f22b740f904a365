package client

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// DefaultTimeout is how long [Middleware] waits for a decision, unless told.
	DefaultTimeout = time.Second
	// holdSeconds is the longest hold. A hold costs nothing until it is settled.
	holdSeconds = 3600
)

// Options adjusts [Middleware]. The zero value is safe.
type Options struct {
	// KeySources says where the partner's key is.
	KeySources KeySources
	// Timeout bounds each check, and each attempt to settle. The default is
	// [DefaultTimeout].
	Timeout time.Duration
	// FailOpen lets a call through when the Checker fails or times out, where the
	// default is a 503. Such a call is not authenticated and not counted: its
	// [Decision] has no Account. A refusal, a request that the Checker finds
	// invalid, and a request whose caller has gone are never let through.
	FailOpen bool
	// Logger gets failed checks, at most one a second, and failed settlements,
	// never with a key or a path. The default is [slog.Default].
	Logger *slog.Logger
	// Settling, if set, counts the settlements that run after their replies.
	// Wait for it between shutting the server down and closing the Checker.
	Settling *sync.WaitGroup
}

// Middleware decides each request with checker, answers refusals itself, and
// puts the rate-limit headers on every reply.
//
// The handler finds the account in [HeaderAccount] and [HeaderKeyID] of the
// request, or with [FromContext]; X-Headroom-* headers that the caller sent are
// removed. A call costs what its endpoint costs, unless the handler reports
// another amount with [SetCost]. A 5xx reply or a panic makes it free.
func Middleware(checker Checker, opts Options) func(http.Handler) http.Handler {
	if opts.Timeout <= 0 {
		opts.Timeout = DefaultTimeout
	}
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.Settling = cmp.Or(opts.Settling, new(sync.WaitGroup))
	m := &middleware{Options: opts, checker: checker}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { m.serve(w, r, next) })
	}
}

type middleware struct {
	Options
	checker Checker
	// loggedAt is the Unix second in which a failed check was last logged.
	loggedAt atomic.Int64
}

var (
	unavailable = Decision{
		Status:  http.StatusServiceUnavailable,
		Reason:  Unavailable,
		Headers: HeaderReason + ": " + Headers(Unavailable) + "\n" + HeaderRetryAfter + ": 1\n",
	}
	unchecked = Decision{Allowed: true, Status: http.StatusOK, Headers: HeaderDegraded + ": true\n"}
)

func (m *middleware) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	decision, err := m.check(r)
	switch {
	case err == nil:
	case errors.Is(err, ErrInvalid):
		invalid := &Error{Status: http.StatusBadRequest, Detail: "The request's API key, method or path is malformed or too long."}
		invalid.ServeHTTP(w, r)
		return
	case r.Context().Err() != nil:
		decision = unavailable
	case m.FailOpen:
		m.logFailure(r.Context(), err)
		decision = unchecked
	default:
		m.logFailure(r.Context(), err)
		decision = unavailable
	}
	if !decision.Allowed {
		refuse(w, decision)
		return
	}

	c := &call{ResponseWriter: w, middleware: m, decision: decision}
	c.ctx = context.WithValue(r.Context(), callKey{}, c)
	r = r.WithContext(c.ctx)
	r.Header = backendHeader(r.Header, decision.Headers)
	panicked := true
	defer func() { c.finish(panicked) }()
	next.ServeHTTP(c, r)
	panicked = false
}

func (m *middleware) check(r *http.Request) (Decision, error) {
	if err := r.Context().Err(); err != nil {
		return Decision{}, err
	}
	target := r.RequestURI
	if !strings.HasPrefix(target, "/") {
		// An absolute URL as the target, or a request that no server read.
		target = r.URL.RequestURI()
	}
	path, _, _ := strings.Cut(target, "?")
	// A check that has begun runs to its end, so that hanging up cannot make it
	// fail, nor lose the hold of a call that was charged.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), m.Timeout)
	defer cancel()
	return m.checker.Check(ctx, Request{
		Key:            m.KeySources.Find(r.Header.Get, target),
		Method:         r.Method,
		MethodOverride: MethodOverride(r.Method, r.Header.Get),
		Path:           path,
		HoldSeconds:    holdSeconds,
	})
}

func (m *middleware) logFailure(ctx context.Context, err error) {
	if now := time.Now().Unix(); m.loggedAt.Swap(now) != now {
		m.Logger.ErrorContext(ctx, "Headroom could not check a call", "error", err, "fail_open", m.FailOpen)
	}
}

func refuse(w http.ResponseWriter, d Decision) {
	setReplyHeader(w.Header(), d.Headers)
	w.Header().Set("Content-Type", ProblemContentType)
	w.WriteHeader(d.Reason.Status())
	_, _ = w.Write(d.AppendProblem(nil)) //nolint:gosec // It is escaped JSON, and is labelled so.
}

func setReplyHeader(reply http.Header, decided Headers) {
	for name, value := range decided.All() {
		if name != HeaderAccount && name != HeaderKeyID {
			reply.Set(name, value)
		}
	}
}

// backendHeader returns the caller's headers, with Headroom's word on who the
// caller is in place of any claim of their own.
func backendHeader(sent http.Header, decided Headers) http.Header {
	header := make(http.Header, len(sent)+2)
	for name, values := range sent {
		if !IsReserved(name) {
			header[name] = values
		}
	}
	for name, value := range decided.All() {
		if name == HeaderAccount || name == HeaderKeyID {
			header[name] = []string{value}
		}
	}
	return header
}

// IsReserved reports whether a backend could read name as one of the
// X-Headroom-* headers. CGI, WSGI and Rack read any punctuation as a hyphen.
func IsReserved(name string) bool {
	const prefix = "x-headroom-"
	if len(name) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		c := name[i]
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
			c |= 0x20
		case c < '0' || c > '9':
			c = '-'
		}
		if c != prefix[i] {
			return false
		}
	}
	return true
}
