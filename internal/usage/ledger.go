package usage

import (
	"cmp"
	"context"
	"slices"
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
	Packed string
	// Entries calls each for every entry, which it may reuse.
	Entries func(each func(*Entry)) error
}

// Delivery is batches of one lane, in order. It must leave out no earlier batch
// that is not in the ledger.
type Delivery struct {
	Lane    Lane
	Batches []Batch
}

// Apply posts, in one transaction, the batches that are not in the ledger yet.
func (l *Ledger) Apply(ctx context.Context, deliveries ...Delivery) error {
	deliveries = slices.SortedFunc(slices.Values(deliveries), func(a, b Delivery) int { return cmp.Compare(a.Lane.ID, b.Lane.ID) })
	return change.Transact(ctx, l.db, func(tx pgx.Tx) error {
		var fresh []Batch
		for _, delivery := range deliveries {
			watermark, err := l.lock(ctx, tx, delivery.Lane)
			if err != nil {
				return err
			}
			first := slices.IndexFunc(delivery.Batches, func(b Batch) bool { return b.Seq > watermark })
			if first < 0 {
				continue
			}
			fresh = append(fresh, delivery.Batches[first:]...)
			last := fresh[len(fresh)-1]
			advance := store.LaneAdvanceParams{ID: delivery.Lane.ID, Watermark: last.Seq, LastBatch: []byte(last.Packed)}
			if err := store.New(tx).LaneAdvance(ctx, advance); err != nil {
				return err
			}
		}
		return Post(ctx, tx, l.now(), func(each func(*Entry)) error {
			for _, batch := range fresh {
				if err := batch.Entries(each); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// Seal ends a lane whose last batch, seq, may or may not have run. If that batch
// was applied from the journal, Seal returns it packed; if not, it never will be.
// All earlier batches must be in the ledger. The watermark goes past anything
// that Redis has, so a Redis that did count the batch loads its counters again.
func (l *Ledger) Seal(ctx context.Context, lane Lane, seq int64) (string, error) {
	var packed []byte
	err := change.Transact(ctx, l.db, func(tx pgx.Tx) error {
		watermark, err := l.lock(ctx, tx, lane)
		if err != nil {
			return err
		}
		if watermark >= seq {
			if packed, err = store.New(tx).LaneLastBatch(ctx, lane.ID); err != nil {
				return err
			}
		}
		return store.New(tx).LaneAdvance(ctx, store.LaneAdvanceParams{ID: lane.ID, Watermark: seq + 1, LastBatch: packed})
	})
	return string(packed), err
}

func (l *Ledger) lock(ctx context.Context, tx pgx.Tx, lane Lane) (watermark int64, err error) {
	return store.New(tx).LaneLock(ctx, store.LaneLockParams{ID: lane.ID, Shard: lane.Shard, Epoch: lane.Epoch, Now: l.now()})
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
