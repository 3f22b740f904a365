package enforce_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
)

func eachAlgorithm(t *testing.T, test func(t *testing.T, w *world, algorithm plans.Algorithm)) {
	t.Helper()
	for _, algorithm := range algorithms {
		t.Run(string(algorithm), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.start()
			test(t, w, algorithm)
		})
	}
}

func TestTwoNodesAdmitExactlyTheLimit(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, w *world, algorithm plans.Algorithm) {
		w.start()
		for cost, allowed := range map[int64]int{1: 100, 7: 14} {
			p := w.partner(limited(algorithm, 100, 3600))
			assert.Equal(t, allowed, p.storm(2000, 200, cost))
			totals := p.totals()
			assert.Equal(t, []int64{int64(allowed) * cost, int64(allowed), int64(2000 - allowed)}, []int64{totals.Units(), totals.Requests, totals.Refused})
		}
	})
}

func TestAnEditRefillsNothing(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, w *world, algorithm plans.Algorithm) {
		plan := limited(algorithm, 100, 3600)
		p := w.partner(plan)
		p.call(68)
		before := p.call(1)

		_, err := keys.New(w.store).Update(background, admin, p.keyID, keys.Update{Name: new("renamed")})
		require.NoError(t, err)
		rotated, err := keys.New(w.store).Rotate(background, admin, p.keyID, keys.Rotation{})
		require.NoError(t, err)
		p.secret = *rotated.Secret
		w.savePlan(p.Slug, plan)
		plan.Limits[0].Name = "renamed"
		p.changePlan(plan, "now")

		after := p.call(1)
		assert.Equal(t, int64(30), number(after, client.HeaderRemaining))
		if algorithm != plans.Bucket {
			assert.Equal(t, number(before, client.HeaderReset), number(after, client.HeaderReset))
		}
		p.changePlan(limited(algorithm, 100, 1800), "now")
		assert.Equal(t, int64(99), number(p.call(1), client.HeaderRemaining), "another window starts afresh")
	})
}

func TestAFasterBucketDoesNotRefillThePast(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	plan := limited(plans.Bucket, 10, 1000)
	plan.Limits[0].Capacity = new(int64(10))
	p := w.partner(plan)
	require.True(t, p.call(10).Allowed)
	w.clock.Advance(50 * time.Second)
	plan.Limits[0].Limit = 1000
	w.savePlan(p.Slug, plan)
	assert.Equal(t, int64(2), p.call(2).RetryAfter)
	w.clock.Advance(2 * time.Second)
	assert.True(t, p.call(2).Allowed)
}

func TestASmallerBucketLocksNobodyOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	p := w.partner(limited(plans.Bucket, 10_000, 60))
	require.True(t, p.call(9000).Allowed)
	w.savePlan(p.Slug, limited(plans.Bucket, 10, 60))
	assert.Equal(t, []string{"rate_limited", "rate", "6"}, refusal(p.call(1)))
	w.savePlan(p.Slug, limited(plans.Bucket, 9010, 60))
	assert.Equal(t, 10, p.storm(20, 1, 1), "lowering and raising refills nothing")
}

func TestAFullBatchOfTheLargestCalls(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	p := w.partner(plans.Input{Quota: &plans.Quota{}, Limits: limited(plans.Log, 100, 60).Limits})
	for range grants.MaxLive {
		p.grant(grants.Input{BurstTokens: 50, ExtraUnits: 100})
	}
	assert.Equal(t, 900, p.storm(3000, 600, 1))
	assert.Equal(t, int64(900), p.totals().Granted)
}

func TestAClockThatStepsBackMintsNothingAndBlocksNobody(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, w *world, algorithm plans.Algorithm) {
		p := w.partner(limited(algorithm, 10, 60))
		w.clock.Advance(10 * time.Hour)
		require.True(t, p.call(10).Allowed)
		wait := p.call(1).RetryAfter
		for _, step := range []time.Duration{time.Second, time.Minute, 9 * time.Hour} {
			w.clock.Advance(-step)
			assert.Equal(t, wait, p.call(1).RetryAfter, "after a step back of %s", step)
		}
		w.clock.Advance(time.Duration(wait) * time.Second)
		assert.True(t, p.call(1).Allowed)
	})
}

func TestARefusalSpendsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	plan := limited(plans.Sliding, 5, 60)
	plan.Quota = &plans.Quota{Units: 100}
	p := w.partner(plan)
	assert.Equal(t, 5, p.storm(30, 30, 1))
	assert.Equal(t, int64(95), number(p.call(1), client.HeaderQuotaRemaining))
	totals := p.totals()
	assert.Equal(t, int64(5), totals.Units())
	assert.Equal(t, map[client.Reason]int64{client.RateLimited: 26}, totals.RefusedByReason)
}

func TestHeadersNameTheLimitThatBinds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	plan := limited(plans.Log, 3, 60)
	plan.Limits = append(plan.Limits, plans.Limit{Name: "trial", Limit: 1, WindowSeconds: 10, Shadow: true})
	plan.Quota = &plans.Quota{Units: 6}
	p := w.partner(plan)

	assert.Equal(t, client.Headers(strings.Join([]string{
		"X-RateLimit-Cost: 1", "X-RateLimit-Window: rate", "X-RateLimit-Limit: 3", "X-RateLimit-Remaining: 2", "X-RateLimit-Reset: 60",
		`RateLimit-Policy: "rate";q=3;w=60, "quota";q=6;w=2678400`, `RateLimit: "rate";r=2;t=60;a=2;w=60`,
		"X-Quota-Limit: 6", "X-Quota-Remaining: 5", "X-Quota-Reset: 2678400",
		"X-Headroom-Account: partner-1", "X-Headroom-Key-Id: 1", "",
	}, "\n")), p.call(1).Headers)

	require.True(t, p.call(2).Allowed)
	fourth := p.call(1)
	assert.Equal(t, []string{"rate_limited", "rate", "60"}, refusal(fourth))
	w.clock.Advance(time.Minute)
	require.True(t, p.call(3).Allowed)
	assert.Equal(t, []string{"quota_exceeded", "quota", "2678340"}, refusal(p.call(1)))
	assert.Equal(t, int64(2), p.totals().Shadowed)
}

func refusal(d client.Decision) []string {
	return []string{d.Headers.Get(client.HeaderReason), d.Headers.Get(client.HeaderWindow), d.Headers.Get(client.HeaderRetryAfter)}
}

func TestACostThatCanNeverPassIsForbidden(t *testing.T) {
	t.Parallel()
	eachAlgorithm(t, func(t *testing.T, w *world, algorithm plans.Algorithm) {
		p := w.partner(limited(algorithm, 10, 10))
		never := p.call(25)
		assert.Equal(t, []string{"cost_exceeds_limit", "", ""}, refusal(never))
		assert.Equal(t, 403, never.Status)

		p.grant(grants.Input{BurstTokens: 20})
		assert.True(t, p.call(25).Allowed)
		assert.Equal(t, client.CostExceedsLimit, p.call(25).Reason, "the pot has 5 left for good")
		assert.Equal(t, client.RateLimited, p.call(15).Reason)
	})
}

func TestLargeNumbersAreExactAndPlain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	for _, algorithm := range []plans.Algorithm{plans.Sliding, plans.Fixed, plans.Bucket} {
		for _, most := range []int64{100_000_000, fault.MaxUnits} {
			plan := limited(algorithm, most, 366*24*3600)
			plan.Quota = &plans.Quota{Units: most}
			p := w.partner(plan)
			d := p.call(most - 1)
			assert.Equal(t, []int64{most, 1, 1}, []int64{number(d, client.HeaderLimit), number(d, client.HeaderRemaining), number(d, client.HeaderQuotaRemaining)})
			assert.True(t, p.call(1).Allowed)
			assert.False(t, p.call(1).Allowed)
			assert.Equal(t, most, p.totals().Included)
		}
	}
	_, err := w.nodes[0].Check(background, key{secret: "any"}.request(fault.MaxUnits+1))
	assert.ErrorContains(t, err, "cost must be")
}

func TestALongLogIsTrimmedAsItGoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	p := w.partner(limited(plans.Log, 100_000, 10))
	for range 600 {
		w.clock.Advance(100 * time.Millisecond)
		require.True(t, p.call(3).Allowed)
	}
	assert.Equal(t, int64(100_000-303), number(p.call(3), client.HeaderRemaining))
	logs := w.redis.Client.Keys(background, "*:log:*").Val()
	require.Len(t, logs, 1)
	assert.Equal(t, int64(101), w.redis.Client.ZCard(background, logs[0]).Val())
}

func TestWindowsOfNeighboursEndApart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	resets := map[int64]bool{}
	for range 12 {
		resets[number(w.partner(limited(plans.Fixed, 10, 3600)).call(1), client.HeaderReset)/300] = true
	}
	assert.GreaterOrEqual(t, len(resets), 6, "of the hour's twelve parts")
}

func TestAllThatRedisHoldsExpires(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	plan := limited(plans.Log, 10, 60)
	plan.Limits = append(plan.Limits, plans.Limit{Name: "daily", Limit: 10, WindowSeconds: 86400, Scope: plans.ScopeKey})
	p := w.partner(plan)
	p.grant(grants.Input{BurstTokens: 5, Lifts: grants.LiftsAll})
	req := p.request(15)
	req.IdempotencyKey = "once"
	require.True(t, w.check(w.nodes[0], req).Allowed)
	w.flush()

	all := w.redis.Client.Keys(background, "*").Val()
	shards := w.redis.Client.Keys(background, "*}").Val()
	require.Len(t, all, len(shards)+2)
	for _, key := range all {
		ttl := w.redis.Client.TTL(background, key).Val()
		assert.True(t, ttl > 0 && ttl <= (50*24+1)*time.Hour+time.Second, "%s lasts %s", key, ttl)
	}
	states := func() (found string) {
		for _, shard := range shards {
			for _, field := range w.redis.Client.HKeys(background, shard).Val() {
				if field[0] == 'a' || field[0] == 'k' {
					found += field[:1]
				}
			}
		}
		return found
	}
	require.Len(t, states(), 2)
	w.clock.Advance(49 * time.Hour)
	require.Eventually(t, func() bool { return states() == "a" }, patience, glance, "the key's state lasts two of its windows")
	w.clock.Advance(48 * 24 * time.Hour)
	require.Eventually(t, func() bool { return states() == "" }, patience, glance)
	assert.Equal(t, client.CostExceedsLimit, p.call(11).Reason, "the pot stays spent")
}

func TestEndlessGrantsDoNotOutgrowAState(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	plan := limited(plans.Log, 1000, 60)
	plan.Quota = &plans.Quota{Units: 5}
	p := w.partner(plan)
	require.True(t, p.call(5).Allowed)
	for range 300 {
		id := p.grant(grants.Input{ExtraUnits: 1})
		require.True(t, p.call(1).Allowed)
		require.False(t, p.call(1).Allowed)
		_, err := grants.New(w.store).Revoke(background, admin, id)
		require.NoError(t, err)
	}
	assert.Equal(t, int64(305), p.totals().Units())
	assert.Equal(t, int64(695), w.nodes[0].Usage(background, p.secret, new(enforce.Decision)).Limits[0].Remaining)
}
