package demo

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/headroom/headroom/client"
)

const (
	// A bursty partner asks for batchCalls reports at once, which is more than
	// twice what its short limit admits, every batchEvery seconds. What passes
	// is about its monthly units, so it is throttled without running out.
	batchCalls = 12
	batchEvery = 5 * 60
)

// caller is a customer with a secret to call with.
type caller struct {
	*customer
	secret string
}

// Run sends a few calls a second through checker, until ctx ends. Each partner
// keeps the pace of its history.
func (d *Demo) Run(ctx context.Context, checker client.Checker, logger *slog.Logger) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	failing := false
	for second := int64(0); ; second++ {
		err := d.play(ctx, checker, second)
		if err != nil && !failing && ctx.Err() == nil {
			logger.WarnContext(ctx, "The demo's traffic is not getting through.", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// play sends the calls of one second of a run.
func (d *Demo) play(ctx context.Context, checker client.Checker, second int64) error {
	now := d.clock()
	for _, c := range d.callers {
		for _, r := range c.callsOf(now, second) {
			if _, err := checker.Check(ctx, client.Request{Key: c.secret, Method: r.method, Path: r.uri()}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *caller) callsOf(now time.Time, second int64) []route {
	if c.bursty {
		if second%batchEvery != 0 {
			return nil
		}
		return slices.Repeat([]route{reportRoute}, batchCalls)
	}
	dice := c.dice(now.Unix())
	calls := make([]route, whole(dice, c.callsPerSecond(now)))
	for i := range calls {
		calls[i] = pickRoute(dice)
	}
	return calls
}
