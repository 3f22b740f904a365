package usage

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/headroom/headroom/internal/usage/store"
)

// markGrace is how long after its end a mark still turns away a repeat that
// was made in time and is posted late.
const markGrace = time.Hour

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
		ids[i] = pgtype.UUID{Bytes: e.Mark.ID, Valid: true}
	}
	stored, err := p.queries.MarkList(ctx, ids)
	if err != nil {
		return err
	}
	expiry := make(map[[16]byte]int64, len(stored))
	for _, mark := range stored {
		expiry[mark.ID.Bytes] = mark.ExpiresMs
	}

	fresh := make(map[[16]byte]int64, len(entries))
	for _, e := range entries {
		if e.Mark.At < max(expiry[e.Mark.ID], fresh[e.Mark.ID]) {
			p.cancel(e)
			continue
		}
		fresh[e.Mark.ID] = e.Mark.Expires
		p.add(e)
	}
	var marks store.MarkSetParams
	for id, expires := range fresh {
		marks.Ids = append(marks.Ids, pgtype.UUID{Bytes: id, Valid: true})
		marks.Expires = append(marks.Expires, expires)
	}
	return p.queries.MarkSet(ctx, marks)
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
