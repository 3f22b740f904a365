package reconcile

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage/series"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var admin = access.System()

type fixture struct {
	*Service
	t          *testing.T
	clock      *testenv.Clock
	redis      *testenv.Redis
	statements *statements.Service
	secret     string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newFixture has acme in its second period, with a capped key and a live grant.
// Statement 1 has 100 included, 10 granted and 40 overage units, and 5 more came late.
func newFixture(t *testing.T) fixture {
	t.Helper()
	store, clock := testenv.Store(t)
	ctx, f := t.Context(), fixture{t: t, clock: clock, redis: testenv.NewRedis(t)}
	enforcer := must(enforce.Open(ctx, enforce.Config{
		Pool: store.Pool, RedisURL: f.redis.URL, RedisTimeout: 2 * time.Second, Clock: clock.Now, Logger: slog.New(slog.DiscardHandler),
	}))
	t.Cleanup(func() { _ = enforcer.Close(context.WithoutCancel(ctx)) })
	store.Published = enforcer.Sync
	history := series.New(store)
	prices := billing.New(store, history)
	f.Service, f.statements = New(store, enforcer, history, prices), statements.New(store, prices)

	must(plans.New(store).Put(ctx, admin, "pro", plans.Input{
		Name: "Pro", Quota: &plans.Quota{Units: 100, Overage: plans.Bill}, Price: &plans.Price{Currency: "USD", Base: "10", OveragePerUnit: "0.5"},
	}))
	id := must(accounts.New(store).Put(ctx, admin, "acme", accounts.Input{Name: new("Acme"), Plan: new("pro")})).ID
	f.secret = "a made-up secret of some length"
	must(keys.New(store).Create(ctx, admin, id, keys.Input{Name: "prod", Secret: &f.secret, Cap: new(int64(1e9))}))
	must(grants.New(store).Submit(ctx, admin, id, grants.Input{Reason: "Launch", ExtraUnits: 10}))
	f.call(150, 0)
	require.NoError(t, enforcer.Flush(ctx))

	// The clock steps back into the frozen period, so that usage comes late.
	start := clock.Now()
	f.freezeAt(start.AddDate(0, 1, 1))
	clock.Set(start)
	f.call(5, 0)
	require.NoError(t, enforcer.Flush(ctx))
	clock.Set(start.AddDate(0, 1, 1))
	assert.Equal(t, int64(1), f.reconcile(ctx).Statements.InFlight, "late usage that is not adjusted yet")
	f.freezeAt(clock.Now())

	must(grants.New(store).Submit(ctx, admin, id, grants.Input{Reason: "Again", ExtraUnits: 20, BurstTokens: 5}))
	f.call(125, 0)
	require.NoError(t, enforcer.Flush(ctx))
	require.NoError(t, history.RollUp(ctx))
	return f
}

func (f fixture) freezeAt(t time.Time) {
	f.clock.Set(t)
	require.NoError(f.t, f.statements.Freeze(f.t.Context(), f.enforcer.CatchUp))
}

func (f fixture) call(cost int64, holdSeconds int) client.Decision {
	return must(f.enforcer.Check(f.t.Context(), client.Request{Key: f.secret, Method: "GET", Path: "/", Cost: &cost, HoldSeconds: holdSeconds}))
}

func named(r Result) (all []string) {
	for _, check := range r.Checks() {
		for _, d := range check.Differences {
			all = append(all, fmt.Sprintf("%s: %s: %s, not %s", d.Account, d.What, d.Found, d.Expected))
		}
		if check.Failure != "" {
			all = append(all, check.Failure)
		}
	}
	return all
}

func TestACorruptedRowOfEachKindIsNamed(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.patience = 15 * time.Millisecond
	clean := must(f.Now(ctx, admin))
	require.Empty(t, named(clean))
	assert.Equal(t, []int64{6, 2, 1}, []int64{clean.Counters.Compared, clean.Breakdowns.Compared, clean.Statements.Compared})
	assert.True(t, *must(f.Latest(ctx, admin)).Finished.Agrees)

	const now = " AND period = (SELECT max(period) FROM usage_counters)"
	for want, corrupt := range map[string]string{
		"acme: Included units in Redis: 100, not 99":                         "UPDATE usage_counters SET total = total - 1 WHERE kind = 1" + now,
		"acme: Overage units in Redis: 5, not 12":                            "UPDATE usage_counters SET total = total + 7 WHERE kind = 2" + now,
		"acme: Capped units of key 1 in Redis: 125, not 1":                   "UPDATE usage_counters SET total = 1 WHERE kind = 5" + now,
		"acme: Units of grant 2 in Redis: 20, not 0":                         "DELETE FROM usage_counters WHERE kind = 3 AND ref = 2",
		"acme: Units of grant 1, by period: 10, not 11":                      "UPDATE usage_counters SET total = 11 WHERE kind = 3 AND ref = 1",
		"acme: Overage units by price: 6, not 5":                             "UPDATE usage_counters SET total = 6 WHERE kind = 9" + now,
		"acme: Included units by day: 101, not 100":                          "UPDATE usage_series SET included = 101 WHERE grain = 2" + now,
		"acme: Allowed calls by day: 0, not 1":                               "DELETE FROM usage_series WHERE grain = 2" + now,
		"acme: Granted units on 2027-04-11 by key: 0, not 20":                `UPDATE usage_series SET breakdown = '\x00' WHERE grain = 2` + now,
		": Row 99 of usage detail: corrupt, not readable":                    `INSERT INTO usage_details OVERRIDING SYSTEM VALUE VALUES (99, '\x01', now())`,
		"acme: Included units of S-000001 and its late usage: 7, not 100":    "UPDATE statements SET included = 7",
		"acme: Overage amount of S-000001 and its late usage: 29, not 22.50": "UPDATE adjustments SET amount = 9; UPDATE statements SET overage_amount = 20",
		"acme: Overage units of S-000001 and its late usage: 40, not 45":     "DELETE FROM adjustments",
		"acme: Sum of the base price lines of S-000001: 1, not 10.00":        "UPDATE statement_lines SET amount = 1 WHERE kind = 'base'",
		"acme: Included units stated as late usage: 0, not 100":              "DELETE FROM statement_lines; DELETE FROM statements; DELETE FROM adjustments",
		"acme: Adjustment 1: neither, not waiting or on a statement":         "DELETE FROM waiting_adjustments",
		"acme: Adjustment 1: both, not waiting or on a statement":            "UPDATE statement_lines SET adjustment_id = 1 WHERE position = 1",
		"acme: Freezing: failing, not working":                               "UPDATE statement_schedule SET failed_at = now()",
		"acme: Statement: missing, not frozen or scheduled":                  "UPDATE statement_schedule SET period_start = period_end",
		": Statements up to S-000002: 1, not 2":                              "UPDATE statements SET id = 2",
		": Sum of the statements of 2027-03 USD: 30.00, not 31":              "UPDATE statement_totals SET total_amount = 31",
	} {
		// Each corruption is in a transaction that the checks read through, and is then undone.
		err := f.store.Do(ctx, admin, func(ctx context.Context, tx *change.Tx) error {
			must(tx.Exec(ctx, "SET LOCAL session_replication_role = replica; "+corrupt))
			var r Result
			require.NoError(t, f.checkCounters(ctx, &r.Counters))
			require.NoError(t, f.checkBreakdowns(ctx, &r.Breakdowns))
			require.NoError(t, f.checkStatements(ctx, &r.Statements))
			for _, check := range r.Checks() {
				require.NoError(t, f.nameAccounts(ctx, check.Differences))
			}
			assert.Contains(t, named(r), want)
			return assert.AnError
		})
		require.ErrorIs(t, err, assert.AnError)
	}

	f.clock.Advance(runEvery)
	f.redis.Kill()
	run := must(f.Request(ctx, admin))
	assert.Equal(t, run.ID, must(f.Request(ctx, admin)).ID)
	require.ErrorIs(t, f.RunRequested(ctx), errUnfinished)
	run = must(f.Get(ctx, admin, run.ID))
	assert.False(t, *run.Agrees, "a check that could not run is no agreement")
	assert.Equal(t, []string{"read Redis: Redis does not answer."}, named(*run.Result))

	f.scheduleFrom = time.Time{}
	require.NoError(t, f.RunRequested(ctx), "it is not tried again at once")
	f.clock.Advance(retryAfter + time.Minute)
	require.ErrorIs(t, f.RunRequested(ctx), errUnfinished)
}

func TestUsageInFlightRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	var (
		work  sync.WaitGroup
		done  atomic.Bool
		calls atomic.Int64
	)
	repeat := func(step func()) {
		work.Go(func() {
			for pace := time.Tick(time.Millisecond); !done.Load(); <-pace {
				step()
			}
		})
	}
	repeat(func() { f.call(1, 0); calls.Add(1) })
	repeat(func() { assert.NoError(t, f.enforcer.Settle(ctx, f.call(50, 60).HoldID, 2)) })
	repeat(func() { assert.NoError(t, f.series.RollUp(ctx)) })
	defer work.Wait()
	defer done.Store(true)

	require.Eventually(t, func() bool { return calls.Load() > 20 }, time.Minute, time.Millisecond)
	var inFlight int64
	for inFlight == 0 {
		result := f.reconcile(ctx)
		require.Empty(t, named(result))
		inFlight = result.Counters.InFlight
	}
	for range 30 {
		var r Result
		require.NoError(t, f.checkBreakdowns(ctx, &r.Breakdowns))
		require.Empty(t, named(r))
	}
}

func TestARunStartsByItselfOnceADay(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	after := func(wait time.Duration) *Run {
		f.clock.Advance(wait)
		require.NoError(t, f.RunRequested(ctx))
		return must(f.Latest(ctx, admin)).Finished
	}
	assert.Nil(t, after(0), "a node that has just started asks for none")
	f.scheduleFrom = time.Time{}
	first := after(0)
	assert.True(t, *first.Agrees)
	assert.Equal(t, first.ID, after(23*time.Hour).ID)
	assert.NotEqual(t, first.ID, after(2*time.Hour).ID)
}
