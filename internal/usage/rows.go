package usage

import (
	"context"

	"github.com/headroom/headroom/internal/usage/store"
)

// Rows returns the row of each counter, in the same order.
func (l *Ledger) Rows(ctx context.Context, counters []Counter) ([]Row, error) {
	return readRows(ctx, store.New(l.db), counters)
}

// Dirty returns up to most rows whose base in Redis is out of date, by account,
// starting with fromAccount.
func (l *Ledger) Dirty(ctx context.Context, fromAccount int64, most int) ([]Row, error) {
	stored, err := store.New(l.db).CounterListDirty(ctx, store.CounterListDirtyParams{FromAccount: fromAccount, Most: int32(most)})
	rows := make([]Row, len(stored))
	for i, row := range stored {
		rows[i] = rowOf(store.CounterListRow(row))
	}
	return rows, err
}

// Clean records that Redis has loaded rows, unless they have changed since.
func (l *Ledger) Clean(ctx context.Context, rows []Row) error {
	var keys counterColumns
	versions := make([]int64, len(rows))
	for i, row := range rows {
		keys.add(row.Counter)
		versions[i] = row.Version
	}
	return store.New(l.db).CounterClean(ctx, store.CounterCleanParams{
		Accounts: keys.Accounts, Periods: keys.Periods, Kinds: keys.Kinds, Refs: keys.Refs, Versions: versions, Now: l.now(),
	})
}

func readRows(ctx context.Context, queries *store.Queries, counters []Counter) ([]Row, error) {
	var keys counterColumns
	for _, counter := range counters {
		keys.add(counter)
	}
	stored, err := queries.CounterList(ctx, store.CounterListParams(keys))
	if err != nil {
		return nil, err
	}
	found := make(map[Counter]Row, len(stored))
	for _, s := range stored {
		row := rowOf(s)
		found[row.Counter] = row
	}
	rows := make([]Row, len(counters))
	for i, counter := range counters {
		rows[i] = found[counter]
		rows[i].Counter = counter
	}
	return rows, nil
}

func rowOf(s store.CounterListRow) Row {
	return Row{
		Counter: Counter{Account: s.AccountID, Period: s.Period, Kind: Kind(s.Kind), Ref: s.Ref},
		Total:   s.Total, Gen: s.Gen, GenUnits: s.GenUnits, Version: s.Version,
	}
}

type counterColumns store.CounterListParams

func (c *counterColumns) add(counter Counter) {
	c.Accounts, c.Periods = append(c.Accounts, counter.Account), append(c.Periods, counter.Period)
	c.Kinds, c.Refs = append(c.Kinds, int16(counter.Kind)), append(c.Refs, counter.Ref)
}
