package usage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/usage/store"
)

// Post writes entries to the ledger. db must be a transaction, and the caller
// sees to it that the entries are posted once. entries may reuse its entry.
func Post(ctx context.Context, db change.DB, now time.Time, entries func(each func(*Entry)) error) error {
	return newPosting(db, now).post(ctx, []Batch{{Entries: entries}})
}

func newPosting(db change.DB, now time.Time) *posting {
	return &posting{queries: store.New(db), now: now, deltas: map[rowKey]*delta{}, first: now}
}

func (p *posting) post(ctx context.Context, batches []Batch) error {
	var marked []*Entry
	add := func(e *Entry) {
		if e.Mark == (Mark{}) {
			p.add(e)
		} else {
			marked = append(marked, e.Clone())
		}
	}
	// Lines take well under half the bytes of their batches, and are costly to move once they are many.
	size := 0
	for _, batch := range batches {
		size += len(batch.Packed) / 2
	}
	p.lines = slices.Grow(p.lines, size)
	for _, batch := range batches {
		if err := batch.Entries(add); err != nil {
			return err
		}
		if p.whole && batch.At != 0 {
			if err := batch.Entries(func(e *Entry) { p.lockGrants(e, batch.At) }); err != nil {
				return err
			}
		}
		if at := time.UnixMilli(batch.At); batch.At != 0 && at.Before(p.first) {
			p.first = at
		}
	}
	if err := p.addMarked(ctx, marked); err != nil {
		return fmt.Errorf("post marked usage: %w", err)
	}
	stale, err := p.writeCounters(ctx)
	if err != nil {
		return fmt.Errorf("post usage: %w", err)
	}
	if p.terms != nil && len(stale) > 0 {
		if err := p.takeBackOverdrafts(ctx, stale, batches); err != nil {
			return fmt.Errorf("take back overdrawn usage: %w", err)
		}
	}
	if err := p.class(ctx); err != nil {
		return fmt.Errorf("class usage: %w", err)
	}
	if len(p.lines) == 0 {
		return nil
	}
	return p.queries.DetailInsert(ctx, store.DetailInsertParams{Lines: p.lines, Now: p.now})
}

// posting sums entries into one change per counter row and one detail row.
type posting struct {
	queries   *store.Queries
	now       time.Time
	deltas    map[rowKey]*delta
	lines     []byte
	unclassed []*Entry
	// first is when the oldest batch was decided.
	first time.Time
	terms Terms
	// whole is set if no earlier refund is missing.
	whole bool
	// outlived is set if no counter that Redis drew from is to be trusted.
	outlived bool
}

// delta is what a posting adds to one row.
type delta struct {
	total, calls  int64
	gen, genUnits int64
	// dirty is set once total holds units that gen did not count.
	dirty bool
}

func (p *posting) row(counter Counter, since int64) *delta {
	key := rowKey{counter, since}
	d := p.deltas[key]
	if d == nil {
		d = &delta{}
		p.deltas[key] = d
	}
	return d
}

// counted notes that Redis counted a draw in the draw's generation.
func (d *delta) counted(draw Draw) {
	if draw.Gen == 0 || (d.gen != 0 && draw.Gen != d.gen) {
		d.dirty = true
	}
	switch {
	case draw.Gen > d.gen:
		d.gen, d.genUnits = draw.Gen, draw.Units
	case draw.Gen == d.gen && draw.Gen != 0:
		d.genUnits += draw.Units
	}
}

var kindByOutcome = [...]Kind{Refused: refused, Observed: observed, Shadowed: shadowed}

func (p *posting) add(e *Entry) {
	if e.Outcome != Allowed {
		p.row(e.counter(kindByOutcome[e.Outcome], reasonCode(e.Reason)), 0).calls += e.Calls
	}
	// Whoever adds units to a period locks its Included row first. That is what
	// lets class come back for the period's other rows without a deadlock.
	var included *delta
	if e.Period != 0 && (e.Outcome == Allowed || e.Outcome == Observed) {
		included = p.row(e.counter(Included, 0), 0)
		included.calls += e.Calls
	}

	line := Line{Origin: e.Origin, Calls: e.Calls, Classes: Classes{Unbilled: e.Unbilled}}
	for _, draw := range e.Draws {
		d := included
		if draw.Kind != Included || draw.Period != e.Period {
			d = p.row(draw.Counter, 0)
			d.calls += e.Calls
		}
		d.total += draw.Units
		d.counted(draw)
		if draw.Units == 0 {
			continue
		}
		switch draw.Kind {
		case Included:
			line.Included += draw.Units
		case GrantUnits:
			line.Granted += draw.Units
			p.row(e.counter(Granted, draw.Ref), 0).total += draw.Units
		case Overage:
			line.Overage += draw.Units
			p.row(e.counter(priced, e.Price), e.Since).total += draw.Units
		default:
		}
	}
	if e.Unbilled != 0 {
		p.row(e.counter(Unbilled, 0), 0).total += e.Unbilled
	}
	if e.Unclassed != 0 {
		p.unclassed = append(p.unclassed, e.Clone())
		for _, allowance := range e.Allowances {
			p.row(allowance.Counter, 0)
		}
	}
	if line.Calls != 0 || line.Classes != (Classes{}) {
		p.lines = line.appendTo(p.lines)
	}
}

// rowsPerWrite bounds a statement, which takes over a kilobyte of memory for each row.
const rowsPerWrite = 2000

// rowDelta is a row with what is added to it.
type rowDelta struct {
	rowKey
	*delta
}

// writeCounters returns the counters that rose here, and that Redis may have
// drawn from without knowing all that the ledger has.
func (p *posting) writeCounters(ctx context.Context) (map[Counter]rise, error) {
	defer clear(p.deltas)
	sorted := make([]rowDelta, 0, len(p.deltas))
	for key, d := range p.deltas {
		sorted = append(sorted, rowDelta{key, d})
	}
	slices.SortFunc(sorted, func(a, b rowDelta) int { return a.compare(b.rowKey) })
	stale := map[Counter]rise{}
	for part := range slices.Chunk(sorted, rowsPerWrite) {
		written, err := p.queries.CounterAdd(ctx, p.columnsOf(part))
		if err != nil {
			return nil, err
		}
		for _, row := range written {
			counter := Counter{Account: row.AccountID, Period: row.Period, Kind: Kind(row.Kind), Ref: row.Ref}
			if d := p.deltas[rowKey{Counter: counter}]; d != nil && d.total > 0 {
				stale[counter] = rise{by: d.total, to: row.Total}
			}
		}
	}
	return stale, nil
}

func (p *posting) columnsOf(deltas []rowDelta) store.CounterAddParams {
	column := func() []int64 { return make([]int64, len(deltas)) }
	rows := store.CounterAddParams{
		Now: p.now, StaleSince: p.first.Add(-clockError), Kinds: make([]int16, len(deltas)), Dirty: make([]bool, len(deltas)),
		Accounts: column(), Periods: column(), Refs: column(), Sinces: column(),
		Totals: column(), Calls: column(), Gens: column(), GenUnits: column(),
	}
	for i, r := range deltas {
		rows.Accounts[i], rows.Periods[i], rows.Kinds[i], rows.Refs[i], rows.Sinces[i] = r.Account, r.Period, int16(r.Kind), r.Ref, r.since
		rows.Totals[i], rows.Calls[i], rows.Gens[i], rows.GenUnits[i] = r.total, r.calls, r.gen, r.genUnits
		rows.Dirty[i] = r.dirty || (p.outlived && r.gen != 0)
	}
	return rows
}
