package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/demo/store"
	"github.com/headroom/headroom/internal/usage"
	"github.com/headroom/headroom/internal/usage/series"
)

// writeHistory makes up the usage since the ledger was last written.
func (b *builder) writeHistory(ctx context.Context) error {
	b.at(b.now)
	last, err := store.New(b.tx).UsageLastWritten(ctx)
	if err != nil {
		return err
	}
	w, err := b.loadWorld(ctx)
	if err != nil {
		return err
	}
	for _, c := range w.customers {
		from := slices.MaxFunc([]time.Time{last, c.account.StartsAt, b.now.Add(-companyAge)}, time.Time.Compare)
		used, err := b.usedAt(ctx, c, from)
		if err != nil {
			return err
		}
		err = usage.Post(ctx, b.tx, b.now, func(each func(*usage.Entry)) error {
			(&replay{world: w, customer: c, used: used, post: each}).run(from, b.now)
			return nil
		})
		if err != nil {
			return fmt.Errorf("history of %s: %w", c.account.Slug, err)
		}
	}
	return series.New(b.store).RollUp(ctx)
}

// usedAt reads the counters that history goes on from.
func (b *builder) usedAt(ctx context.Context, c *customer, t time.Time) (map[usage.Counter]int64, error) {
	id, start := c.account.ID, c.account.Calendar.At(t).Start.Unix()
	counters := []usage.Counter{{Account: id, Period: start, Kind: usage.Included}, {Account: id, Period: start, Kind: usage.Overage}}
	for _, g := range c.grants {
		counters = append(counters, usage.Counter{Account: id, Kind: usage.GrantUnits, Ref: g.ID})
	}
	for _, key := range c.keys {
		counters = append(counters, usage.Counter{Account: id, Period: start, Kind: usage.KeyCap, Ref: key.ID})
	}
	rows, err := usage.NewLedger(b.tx, b.store.Now).Rows(ctx, counters)
	used := map[usage.Counter]int64{}
	for _, row := range rows {
		used[row.Counter] = row.Total
	}
	return used, err
}
