package usage

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/usage/store"
)

// Ledger is the side of the ledger that enforcement talks to.
type Ledger struct {
	db  change.DB
	now func() time.Time
}

// NewLedger returns the ledger in db.
func NewLedger(db change.DB, now func() time.Time) *Ledger { return &Ledger{db: db, now: now} }

// Lane is one writer's sequence of batches.
type Lane struct {
	ID    int64
	Shard int32
	// Epoch is the life of Redis's data in which the lane ran, or 0 if its
	// batches never were in Redis.
	Epoch int64
}

// Batch is a numbered group of entries. Numbers rise within a lane, with gaps.
type Batch struct {
	Seq int64
	// Packed is the batch as Redis holds it, if it does.
	Packed []byte
	// Entries calls each for every entry, which it may reuse.
	Entries func(each func(*Entry)) error
}

// Apply posts those of a lane's batches that are not in the ledger yet. They
// must be in order, and leave out no earlier batch that is not in the ledger.
func (l *Ledger) Apply(ctx context.Context, lane Lane, batches []Batch) error {
	return l.withLane(ctx, lane, func(tx pgx.Tx, watermark int64) error {
		for len(batches) > 0 && batches[0].Seq <= watermark {
			batches = batches[1:]
		}
		if len(batches) == 0 {
			return nil
		}
		err := Post(ctx, tx, l.now(), func(each func(*Entry)) error {
			for _, batch := range batches {
				if err := batch.Entries(each); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		last := batches[len(batches)-1]
		return store.New(tx).LaneAdvance(ctx, store.LaneAdvanceParams{ID: lane.ID, Watermark: last.Seq, LastBatch: last.Packed})
	})
}

// Seal ends a lane whose last batch, seq, may or may not have run. If another
// node has applied that batch, Seal returns it packed; if not, none ever will.
// All earlier batches must be in the ledger.
func (l *Ledger) Seal(ctx context.Context, lane Lane, seq int64) (packed []byte, err error) {
	err = l.withLane(ctx, lane, func(tx pgx.Tx, watermark int64) error {
		if watermark < seq {
			return store.New(tx).LaneAdvance(ctx, store.LaneAdvanceParams{ID: lane.ID, Watermark: seq})
		}
		packed, err = store.New(tx).LaneLastBatch(ctx, lane.ID)
		return err
	})
	return packed, err
}

func (l *Ledger) withLane(ctx context.Context, lane Lane, fn func(tx pgx.Tx, watermark int64) error) error {
	return pgx.BeginFunc(ctx, l.db, func(tx pgx.Tx) error {
		watermark, err := store.New(tx).LaneLock(ctx, store.LaneLockParams{
			ID: lane.ID, Shard: lane.Shard, Epoch: lane.Epoch, Now: l.now(),
		})
		if err != nil {
			return err
		}
		return fn(tx, watermark)
	})
}

// Progress is how far the ledger knows one shard of Redis to have come.
type Progress struct {
	Epoch int64
	// Watermarks holds the last applied batch of the epoch's latest lanes, by id.
	Watermarks map[int64]int64
}

// LaneMemory is how long before a shard's latest flush a lane must have been
// applied for Progress to leave it out. Redis must remember lanes for longer.
const LaneMemory = 12 * time.Hour

// Progress returns the progress of each shard. A Redis that lost any applied
// batch has lost all later ones too, so the latest lanes are enough to tell.
func (l *Ledger) Progress(ctx context.Context, shards int) ([]Progress, error) {
	lanes, err := store.New(l.db).LaneListNewest(ctx, int32(shards))
	if err != nil {
		return nil, err
	}
	progress := make([]Progress, shards)
	var latest time.Time
	for _, lane := range lanes {
		p := &progress[lane.Shard]
		if p.Epoch == 0 {
			p.Epoch, p.Watermarks, latest = lane.Epoch, map[int64]int64{}, lane.AppliedAt
		}
		if latest.Sub(lane.AppliedAt) < LaneMemory {
			p.Watermarks[lane.ID] = lane.Watermark
		}
	}
	return progress, nil
}
