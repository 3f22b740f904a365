package usage

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/headroom/headroom/internal/usage/store"
)

// markGrace is how long after its end a mark still turns away a repeat. A hold
// may be settled an hour late, and the settlement may be posted later still.
const markGrace = 2 * time.Hour

// marks holds counted marks by ID.
type marks map[[16]byte][]Mark

func readMarks(ctx context.Context, queries *store.Queries, ids ...pgtype.UUID) (marks, error) {
	rows, err := queries.MarkList(ctx, ids)
	counted := make(marks, len(ids))
	for _, row := range rows {
		counted[row.ID.Bytes] = append(counted[row.ID.Bytes], Mark{row.ID.Bytes, row.AtMs, row.ExpiresMs, row.Value})
	}
	return counted, err
}

// repeatedBy returns the mark that mark repeats, whichever of them came first.
func (m marks) repeatedBy(mark Mark) (Mark, bool) {
	for _, other := range m[mark.ID] {
		if mark.At < other.Expires && other.At < mark.Expires {
			return other, true
		}
	}
	return Mark{}, false
}

func (m Mark) uuid() pgtype.UUID { return pgtype.UUID{Bytes: m.ID, Valid: true} }

// Counted returns the mark in the ledger that mark would repeat, if there is one.
func (l *Ledger) Counted(ctx context.Context, mark Mark) (first Mark, found bool, err error) {
	counted, err := readMarks(ctx, store.New(l.db), mark.uuid())
	first, found = counted.repeatedBy(mark)
	return first, found, err
}

// addMarked adds the first entry of each mark, and cancels the others.
func (p *posting) addMarked(ctx context.Context, entries []*Entry) error {
	if len(entries) == 0 {
		return nil
	}
	if err := p.queries.MarkLock(ctx); err != nil {
		return err
	}
	ids := make([]pgtype.UUID, len(entries))
	for i, e := range entries {
		ids[i] = e.Mark.uuid()
	}
	counted, err := readMarks(ctx, p.queries, ids...)
	if err != nil {
		return err
	}

	var fresh store.MarkInsertParams
	for _, e := range entries {
		if _, repeat := counted.repeatedBy(e.Mark); repeat {
			p.cancel(e)
			continue
		}
		p.add(e)
		counted[e.Mark.ID] = append(counted[e.Mark.ID], e.Mark)
		fresh.Ids, fresh.Vals = append(fresh.Ids, e.Mark.uuid()), append(fresh.Vals, e.Mark.Value)
		fresh.Ats, fresh.Expires = append(fresh.Ats, e.Mark.At), append(fresh.Expires, e.Mark.Expires)
	}
	return p.queries.MarkInsert(ctx, fresh)
}

// cancel leaves a repeat out of the totals. Redis did count it, and gets the
// units back through its base.
func (p *posting) cancel(e *Entry) {
	for _, draw := range e.Draws {
		d := p.row(draw.Counter, 0)
		d.counted(draw)
		d.dirty = true
	}
}

// PruneMarks deletes the marks that can no longer matter.
func (l *Ledger) PruneMarks(ctx context.Context) error {
	const most = 50_000
	params := store.MarkDeleteExpiredParams{BeforeMs: l.now().Add(-markGrace).UnixMilli(), Most: most}
	for {
		deleted, err := store.New(l.db).MarkDeleteExpired(ctx, params)
		if err != nil || deleted < most {
			return err
		}
	}
}
