package pace_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/internal/pace"
)

// These tests run on synctest's clock, which moves only while everything sleeps.

func steps(ctx context.Context, count int, each time.Duration) error {
	for range count {
		if err := pace.Step(ctx, func() error { time.Sleep(each); return ctx.Err() }); err != nil {
			return err
		}
	}
	return nil
}

func TestJobsShareATenthOfABusyNodeAndAllOfAQuietOne(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		loaded := true
		ctx := pace.While(t.Context(), func() bool { return loaded })
		threeJobs := func() time.Duration {
			began := time.Now()
			var jobs sync.WaitGroup
			for range 3 {
				jobs.Go(func() { assert.NoError(t, steps(ctx, 100, 5*time.Millisecond)) })
			}
			jobs.Wait()
			return time.Since(began)
		}
		assert.InEpsilon(t, 15, threeJobs().Seconds(), 0.05)
		assert.Equal(t, 100, pace.Batch(ctx, 1000))
		assert.Equal(t, 1000, pace.Batch(t.Context(), 1000), "a request is never paced")
		assert.Equal(t, 1000, pace.Batch(pace.Unless(ctx, func() bool { return true }), 1000), "nor is work that someone waits for")

		loaded = false
		assert.Equal(t, 100, pace.Batch(ctx, 1000), "a gap in the load is no quiet")
		time.Sleep(2 * time.Second)
		assert.Equal(t, 1000, pace.Batch(ctx, 1000))
		assert.Equal(t, 500*time.Millisecond, threeJobs())
	})
}

func TestRepeatEndsARunThatStallsAndNotOneThatIsLong(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var (
			log  strings.Builder
			runs int
		)
		pace.Repeat(ctx, slog.New(slog.NewTextHandler(&log, nil)), time.Second, time.Minute, "It waits.", func(ctx context.Context) error {
			switch runs++; runs {
			case 1:
				assert.NoError(t, steps(ctx, 10, 50*time.Second))
				return nil
			case 4:
				stop()
			}
			<-ctx.Done()
			return ctx.Err()
		})
		assert.Equal(t, 4, runs)
		assert.Equal(t, 1, strings.Count(log.String(), "It waits."))
		assert.Contains(t, log.String(), "no progress")
	})
}
