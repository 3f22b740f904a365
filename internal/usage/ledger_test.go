package usage_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const period = 1_800_000_000

func included(account int64) usage.Counter {
	return usage.Counter{Account: account, Period: period, Kind: usage.Included}
}

func call(account, units, gen int64) usage.Entry {
	return usage.Entry{
		Origin: usage.Origin{Account: account, Period: period}, Calls: 1,
		Draws: []usage.Draw{{Counter: included(account), Units: units, Gen: gen}},
	}
}

func batch(seq int64, entries ...usage.Entry) usage.Batch {
	return usage.Batch{Seq: seq, Packed: "packed", Entries: func(each func(*usage.Entry)) error {
		for _, entry := range entries {
			each(&entry)
		}
		return nil
	}}
}

func newLedger(t *testing.T) (*usage.Ledger, *change.Store, *testenv.Clock) {
	t.Helper()
	store, clock := testenv.Store(t)
	return usage.NewLedger(store.Pool, clock.Now), store, clock
}

func totals(t require.TestingT, store *change.Store, account int64) usage.Totals {
	key := usage.AccountPeriod{Account: account, Period: period}
	all, err := usage.ReadTotals(context.Background(), store.Pool, []usage.AccountPeriod{key, key})
	require.NoError(t, err)
	return all[key]
}

// Any node may deliver any leading part of a lane, at any time and any number of times.
func TestBatchesCountOnceAndTheBaseIsWhatTheNewestGenerationDidNotCount(t *testing.T) {
	t.Parallel()
	ledger, store, _ := newLedger(t)
	var id int64
	rapid.Check(t, func(rt *rapid.T) {
		id += 2
		var deliveries errgroup.Group
		var total int64
		byGen := map[int64]int64{}
		for lane := range int64(2) {
			var batches []usage.Batch
			for seq := range rapid.Int64Range(1, 6).Draw(rt, "batches") {
				units, gen := rapid.Int64Range(-5, 50).Draw(rt, "units"), rapid.Int64Range(0, 3).Draw(rt, "gen")
				// The second account is there to be locked in the other order by a careless ledger.
				batches = append(batches, batch(3*seq+1, call(id+lane, 0, 1), call(id, units, gen), call(id+1, 0, 1)))
				total, byGen[gen] = total+units, byGen[gen]+units
			}
			for _, n := range append(rapid.SliceOfN(rapid.IntRange(0, len(batches)), 0, 3).Draw(rt, "parts"), len(batches)) {
				deliveries.Go(func() error {
					return ledger.Apply(t.Context(), usage.Delivery{Lane: usage.Lane{ID: id + lane, Epoch: 1}, Batches: batches[:n]})
				})
			}
		}
		require.NoError(rt, deliveries.Wait())

		rows, err := ledger.Rows(t.Context(), []usage.Counter{included(id)})
		require.NoError(rt, err)
		require.Equal(rt, total, totals(rt, store, id).Included)
		require.Equal(rt, byGen[rows[0].Gen], rows[0].GenUnits)
		for gen := range byGen {
			require.LessOrEqual(rt, gen, rows[0].Gen)
		}
	})
}

func TestFlushesOfManyAccountsCountEachOnceAndDoNotDeadlock(t *testing.T) {
	t.Parallel()
	ledger, store, _ := newLedger(t)
	const accounts = 4500
	var flushes errgroup.Group
	for lane := range int64(2) {
		var entries []usage.Entry
		for i := range int64(accounts) {
			account := []int64{1 + i, accounts - i}[lane]
			entries = append(entries, call(account, account, 1))
		}
		flushes.Go(func() error {
			return ledger.Apply(t.Context(), usage.Delivery{Lane: usage.Lane{ID: lane, Epoch: 1}, Batches: []usage.Batch{batch(1, entries...)}})
		})
	}
	require.NoError(t, flushes.Wait())
	var right int
	require.NoError(t, store.Pool.QueryRow(t.Context(), "SELECT count(*) FROM usage_counters WHERE total = 2 * account_id AND calls = 2").Scan(&right))
	assert.Equal(t, accounts, right)
}

func TestARowStaysDirtyUntilItsOwnVersionIsLoaded(t *testing.T) {
	t.Parallel()
	ledger, _, _ := newLedger(t)
	seq := int64(0)
	dirtyAfter := func(entry usage.Entry) []usage.Row {
		seq++
		require.NoError(t, ledger.Apply(t.Context(), usage.Delivery{Batches: []usage.Batch{batch(seq, entry)}}))
		rows, err := ledger.Dirty(t.Context(), 0, 10)
		require.NoError(t, err)
		return rows
	}
	assert.Empty(t, dirtyAfter(call(1, 10, 5)))
	assert.Empty(t, dirtyAfter(call(1, 10, 5)))
	old := dirtyAfter(call(1, 7, 4))
	assert.Equal(t, []usage.Row{{Counter: included(1), Total: 27, Gen: 5, GenUnits: 20, Version: 3}}, old)
	dirtyAfter(call(1, 1, 0))
	require.NoError(t, ledger.Clean(t.Context(), old))
	current := dirtyAfter(call(2, 1, 1))
	require.Len(t, current, 1)
	require.NoError(t, ledger.Clean(t.Context(), current))
	assert.Empty(t, dirtyAfter(call(1, 1, 5)))
}

// The lane's node and an adopter deliver in any order, and each any number of times.
func TestADisownedBatchIsCancelledOnceWhoeverDeliversIt(t *testing.T) {
	t.Parallel()
	ledger, store, _ := newLedger(t)
	var id int64
	rapid.Check(t, func(rt *rapid.T) {
		id++
		var ran []usage.Batch
		var want int64
		own := usage.Delivery{Lane: usage.Lane{ID: id, Epoch: 1}}
		own.Unpack = func(string) usage.Batch { return ran[len(ran)-1] }
		deliver := func() {
			for _, by := range rapid.SliceOfN(rapid.SampledFrom([]string{"adopter", "owner", "owner, unconfirmed"}), 0, 2).Draw(rt, "by") {
				if by == "adopter" {
					require.NoError(rt, ledger.Apply(t.Context(), usage.Delivery{Lane: own.Lane, Batches: ran}))
					continue
				}
				require.NoError(rt, ledger.Apply(t.Context(), own))
				if by == "owner" {
					own.Batches, own.Disowned = nil, nil
				}
			}
		}
		for seq := range rapid.Int64Range(1, 4).Draw(rt, "batches") {
			next := batch(seq+1, call(id, 1<<seq, 1))
			ran = append(ran, next)
			deliver()
			if rapid.Bool().Draw(rt, "disowned") {
				own.Disowned = append(own.Disowned, next.Seq)
				deliver()
			} else {
				want += 1 << seq
			}
			own.Batches = append(own.Batches, next)
		}
		require.NoError(rt, ledger.Apply(t.Context(), own))
		require.Equal(rt, want, totals(rt, store, id).Included)
	})
}

func TestOnlyWhatOverdrewAStaleCounterIsClassedAgain(t *testing.T) {
	t.Parallel()
	ledger, store, clock := newLedger(t)
	size := int64(100)
	ledger = ledger.Knowing(func(e *usage.Entry, _ int64) []usage.Allowance {
		overage := usage.Counter{Account: e.Account, Period: period, Kind: usage.Overage}
		return []usage.Allowance{{Counter: included(e.Account), Size: size}, {Counter: overage, Size: 15}}
	})
	seq := int64(0)
	after := func(account, units, gen int64) usage.Classes {
		seq++
		delivery := usage.Delivery{Batches: []usage.Batch{batch(seq, call(account, units, gen))}}
		delivery.Batches[0].At = clock.Now().UnixMilli()
		if err := ledger.Apply(t.Context(), delivery); err != nil {
			require.ErrorIs(t, err, usage.ErrOverdrawn)
			require.NoError(t, ledger.ApplyOverdrawn(t.Context(), delivery))
		}
		rows, err := ledger.Dirty(t.Context(), 0, 10)
		require.NoError(t, err)
		require.NoError(t, ledger.Clean(t.Context(), rows))
		return totals(t, store, account).Classes
	}
	after(1, 70, 2)
	assert.Equal(t, usage.Classes{Included: 100, Overage: 10}, after(1, 40, 1), "the lost generation's calls land last")
	assert.Equal(t, usage.Classes{Included: 100, Overage: 15, Unbilled: 3}, after(1, 8, 2), "or first")

	after(2, 10, 1)
	after(2, 10, 2)
	clock.Advance(3 * time.Minute)
	size = 25
	assert.Equal(t, usage.Classes{Included: 40}, after(2, 20, 2), "Redis knew the total, so the quota was lowered since")
}

func TestWhatStandsOfADisownedBatchOverdrawsNoQuota(t *testing.T) {
	t.Parallel()
	ledger, store, clock := newLedger(t)
	allowances := []usage.Allowance{{Counter: included(1), Size: 100}}
	ledger = ledger.Knowing(func(*usage.Entry, int64) []usage.Allowance { return allowances })
	alone := usage.Entry{Origin: usage.Origin{Account: 1, Period: period}, Calls: 1, Unclassed: 95, Allowances: allowances}
	require.NoError(t, ledger.Apply(t.Context(), usage.Delivery{Batches: []usage.Batch{batch(1, alone)}}))

	marked := call(1, 12, 1)
	marked.Mark = usage.Mark{ID: [16]byte{1}, At: 1, Expires: 2}
	late := batch(1, call(1, 30, 1), marked)
	late.At = clock.Now().UnixMilli()
	delivery := usage.Delivery{Lane: usage.Lane{ID: 1, Epoch: 1}, Batches: []usage.Batch{late}, Disowned: []int64{1}}
	require.ErrorIs(t, ledger.Apply(t.Context(), delivery), usage.ErrOverdrawn)
	require.NoError(t, ledger.ApplyOverdrawn(t.Context(), delivery))
	assert.Equal(t, usage.Classes{Included: 100, Unbilled: 7}, totals(t, store, 1).Classes)
}

func TestWhatARestoredRedisAdmittedTwiceOverdrawsNoQuota(t *testing.T) {
	t.Parallel()
	ledger, store, clock := newLedger(t)
	ledger = ledger.Knowing(func(*usage.Entry, int64) []usage.Allowance {
		return []usage.Allowance{{Counter: included(1), Size: 100}}
	})
	for lane, outlived := range []bool{false, true} {
		ran := batch(1, call(1, 60, 1))
		ran.At = clock.Now().UnixMilli()
		delivery := usage.Delivery{Lane: usage.Lane{ID: int64(lane), Epoch: 1}, Batches: []usage.Batch{ran}, Outlived: outlived}
		require.NoError(t, ledger.ApplyOverdrawn(t.Context(), delivery))
	}
	assert.Equal(t, usage.Classes{Included: 100, Unbilled: 20}, totals(t, store, 1).Classes)
}

func TestMarksArePrunedOnlyLongAfterTheirEnd(t *testing.T) {
	t.Parallel()
	ledger, store, clock := newLedger(t)
	entry := call(1, 10, 1)
	entry.Mark = usage.Mark{ID: [16]byte{1}, At: clock.Now().UnixMilli(), Expires: clock.Now().Add(time.Minute).UnixMilli()}
	for seq, want := range []int64{10, 10, 10, 20} {
		require.NoError(t, ledger.PruneMarks(t.Context()))
		require.NoError(t, ledger.Apply(t.Context(), usage.Delivery{Batches: []usage.Batch{batch(int64(seq+1), entry, entry)}}))
		assert.Equal(t, want, totals(t, store, 1).Included)
		clock.Advance(time.Hour)
	}
}

func TestUnclassedUnitsGoBackAsTheyCame(t *testing.T) {
	t.Parallel()
	ledger, store, _ := newLedger(t)
	var account int64
	rapid.Check(t, func(rt *rapid.T) {
		account++
		allowances := []usage.Allowance{
			{Counter: usage.Counter{Account: account, Kind: usage.GrantUnits, Ref: 1}, Size: 5},
			{Counter: included(account), Size: 10},
			{Counter: usage.Counter{Account: account, Period: period, Kind: usage.Overage}, Size: 20},
		}
		var sum int64
		for seq := range int64(4) {
			units := rapid.Int64Range(-sum, 30).Draw(rt, "units")
			sum += units
			entry := usage.Entry{Origin: usage.Origin{Account: account, Period: period}, Unclassed: units, Allowances: allowances}
			require.NoError(rt, ledger.Apply(t.Context(), usage.Delivery{Lane: usage.Lane{ID: account}, Batches: []usage.Batch{batch(seq+1, entry)}}))
		}
		part := func(from, size int64) int64 { return min(size, max(0, sum-from)) }
		require.Equal(rt, usage.Classes{Granted: part(0, 5), Included: part(5, 10), Overage: part(15, 20), Unbilled: part(35, sum)},
			totals(rt, store, account).Classes)
	})
}

func TestDetailRowsReadBackAndABrokenOneIsAnError(t *testing.T) {
	t.Parallel()
	ledger, store, _ := newLedger(t)
	refusal := usage.Origin{Account: 1, Key: 2, Endpoint: 3, Period: period, Minute: 4, Outcome: usage.Refused, Reason: client.RateLimited, Limit: "burst"}
	allowed := call(1, 9, 1)
	require.NoError(t, ledger.Apply(t.Context(), usage.Delivery{Batches: []usage.Batch{batch(1, allowed, usage.Entry{Origin: refusal, Calls: 6})}}))

	var packed []byte
	require.NoError(t, store.Pool.QueryRow(t.Context(), "SELECT lines FROM usage_details").Scan(&packed))
	var lines []usage.Line
	require.NoError(t, usage.ReadLines(packed, func(line *usage.Line) { lines = append(lines, *line) }))
	assert.Equal(t, []usage.Line{{Origin: allowed.Origin, Calls: 1, Classes: usage.Classes{Included: 9}}, {Origin: refusal, Calls: 6}}, lines)
	for cut := 1; cut < 15; cut++ {
		assert.Error(t, usage.ReadLines(packed[:len(packed)-cut], func(*usage.Line) {}))
	}
}
