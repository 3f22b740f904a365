package pace

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

var errStalled = errors.New("the job made no progress in time")

type renewKey struct{}

// Repeat runs job, with a pause after each run, until ctx ends. A run is
// cancelled once it has gone for timeout without finishing a Step, as when its
// connection is silent. The first of a series of failures is logged as failure.
func Repeat(ctx context.Context, logger *slog.Logger, pause, timeout time.Duration, failure string, job func(context.Context) error) {
	for failing := false; ctx.Err() == nil; {
		err := runWithin(ctx, timeout, job)
		if err != nil && !failing && ctx.Err() == nil {
			logger.WarnContext(ctx, failure, "error", err)
		}
		failing = err != nil
		_ = sleep(ctx, pause) // The loop's condition sees an end.
	}
}

func runWithin(ctx context.Context, timeout time.Duration, job func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() { cancel(errStalled) })
	defer timer.Stop()
	err := job(context.WithValue(ctx, renewKey{}, func() { timer.Reset(timeout) }))
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return errors.Join(errStalled, err)
	}
	return err
}

func renewTimeout(ctx context.Context) {
	if renew, repeated := ctx.Value(renewKey{}).(func()); repeated {
		renew()
	}
}
