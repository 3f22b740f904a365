package demo_test

import (
	"context"
	"log/slog"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestLiveTrafficKeepsTheStoriesGoing(t *testing.T) {
	t.Parallel()
	store, clock := testenv.Store(t)
	ctx, logger := t.Context(), slog.New(slog.DiscardHandler)
	d, err := demo.Prepare(ctx, store)
	require.NoError(t, err)
	enforcer, err := enforce.Open(ctx, enforce.Config{
		Pool: store.Pool, RedisURL: testenv.NewRedis(t).URL, RedisTimeout: time.Minute, Clock: clock.Now, Logger: logger,
	})
	require.NoError(t, err)
	defer func() { assert.NoError(t, enforcer.Close(ctx)) }()

	// By now no refusal of the history is recent.
	clock.Advance(2 * time.Hour)
	before := standings(t, store)
	require.Empty(t, before["zoomzap"].RecentRefusals)
	const seconds = 301
	for second := range int64(seconds) {
		require.NoError(t, demo.Play(d, ctx, enforcer, second))
		clock.Advance(time.Second)
	}
	require.NoError(t, enforcer.Flush(ctx))
	require.NoError(t, series.New(store).RollUp(ctx))

	after := standings(t, store)
	assert.EqualValues(t, 14, recent(after["zoomzap"], client.RateLimited).Refused, "two batches")
	assert.Positive(t, recent(after["zoomzap"], client.RateLimited).Shadowed)
	assert.EqualValues(t, 14, recent(after["peekaboop"], client.RateLimited).Observed)
	assert.Zero(t, recent(after["fizzlepop"], client.RateLimited).Refused, "its burst pays")
	assert.Positive(t, recent(after["gobblegulp"], client.QuotaExceeded).Refused)
	var requests int64
	for slug, s := range after {
		requests += s.Requests - before[slug].Requests
	}
	assert.InDelta(t, 6, requests/seconds, 4, "calls a second")

	ping, err := enforcer.Check(ctx, client.Request{Key: d.Key, Method: "GET", Path: "/v1/ping"})
	require.NoError(t, err)
	assert.True(t, ping.Allowed)
	assert.Equal(t, strconv.FormatInt(after["wobblewing"].Allowance.Left-1, 10), ping.Headers.Get(client.HeaderQuotaRemaining),
		"enforcement goes on from the history")

	running, stop := context.WithCancel(ctx)
	stopped := make(chan struct{})
	clock.Advance(time.Minute)
	go func() {
		d.Run(running, enforcer, logger)
		close(stopped)
	}()
	zoomzap := after["zoomzap"]
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		used, err := billing.New(store, series.New(store)).Usage(ctx, admin, zoomzap.Account, time.Time{})
		require.NoError(t, err)
		assert.Greater(t, used.Refused, zoomzap.Refused)
	}, time.Minute, 20*time.Millisecond)
	stop()
	<-stopped
}
