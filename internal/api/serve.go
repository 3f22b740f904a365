package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
)

const (
	// authTimeout is how long a Postgres that has gone silent delays a 503.
	authTimeout = 5 * time.Second
	// writeTimeout bounds how long a write can hold its locks.
	writeTimeout = time.Minute
)

type actorKey struct{}

// actorOf returns who is asking. Outside serve that is the zero Actor, which may do nothing.
func actorOf(ctx context.Context) access.Actor {
	actor, _ := ctx.Value(actorKey{}).(access.Actor)
	return actor
}

// serve is all that operations have in common. Next is huma, which checks the
// request against the schema and calls the operation's handler.
func (s *server) serve(op operation, c huma.Context, next func(huma.Context)) error {
	token, actor, err := s.authorize(c, op.needs)
	if err != nil {
		return err
	}
	// Huma would drop a parameter that it cannot decode, and answer without that filter.
	if _, err := url.ParseQuery(c.URL().RawQuery); err != nil {
		return fault.On(malformed, "query", "must be percent-encoded: write %% as %%25, and ; as %%3B")
	}
	c = huma.WithValue(c, actorKey{}, actor)
	if op.method == http.MethodGet {
		next(c)
		return nil
	}
	return s.write(op, c, token, next)
}

func (s *server) authorize(c huma.Context, needs access.Permission) (token string, actor access.Actor, err error) {
	scheme, token, _ := strings.Cut(c.Header("Authorization"), " ")
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		return "", actor, fault.New(fault.Unauthenticated, "Send an API token in the header Authorization: Bearer TOKEN.")
	}
	ctx, cancel := context.WithTimeout(c.Context(), authTimeout)
	defer cancel()
	if actor, err = s.Auth.Authenticate(ctx, token); err != nil {
		return "", actor, err
	}
	return token, actor, actor.Require(needs)
}

// errRefused rolls back a write whose reply is a problem.
var errRefused = errors.New("the write was refused")

// write runs next in a transaction and then sends its reply. The body is read
// first, so that a slow client holds no lock and no connection to Postgres.
func (s *server) write(op operation, c huma.Context, token string, next func(huma.Context)) error {
	body, err := readBody(op, c)
	if err != nil {
		return err
	}
	held := &heldExchange{humaContext: c, body: body}
	ctx, cancel := context.WithTimeout(c.Context(), writeTimeout)
	defer cancel()
	err = s.Store.Do(ctx, actorOf(ctx), func(ctx context.Context, tx *change.Tx) error {
		held.ctx = ctx
		run := func() error {
			if next(held); held.status >= http.StatusBadRequest {
				return errRefused
			}
			return nil
		}
		if op.method == http.MethodPost {
			return runOnce(ctx, tx, held, token, run)
		}
		return run()
	})
	if err != nil && !errors.Is(err, errRefused) {
		return err
	}
	c.SetStatus(held.status)
	// A client that has gone away cannot be told anything.
	_, _ = held.reply.WriteTo(c.BodyWriter())
	return nil
}

// humaContext lets a struct embed huma.Context and still have a method Context.
type humaContext = huma.Context

// heldExchange is a request whose body is in memory, and whose reply is held
// back until its transaction has ended.
type heldExchange struct {
	humaContext
	ctx    context.Context
	body   []byte
	status int
	reply  bytes.Buffer
}

func (h *heldExchange) Context() context.Context { return h.ctx }
func (h *heldExchange) BodyReader() io.Reader    { return bytes.NewReader(h.body) }
func (h *heldExchange) BodyWriter() io.Writer    { return &h.reply }
func (h *heldExchange) SetStatus(status int)     { h.status = status }
func (h *heldExchange) Status() int              { return h.status }

// Header calls every body JSON, since curl and others label it as a form unless
// told otherwise. No cookie authenticates here, so another site's form gains nothing.
func (h *heldExchange) Header(name string) string {
	if name == "Content-Type" {
		return jsonType
	}
	return h.humaContext.Header(name)
}
