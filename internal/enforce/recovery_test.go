package enforce_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

func hasty(c *enforce.Config) { c.RedisTimeout = time.Second }

func (p *partner) once(cost int64, holdSeconds int) client.Request {
	req := p.request(cost)
	req.IdempotencyKey, req.HoldSeconds = "once", holdSeconds
	return req
}

func TestANodeThatFreezesInATransactionLosesItsLocks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.start()
	p := w.partner(quota(100))
	require.True(t, p.call(1).Allowed)
	w.flush()
	err := change.Transact(background, w.store.Pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(background, "UPDATE usage_counters SET calls = calls")
		require.True(t, p.call(7).Allowed)
		p.awaitUnits(8)
		return err
	})
	assert.Error(t, err, "Postgres has ended the transaction")
}

func TestStoppingWithABatchInDoubtDoublesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n, other := w.start(hasty), w.startApart()
	p := w.partner(quota(1000))
	require.True(t, p.call(5).Allowed)
	n.toRedis.Set(testenv.Deaf)
	require.True(t, p.call(10).Allowed)
	require.NoError(t, n.Close(background))

	other.Sync(background)
	require.NoError(t, other.Drain(p.ID))
	assert.Equal(t, int64(15), p.ledger(w.clock.Now()).Units())
	p.awaitLeft(other, 985)
}

func TestAnIdempotentCheckInDoubtIsNotCalledRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(hasty, func(c *enforce.Config) { c.FailClosed = true })
	p := w.partner(quota(1000))
	require.True(t, p.call(5).Allowed)
	n.toRedis.Set(testenv.Deaf)
	_, err := n.Check(background, p.once(10, 0))
	require.True(t, fault.Is(err, fault.Unavailable), err)

	n.toRedis.Set(testenv.Passing)
	p.awaitLeft(n, 985)
	assert.True(t, w.check(n, p.once(10, 0)).Allowed)
	assert.Equal(t, int64(15), p.totals().Units())
}

func TestOneChargeIsSettledOnceWhateverItsHoldIDs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(1000))
	first := w.check(n, p.once(100, 3600))
	require.NoError(t, w.redis.Client.FlushAll(background).Err())
	w.clock.Advance(time.Second)
	second := w.check(n, p.once(100, 3600))
	w.clock.Advance(10 * time.Minute)
	reuse := w.check(n, p.once(100, 3600))
	for _, d := range []client.Decision{first, second, reuse} {
		require.NoError(t, n.Settle(background, d.HoldID, 10))
	}
	assert.Equal(t, int64(20), p.totals().Units())
	p.awaitLeft(n, 980)

	w.clock.Advance(30 * time.Minute)
	assert.True(t, fault.Is(n.Settle(background, reuse.HoldID, 11), fault.Conflict), "the ledger remembers what Redis has dropped")
}

func TestAReusedIdempotencyKeyCountsWhicheverUseLandsFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	early, late := w.start(), w.start()
	p := w.partner(quota(1000))
	require.True(t, p.call(0).Allowed)
	early.toPostgres.Set(testenv.Refusing)
	require.True(t, w.check(early, p.once(10, 0)).Allowed)
	w.clock.Advance(6 * time.Minute)
	require.True(t, w.check(late, p.once(10, 0)).Allowed)
	require.NoError(t, late.Flush(background))
	early.toPostgres.Set(testenv.Passing)
	p.awaitUnits(20)
}

func TestACallerWhoGivesUpOnTheLedgerIsNotCharged(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(1000))
	n.toPostgres.Set(testenv.Deaf)
	ctx, cancel := context.WithTimeout(background, 100*time.Millisecond)
	defer cancel()
	d, err := n.Check(ctx, p.request(10))
	assert.True(t, err != nil || d.Reason == client.Unavailable)
	n.toPostgres.Set(testenv.Passing)
	p.awaitLeft(n, 1000)
}

func TestARestoredDatabaseTakesItsLaterKeysAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(1000))
	later := p.newKey(keys.Input{})
	_, err := w.store.Pool.Exec(background, `WITH s AS (DELETE FROM key_secrets WHERE key_id = $1), k AS (DELETE FROM keys WHERE id = $1)
		UPDATE install SET policy_version = policy_version - 1`, later.keyID)
	require.NoError(t, err)
	n.Sync(background)
	assert.Equal(t, client.KeyInvalid, w.check(n, later.request(1)).Reason)
	assert.True(t, p.call(1).Allowed)
}

func TestWhatOverdrawsAQuotaAfterRedisLostItsDataIsUnbilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	early, late := w.start(), w.start()
	p := w.partner(quota(100))
	p.grant(grants.Input{ExtraUnits: 10})
	require.True(t, p.call(0).Allowed)
	w.clock.Advance(time.Second)
	early.toPostgres.Set(testenv.Refusing)
	require.True(t, p.call(90).Allowed)
	require.NoError(t, w.redis.Client.FlushAll(background).Err())
	require.True(t, w.check(late, p.request(50)).Allowed)

	early.toPostgres.Set(testenv.Passing)
	p.awaitUnits(140)
	assert.Equal(t, usage.Classes{Included: 100, Granted: 10, Unbilled: 30}, p.ledger(w.clock.Now()).Classes)
	p.awaitLeft(late, 0)
}

func TestAnUpgradeTurnsNoEarlierCallIntoOverage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	upToDate, behind := w.start(), w.startApart()
	p := w.partner(plans.Input{Quota: &plans.Quota{Units: 100, Overage: plans.Bill}})
	behind.Sync(background)
	w.clock.Advance(time.Second)
	// Redis does not count a recording, so for a while the ledger doubts what it decides.
	_, err := upToDate.Record(background, admin, p.ID, usage.Recording{ID: "cutover", Units: 90, Reason: "test"})
	require.NoError(t, err)
	require.True(t, w.check(behind, p.request(0)).Allowed)
	behind.toPostgres.Set(testenv.Refusing)
	require.True(t, w.check(behind, p.request(5)).Allowed)

	w.clock.Advance(time.Second)
	p.changePlan(quota(1000), "now")
	require.True(t, w.check(upToDate, p.request(300)).Allowed)
	require.NoError(t, upToDate.Flush(background))
	behind.toPostgres.Set(testenv.Passing)
	p.awaitUnits(395)
	assert.Equal(t, usage.Classes{Included: 395}, p.ledger(w.clock.Now()).Classes)
}

func TestAnOlderLedgerUnderARunningRedisDoublesNothing(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]bool{"with the node running": false, "with the node stopped": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			warning := &alarm{phrase: "as after a restore"}
			n := w.start(warning.listen)
			p := w.partner(quota(100))
			run := func(statements string) {
				_, err := w.store.Pool.Exec(background, statements)
				require.NoError(t, err)
			}
			require.True(t, p.call(20).Allowed)
			w.flush()
			run("CREATE TABLE old_counters AS TABLE usage_counters; CREATE TABLE old_lanes AS TABLE usage_lanes")
			require.True(t, p.call(50).Allowed)
			w.flush()
			require.False(t, warning.rang.Load())
			if restart {
				require.NoError(t, n.Close(background))
			}
			run(`DELETE FROM usage_lanes; INSERT INTO usage_lanes TABLE old_lanes;
				DELETE FROM usage_counters; INSERT INTO usage_counters TABLE old_counters`)
			if restart {
				w.nodes = nil
				n = w.start(warning.listen)
			}

			require.True(t, p.call(7).Allowed)
			p.awaitLeft(n, 73)
			require.NoError(t, n.Drain(p.ID))
			assert.Equal(t, int64(27), p.totals().Units())
			assert.True(t, warning.rang.Load())
		})
	}
}

func TestAFullPoolStarvesNeitherTheLedgerNorThePolicy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var pages *pgxpool.Pool
	n := w.startApart(func(c *enforce.Config) { pages = c.Pool })
	for range pages.Config().MaxConns {
		conn, err := pages.Acquire(background)
		require.NoError(t, err)
		t.Cleanup(conn.Release)
	}
	p := w.partner(quota(100))
	require.Eventually(t, func() bool { return w.check(n, p.request(10)).Allowed }, patience, glance)
	p.awaitUnits(10)
}

func TestANodeThatStopsGetsPastConnectionsThatDiedSilently(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start()
	p := w.partner(quota(100))
	require.True(t, p.call(5).Allowed)
	w.flush()
	n.toPostgres.Forget()
	require.True(t, p.call(10).Allowed)
	require.NoError(t, n.Close(background))
	assert.Equal(t, int64(15), p.ledger(w.clock.Now()).Units())
}
