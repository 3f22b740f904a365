package series

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series/store"
)

func drawEntry(t *rapid.T, account *accounts.Account, now time.Time) usage.Entry {
	minutes := rapid.OneOf(rapid.IntRange(0, 20), rapid.IntRange(0, 40*24*60)).Draw(t, "minutes ago")
	e := allowed(account, now.Add(-time.Duration(minutes)*time.Minute), 0)
	e.Key, e.Endpoint = rapid.Int64Range(0, 3).Draw(t, "key"), rapid.Int64Range(0, 3).Draw(t, "endpoint")
	e.Minute += rapid.SampledFrom([]int64{0, 0, 59, 3000}).Draw(t, "late by")
	e.Calls = rapid.Int64Range(-2, 5).Draw(t, "calls")
	if e.Outcome = usage.Outcome(rapid.IntRange(-3, 3).Draw(t, "outcome")); e.Outcome >= usage.Refused && e.Outcome <= usage.Shadowed {
		e.Reason = rapid.SampledFrom([]client.Reason{client.RateLimited, client.QuotaExceeded}).Draw(t, "reason")
		e.Limit, e.Draws = rapid.SampledFrom([]string{"", "burst", "täglich"}).Draw(t, "limit"), nil
		return e
	}
	units := rapid.OneOf(rapid.Int64Range(-5, 5), rapid.Int64Range(-1e12, 1e12))
	e.Outcome, e.Unbilled, e.Draws[0].Units = usage.Allowed, units.Draw(t, "unbilled"), units.Draw(t, "included")
	e.Draws = append(e.Draws,
		usage.Draw{Counter: usage.Counter{Account: e.Account, Kind: usage.GrantUnits, Ref: 1}, Units: units.Draw(t, "granted")},
		usage.Draw{Counter: usage.Counter{Account: e.Account, Period: e.Period, Kind: usage.Overage}, Units: units.Draw(t, "overage")})
	return e
}

func TestSeriesAndBreakdownsSumToTheLedger(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	now, runs := f.clock.Now(), 0
	rapid.Check(t, func(t *rapid.T) {
		runs++
		zone := rapid.SampledFrom([]string{"UTC", "Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati"}).Draw(t, "zone")
		anchor := now.Add(-time.Duration(rapid.IntRange(0, 31*24*60).Draw(t, "anchor")) * time.Minute)
		account := f.account(t, fmt.Sprint("account-", runs), zone, anchor)
		unitsByKey := map[[2]int64]int64{}
		for range rapid.IntRange(1, 3).Draw(t, "flushes") {
			entries := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) usage.Entry { return drawEntry(t, account, now) }), 1, 12).Draw(t, "entries")
			for _, e := range entries {
				unitsByKey[[2]int64{e.Period, e.Key}] += e.Unbilled
				for _, draw := range e.Draws {
					unitsByKey[[2]int64{e.Period, e.Key}] += draw.Units
				}
			}
			require.NoError(t, f.flush(entries...))
			if rapid.Bool().Draw(t, "roll up") {
				require.NoError(t, f.RollUp(f.ctx))
			}
		}
		f.rollUp(t)

		for _, p := range account.Calendar.Between(now.AddDate(0, 0, -41), now.Add(time.Second)) {
			key, r := usage.AccountPeriod{Account: account.ID, Period: p.Start.Unix()}, Range{At: p.Start}
			all, err := usage.ReadTotals(f.ctx, f.db.Pool, []usage.AccountPeriod{key})
			require.NoError(t, err)
			ledger := all[key]
			want := Figures{ledger.Requests, ledger.Refused, ledger.Observed, ledger.Shadowed, ledger.Units(), ledger.Classes}
			days, err := f.Days(f.ctx, admin, account, r)
			require.NoError(t, err)
			hours, err := f.Hours(f.ctx, admin, account, r)
			require.NoError(t, err)
			breakdown, err := f.Breakdown(f.ctx, admin, account, r)
			require.NoError(t, err)

			var byDay, byHour, byKey, byEndpoint, byRefusal Figures
			for _, point := range days {
				byDay.Add(point.Figures)
			}
			for _, point := range hours {
				byHour.Add(point.Figures)
			}
			for _, part := range breakdown.Keys {
				byKey.Add(part.Figures)
				require.Equal(t, unitsByKey[[2]int64{key.Period, part.ID}], part.Units)
			}
			for _, part := range breakdown.Endpoints {
				byEndpoint.Add(part.Figures)
			}
			for _, refusal := range breakdown.Refusals {
				byRefusal.Add(Figures{Refused: refusal.Refused, Observed: refusal.Observed, Shadowed: refusal.Shadowed})
			}
			require.Equal(t, []Figures{want, want, want, want, want}, []Figures{byDay, byHour, byKey, byEndpoint, breakdown.Total})
			require.Equal(t, Figures{Refused: want.Refused, Observed: want.Observed, Shadowed: want.Shadowed}, byRefusal)
		}
	})
}

func TestNodesThatRaceRollUpEachLineOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.batchBytes = 40
	account := f.account(t, "acme", "UTC", f.clock.Now().AddDate(0, 0, -5))
	var nodes errgroup.Group
	for node := range int64(4) {
		nodes.Go(func() error {
			for range 10 {
				e := allowed(account, f.clock.Now(), 3)
				e.Key = node + 1
				for _, err := range []error{f.flush(e), f.flush(e, e), f.RollUp(f.ctx)} {
					if err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	require.NoError(t, nodes.Wait())
	breakdown, err := f.Breakdown(f.ctx, admin, account, Range{})
	require.NoError(t, err)
	assert.EqualValues(t, 360, breakdown.Total.Units)
	require.Len(t, breakdown.Keys, 4)
	for _, key := range breakdown.Keys {
		assert.EqualValues(t, 90, key.Units)
	}
	assert.Zero(t, f.count(t, "usage_details"))
	assert.EqualValues(t, 2, f.count(t, "usage_series"), "one row for each grain")
}

func TestFailedBatchKeepsItsDetailAndEarlierBatchesStand(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.batchBytes = 1
	account := f.account(t, "acme", "UTC", f.clock.Now())
	e := allowed(account, f.clock.Now(), 4)
	f.rollUp(t, e)
	_, err := f.db.Pool.Exec(f.ctx, "ALTER TABLE usage_series ADD CONSTRAINT fail CHECK (grain = 1 OR included < 10)")
	require.NoError(t, err)
	require.NoError(t, f.flush(e))
	require.NoError(t, f.flush(e))
	require.ErrorContains(t, f.RollUp(f.ctx), `"fail"`)
	assert.EqualValues(t, 1, f.count(t, "usage_details"))
	assert.EqualValues(t, 2, f.count(t, "usage_series WHERE included = 8"))

	_, err = f.db.Pool.Exec(f.ctx, "ALTER TABLE usage_series DROP CONSTRAINT fail")
	require.NoError(t, err)
	f.rollUp(t)
	assert.EqualValues(t, 2, f.count(t, "usage_series WHERE included = 12"))
}

func TestMoreAccountsThanOneWriteHolds(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	account := *f.account(t, "acme", "UTC", f.clock.Now())
	// All but one are accounts that don't exist, which must stop nothing.
	var entries []usage.Entry
	for account.ID = 1; account.ID <= 2*writeRows+1; account.ID++ {
		entries = append(entries, allowed(&account, f.clock.Now(), account.ID))
	}
	f.rollUp(t, entries...)
	f.rollUp(t, entries...)
	assert.EqualValues(t, 2*len(entries), f.count(t, "usage_series WHERE included = 2 * account_id"))
}

func TestRetentionDropsWholePartitions(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	start := f.clock.Now()
	account := f.account(t, "acme", "UTC", start)
	f.rollUp(t, allowed(account, start, 5))
	rowsAt := func(now time.Time) [2]int64 {
		f.clock.Set(now)
		require.NoError(t, f.DropExpired(f.ctx))
		return [2]int64{f.count(t, "usage_series WHERE grain = 1"), f.count(t, "usage_series WHERE grain = 2")}
	}
	assert.Equal(t, [2]int64{1, 1}, rowsAt(start.AddDate(0, 0, 45)))
	assert.Equal(t, [2]int64{0, 1}, rowsAt(start.AddDate(0, 0, 51)))

	// A line that is too late for its quarter still counts in its day.
	f.rollUp(t, allowed(account, start, 2))
	assert.Zero(t, f.count(t, "usage_series WHERE grain = 1"))
	days, err := f.Days(f.ctx, admin, account, Range{At: start})
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"2027-03-10T00:00:00Z": 7}, busy(days))

	assert.Equal(t, [2]int64{0, 1}, rowsAt(start.AddDate(0, 25, 0)))
	assert.Equal(t, [2]int64{0, 0}, rowsAt(start.AddDate(0, 27, 0)))
	assert.Zero(t, f.count(t, "pg_inherits WHERE inhparent = 'usage_series'::regclass"))

	f.rollUp(t, allowed(account, start, 2), allowed(account, start.AddDate(50, 0, 0), 1))
	assert.Zero(t, f.count(t, "usage_details"), "neither a long-gone nor a far-off line stops the rollup")
}

func TestAReaderNeitherStopsTheRollupNorWaitsLongBehindRetention(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	account := f.account(t, "acme", "UTC", f.clock.Now())
	f.rollUp(t, allowed(account, f.clock.Now(), 5))
	backup, err := f.db.Pool.Begin(f.ctx)
	require.NoError(t, err)
	defer func() { assert.NoError(t, backup.Rollback(f.ctx)) }()
	_, err = backup.Exec(f.ctx, "SELECT FROM usage_series")
	require.NoError(t, err)

	f.clock.Advance(60 * 24 * time.Hour)
	require.ErrorContains(t, f.DropExpired(f.ctx), "lock timeout")
	f.rollUp(t, allowed(account, f.clock.Now(), 5))
	assert.EqualValues(t, 4, f.count(t, "usage_series"))
}

func TestRunRollsUpUntilItIsStopped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	account := f.account(t, "acme", "UTC", f.clock.Now())
	ctx, stop := context.WithCancel(f.ctx)
	stopped := make(chan struct{})
	go func() {
		f.Run(ctx, slog.New(slog.DiscardHandler))
		close(stopped)
	}()
	require.NoError(t, f.flush(allowed(account, f.clock.Now(), 5)))
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.EqualValues(t, 2, f.count(t, "usage_series"))
	}, time.Minute, 50*time.Millisecond)
	stop()
	<-stopped
}

func TestTheMoreIsWaitingTheLongerItWaits(t *testing.T) {
	t.Parallel()
	secondsUntilDue := func(firstID, first, perSecond int64) int64 {
		var w wait
		for second := range int64(600) {
			if w.over(store.DetailBacklogRow{FirstID: firstID, Bytes: first + second*perSecond}, time.Unix(second, 0)) {
				return second + 1
			}
		}
		return -1
	}
	assert.EqualValues(t, -1, secondsUntilDue(0, 0, 0), "nothing")
	assert.EqualValues(t, 1, secondsUntilDue(7, 500, 500), "a trickle")
	assert.EqualValues(t, 5, secondsUntilDue(7, 40_000, 0), "one burst")
	assert.EqualValues(t, 60, secondsUntilDue(7, 1e6, 1e6), "load")
}

func TestBrokenBreakdownIsAnErrorAndNoPanic(t *testing.T) {
	t.Parallel()
	packed := appendShare(nil, label{dimension: byRefusal, reason: client.RateLimited, limit: "burst"}, &Figures{Refused: 1 << 40})
	for size := 1; size < len(packed); size++ {
		require.ErrorIs(t, new(tally).add(packed[:size]), errBrokenShare)
	}
}
