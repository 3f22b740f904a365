package client

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// A settlement that fails for a passing cause is tried for about six seconds.
const (
	settleAttempts  = 8
	settleFirstWait = 50 * time.Millisecond
)

type callKey struct{}

// FromContext returns the decision that let a request through [Middleware].
func FromContext(ctx context.Context) (Decision, bool) {
	if c, ok := ctx.Value(callKey{}).(*call); ok {
		return c.decision, true
	}
	return Decision{}, false
}

// SetCost reports the real cost of the request that ctx belongs to, in units.
// A handler under [Middleware] may call it at any time before it returns, also
// after it has written its reply; the last amount counts. Elsewhere it does nothing.
func SetCost(ctx context.Context, units int64) {
	if c, ok := ctx.Value(callKey{}).(*call); ok {
		c.cost.Store(&units)
	}
}

// call is an allowed request on its way through the handler, and the
// ResponseWriter that learns how it went.
type call struct {
	http.ResponseWriter
	middleware *middleware
	ctx        context.Context
	decision   Decision
	cost       atomic.Pointer[int64]
	// status is 0 until the final reply has begun.
	status            int
	finished, settled bool
}

func (c *call) WriteHeader(status int) {
	if status >= http.StatusOK || status == http.StatusSwitchingProtocols {
		c.begin(status)
	}
	c.ResponseWriter.WriteHeader(status)
}

func (c *call) Write(p []byte) (int, error) {
	c.begin(http.StatusOK)
	return c.ResponseWriter.Write(p)
}

func (c *call) Flush() { _ = c.FlushError() }

// FlushError serves [http.ResponseController].
func (c *call) FlushError() error {
	c.begin(http.StatusOK)
	return http.NewResponseController(c.ResponseWriter).Flush()
}

func (c *call) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(c.ResponseWriter).Hijack()
	if err == nil {
		c.begin(http.StatusSwitchingProtocols)
	}
	return conn, buffers, err
}

// Unwrap serves [http.ResponseController].
func (c *call) Unwrap() http.ResponseWriter { return c.ResponseWriter }

// begin sets the headers at the last moment, so that they replace the handler's
// own and outlast the clearing that follows a 1xx reply.
func (c *call) begin(status int) {
	if c.status != 0 {
		return
	}
	c.status = status
	setReplyHeader(c.Header(), c.decision.Headers)
	// Frameworks such as echo write a handler's error after it has returned.
	if c.finished && status >= http.StatusInternalServerError {
		c.settle(0)
	}
}

func (c *call) finish(panicked bool) {
	c.finished = true
	if c.status == 0 {
		setReplyHeader(c.Header(), c.decision.Headers)
	}
	// A streaming handler aborts with a panic when its caller hangs up. That
	// caller was served, and pays.
	abandoned := c.status != 0 && c.ctx.Err() != nil
	if c.status >= http.StatusInternalServerError || (panicked && !abandoned) {
		c.settle(0)
	} else if cost := c.cost.Load(); cost != nil {
		c.settle(*cost)
	}
}

// settle runs in the background, so that the reply does not wait for it.
func (c *call) settle(cost int64) {
	if c.settled || c.decision.HoldID == "" || cost == c.decision.Cost {
		return
	}
	c.settled = true
	m, ctx := c.middleware, context.WithoutCancel(c.ctx)
	m.Settling.Go(func() {
		if err := m.settle(ctx, c.decision.HoldID, cost); err != nil {
			m.Logger.ErrorContext(ctx, "Headroom could not settle a call, so its estimate stands",
				"error", err, "account", c.decision.Account, "estimate", c.decision.Cost, "cost", cost)
		}
	})
}

func (m *middleware) settle(ctx context.Context, holdID string, cost int64) error {
	for attempt := 1; ; attempt++ {
		bounded, cancel := context.WithTimeout(ctx, m.Timeout)
		err := m.checker.Settle(bounded, holdID, cost)
		cancel()
		final := errors.Is(err, ErrInvalid) || errors.Is(err, ErrConflict) || errors.Is(err, ErrHoldEnded)
		if err == nil || final || attempt == settleAttempts {
			return err
		}
		time.Sleep(settleFirstWait << (attempt - 1))
	}
}
