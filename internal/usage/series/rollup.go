package series

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/period"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series/store"
)

const (
	// batchRows is the most detail rows that one transaction takes.
	batchRows = 5000
	// writeRows is how many rows are merged in memory at a time.
	writeRows = 500
)

// RollUp adds to the series all detail that was committed before the call. Any
// number of nodes may call it at once.
func (s *Service) RollUp(ctx context.Context) error {
	backlog, err := s.queries(ctx).DetailBacklog(ctx, 0)
	for more := backlog.LastID != 0; err == nil && more; {
		err = s.locked(ctx, func(tx pgx.Tx) (err error) {
			more, err = s.rollUpBatch(ctx, tx, backlog.LastID)
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("roll up usage: %w", err)
	}
	return nil
}

// locked runs fn in a transaction that is the only writer of the series.
// Breakdowns are merged outside Postgres, so two writers would lose shares.
func (s *Service) locked(ctx context.Context, fn func(pgx.Tx) error) error {
	return change.Transact(ctx, s.store.DB(ctx), func(tx pgx.Tx) error {
		if err := change.AllowPauses(ctx, tx); err != nil {
			return err
		}
		if err := store.New(tx).SeriesLock(ctx); err != nil {
			return err
		}
		return fn(tx)
	})
}

// rollUpBatch reports whether it found any detail.
func (s *Service) rollUpBatch(ctx context.Context, tx pgx.Tx, lastID int64) (bool, error) {
	queries := store.New(tx)
	details, err := queries.DetailTake(ctx, store.DetailTakeParams{LastID: lastID, Most: batchRows, MostBytes: s.batchBytes})
	if err != nil || len(details) == 0 {
		return false, err
	}
	quarters, active, used := additions{}, activity{}, keyActivity{}
	add := func(line *usage.Line) {
		quarters.addLine(line)
		active.addLine(line)
		used.addLine(line)
	}
	for _, detail := range details {
		if readDetail(detail.Lines, add) {
			continue
		}
		if err := queries.DetailSetAside(ctx, store.DetailSetAsideParams{ID: detail.ID, Lines: detail.Lines, Now: s.store.Now()}); err != nil {
			return false, err
		}
	}
	days, err := quarters.byDay(ctx, tx)
	if err != nil {
		return false, err
	}
	if err := active.write(ctx, queries); err != nil {
		return false, err
	}
	if err := used.write(ctx, queries); err != nil {
		return false, err
	}
	now := s.store.Now()
	if err := quarters.write(ctx, queries, quarterly, now); err != nil {
		return false, err
	}
	return true, days.write(ctx, queries, daily, now)
}

// readDetail calls each for every line of a detail row, or for none if the row is corrupt.
func readDetail(packed []byte, each func(*usage.Line)) (sound bool) {
	const (
		// These are past any real line, and keep a partition's bounds and a sum from overflowing.
		lastMinute = 1 << 27
		mostUnits  = 1 << 56
	)
	sound = true
	err := usage.ReadLines(packed, func(l *usage.Line) {
		sound = sound && l.Minute >= 0 && l.Minute < lastMinute && l.Outcome <= usage.Shadowed &&
			max(l.Calls, l.Included, l.Granted, l.Overage, l.Unbilled) < mostUnits &&
			min(l.Calls, l.Included, l.Granted, l.Overage, l.Unbilled) > -mostUnits
	})
	return err == nil && sound && usage.ReadLines(packed, each) == nil
}

// rowKey names a row within a grain.
type rowKey struct{ account, bucket, period int64 }

func (a rowKey) compare(b rowKey) int {
	return cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.bucket, b.bucket), cmp.Compare(a.period, b.period))
}

// addition is what a batch adds to one row. Its breakdown is not summed yet,
// which keeps it about as small as the lines that it came from.
type addition struct {
	Figures
	breakdown []byte
}

type additions map[rowKey]*addition

func (all additions) at(key rowKey) *addition {
	a := all[key]
	if a == nil {
		a = &addition{}
		all[key] = a
	}
	return a
}

func (all additions) addLine(line *usage.Line) {
	a := all.at(rowKey{line.Account, quarterOf(line.Minute * 60), line.Period})
	figures := figuresOf(line)
	a.Add(figures)
	a.breakdown = appendShare(a.breakdown, label{dimension: byKey, id: line.Key}, &figures)
	a.breakdown = appendShare(a.breakdown, label{dimension: byEndpoint, id: line.Endpoint}, &figures)
	if line.Outcome != usage.Allowed {
		a.breakdown = appendShare(a.breakdown, label{dimension: byRefusal, reason: line.Reason, limit: line.Limit}, &figures)
	}
}

// byDay sums quarters into days, in the zone of each one's period.
func (all additions) byDay(ctx context.Context, db change.DB) (additions, error) {
	ids := make([]int64, 0, len(all))
	for key := range all {
		ids = append(ids, key.account)
	}
	slices.Sort(ids)
	loaded, err := accounts.Load(ctx, db, slices.Compact(ids))
	if err != nil {
		return nil, err
	}
	calendars := make(map[int64]period.Calendar, len(loaded))
	for i := range loaded {
		calendars[loaded[i].ID] = loaded[i].Calendar
	}
	days := additions{}
	for key, quarter := range all {
		// The ledger has no foreign key, and a line of no account must not stop the rest.
		zone := time.UTC
		if calendar, ok := calendars[key.account]; ok {
			zone = calendar.Zone(time.Unix(key.period, 0))
		}
		day := days.at(rowKey{key.account, dayOf(time.Unix(key.bucket, 0), zone), key.period})
		day.Add(quarter.Figures)
		day.breakdown = append(day.breakdown, quarter.breakdown...)
	}
	return days, nil
}

// write adds to the rows of a grain, except those that are past its retention.
func (all additions) write(ctx context.Context, queries *store.Queries, g grain, now time.Time) error {
	oldest := g.oldestKept(now)
	maps.DeleteFunc(all, func(key rowKey, _ *addition) bool { return key.bucket < oldest })
	partitions := map[int64]bool{}
	for key := range all {
		partitions[g.partitionOf(key.bucket)] = true
	}
	for first := range partitions {
		err := queries.PartitionAdd(ctx, store.PartitionAddParams{Grain: g.id, FirstBucket: first, EndBucket: first + g.partitionSeconds})
		if err != nil {
			return err
		}
	}
	for keys := range slices.Chunk(slices.SortedFunc(maps.Keys(all), rowKey.compare), writeRows) {
		if err := all.merge(ctx, queries, g, keys); err != nil {
			return err
		}
	}
	return nil
}

func (all additions) merge(ctx context.Context, queries *store.Queries, g grain, keys []rowKey) error {
	rows := store.SeriesAddParams{Grain: g.id}
	for _, key := range keys {
		rows.Accounts = append(rows.Accounts, key.account)
		rows.Buckets, rows.Periods = append(rows.Buckets, key.bucket), append(rows.Periods, key.period)
	}
	stored, err := queries.BreakdownList(ctx, store.BreakdownListParams{
		Grain: g.id, Accounts: rows.Accounts, Buckets: rows.Buckets, Periods: rows.Periods,
	})
	if err != nil {
		return err
	}
	for _, row := range stored {
		a := all[rowKey{row.AccountID, row.Bucket, row.Period}]
		a.breakdown = append(a.breakdown, row.Breakdown...)
	}
	var sum tally
	for _, key := range keys {
		a := all[key]
		delete(all, key)
		sum.reset()
		// Only the stored part, which comes last, can be corrupt. What is lost with
		// it no longer adds up to the row, which Verify names.
		_ = sum.add(a.breakdown)
		rows.Breakdowns = append(rows.Breakdowns, sum.pack())
		rows.Requests, rows.Refused = append(rows.Requests, a.Requests), append(rows.Refused, a.Refused)
		rows.Observed, rows.Shadowed = append(rows.Observed, a.Observed), append(rows.Shadowed, a.Shadowed)
		rows.Included, rows.Granted = append(rows.Included, a.Included), append(rows.Granted, a.Granted)
		rows.Overage, rows.Unbilled = append(rows.Overage, a.Overage), append(rows.Unbilled, a.Unbilled)
	}
	return queries.SeriesAdd(ctx, rows)
}
