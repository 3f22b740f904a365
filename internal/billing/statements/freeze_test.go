package statements_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/billing/statements"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/testenv"
)

func TestNodesCatchUpTogetherAndNumberWithoutGaps(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const many, months = 1100, 2
	must(f.store.Pool.Exec(t.Context(), `
		INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, starts_at, created_at)
		SELECT 'a' || n, 'A', 1, $1, 'UTC', $1, $1 FROM generate_series(1, $2::int) n`, f.clock.Now(), many))
	f.clock.Set(at("2027-05-15T00:00:00Z"))
	var (
		nodes     sync.WaitGroup
		announced [3]int
	)
	for i := range announced {
		nodes.Go(func() {
			n := node(f.store)
			n.OnFreeze(func(_ context.Context, _ *change.Tx, frozen []statements.Statement) error {
				announced[i] += len(frozen)
				return nil
			})
			assert.NoError(t, n.Freeze(t.Context(), caughtUp))
		})
	}
	nodes.Wait()
	all := f.statements("")
	require.Len(t, all, many*months)
	assert.EqualValues(t, many*months, all[len(all)-1].Number)
	assert.Equal(t, many*months, announced[0]+announced[1]+announced[2])
	april := must(f.MonthEnd(t.Context(), admin, ""))
	assert.Equal(t, "2027-04", april.Month)
	assert.Equal(t, "110000.00", april.Totals[0].TotalAmount)

	idle := func(context.Context) error { return errors.New("there was nothing to do") }
	f.use(1, 5)
	require.NoError(t, f.Freeze(t.Context(), idle), "usage of an open period is no work")
	f.clock.Set(at("2027-06-01T01:00:00Z"))
	f.use(1, 5)
	require.NoError(t, f.Freeze(t.Context(), idle), "nor is that of the next while it waits")
}

func TestOneBadAccountHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	for i := range 5 {
		f.account(fmt.Sprint("a", i), "pro", accounts.Input{})
	}
	must(f.store.Pool.Exec(ctx, "UPDATE accounts SET first_zone = 'Nowhere' WHERE slug = 'a1'"))
	refusing := true
	f.OnFreeze(func(_ context.Context, _ *change.Tx, frozen []statements.Statement) error {
		for _, s := range frozen {
			if s.Account == "a3" && refusing {
				return errors.New("refused")
			}
		}
		return nil
	})
	f.clock.Set(at("2027-04-02T00:00:00Z"))
	require.ErrorContains(t, f.Freeze(ctx, caughtUp), "2 accounts")
	require.NoError(t, f.Freeze(ctx, caughtUp), "they are left alone for a while")
	month := must(f.MonthEnd(ctx, admin, "2027-03"))
	assert.EqualValues(t, 3, month.Frozen)
	require.Len(t, month.HeldUp, 2)
	assert.Equal(t, "a1", month.HeldUp[0].Account)

	refusing = false
	must(f.store.Pool.Exec(ctx, "UPDATE accounts SET first_zone = 'UTC' WHERE slug = 'a1'"))
	f.freezeAt("2027-04-02T00:05:00Z")
	all := f.statements("")
	require.Len(t, all, 5)
	assert.EqualValues(t, 5, all[4].Number)
	assert.Empty(t, must(f.MonthEnd(ctx, admin, "2027-03")).HeldUp)
}

func TestNothingIsFrozenWhileRedisIsOutOfReach(t *testing.T) {
	t.Parallel()
	f, redis := newFixture(t), testenv.NewRedis(t)
	f.account("acme", "pro", accounts.Input{})
	enforcer := must(enforce.Open(t.Context(), enforce.Config{
		Pool: f.store.Pool, RedisURL: redis.URL, Clock: f.clock.Now, Logger: slog.New(slog.DiscardHandler),
	}))
	t.Cleanup(func() { assert.NoError(t, enforcer.Close(context.Background())) })
	redis.Kill()
	f.clock.Set(at("2027-04-02T00:00:00Z"))
	require.ErrorContains(t, f.Freeze(t.Context(), enforcer.CatchUp), "Redis")
	assert.Empty(t, f.statements("acme"))
	redis.Start()
	require.Eventually(t, func() bool { return f.Freeze(t.Context(), enforcer.CatchUp) == nil }, time.Minute, 20*time.Millisecond)
	assert.Len(t, f.statements("acme"), 1)
}

func TestUsageThatComesWithCatchingUpIsOnTheStatement(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	journalled := f.call(f.account("acme", "pro", accounts.Input{}), 1500)
	f.clock.Set(at("2027-04-09T00:00:00Z"))
	require.NoError(t, f.Freeze(t.Context(), func(context.Context) error {
		f.post(journalled)
		return nil
	}))
	assert.Equal(t, []string{"105.00"}, f.totals("acme"))
	assert.Empty(t, f.acmeAdjustments())
}

func TestAFlushThatRacesTheFreezeBecomesAnAdjustment(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	call := f.call(f.account("acme", "pro", accounts.Input{}), 600)
	f.freezeAt("2027-04-01T01:00:00Z")
	f.post(call)
	flush := must(f.store.Pool.Begin(ctx))
	require.NoError(t, f.postIn(flush, call))
	f.freezeAt("2027-04-01T02:00:00Z")
	require.NoError(t, flush.Commit(ctx))
	assert.EqualValues(t, 600, f.statements("acme")[0].Units)

	f.freezeAt("2027-04-01T02:00:02Z")
	late := f.acmeAdjustments()
	require.Len(t, late, 1)
	assert.Equal(t, "400 included, 200 overage units", late[0].Summary())
	assert.Equal(t, "2.00", late[0].Amount)
}

func TestTheDatabaseRefusesToChangeWhatIsFrozen(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.account("acme", "pro", accounts.Input{})
	must(f.Adjust(t.Context(), admin, "acme", statements.AdjustmentInput{Kind: statements.Credit, Amount: "1", Reason: "Outage"}))
	f.freezeAt("2027-04-02T00:00:00Z")
	for _, sql := range []string{
		"UPDATE statements SET account_name = 'x'", "DELETE FROM statements", "TRUNCATE statements CASCADE",
		"UPDATE statement_lines SET amount = 0", "DELETE FROM statement_lines", "TRUNCATE statement_lines",
		"UPDATE adjustments SET amount = 0", "DELETE FROM adjustments", "TRUNCATE adjustments CASCADE", "TRUNCATE accounts CASCADE",
		"INSERT INTO statement_lines VALUES (1, 3, 'debit', 'x', now(), now(), 1, NULL, 5)",
	} {
		_, err := f.store.Pool.Exec(t.Context(), sql)
		assert.ErrorContains(t, err, "is frozen", sql)
	}
}

func TestABackdatedStart(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	f.account("recent", "pro", accounts.Input{StartsAt: new(at("2026-12-17T00:00:00Z"))})
	f.account("veteran", "pro", accounts.Input{StartsAt: new(at("2019-06-01T00:00:00Z"))})
	f.freezeAt("2027-03-01T00:01:00Z")
	assert.Equal(t, []string{"48.39", "100.00"}, f.totals("recent"), "February still waits")
	assert.Empty(t, f.statements("veteran"))

	for field, in := range map[string]accounts.Input{
		"starts_at": {StartsAt: new(at("2027-01-01T00:00:00Z"))}, "ends_at": {EndsAt: new(at("2027-01-31T00:00:00Z"))},
	} {
		_, err := f.accounts.Put(ctx, admin, "recent", in)
		require.True(t, fault.Is(err, fault.Conflict), field)
		assert.Equal(t, field, fault.From(err).Fields[0].Name)
	}
	must(f.accounts.Put(ctx, admin, "recent", accounts.Input{EndsAt: new(at("2027-02-15T00:00:00Z"))}))
	f.freezeAt("2027-04-02T00:00:00Z")
	assert.Equal(t, []string{"48.39", "100.00", "50.00"}, f.totals("recent"))
	assert.Equal(t, []string{"100.00"}, f.totals("veteran"))
}

func TestUnitsThatWereAdmittedAfterTheEndAreStated(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	acme := f.account("acme", "pro", accounts.Input{EndsAt: new(at("2027-04-01T00:00:00Z"))})
	f.freezeAt("2027-04-02T00:00:00Z")
	f.use(acme, 1100)
	f.freezeAt("2027-04-03T00:00:00Z")
	f.freezeAt("2027-07-01T00:00:00Z")
	assert.Equal(t, []string{"100.00", "1.00"}, f.totals("acme"))
}
