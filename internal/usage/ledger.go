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
	db    change.DB
	now   func() time.Time
	terms Terms
}

// NewLedger returns the ledger in db.
func NewLedger(db change.DB, now func() time.Time) *Ledger { return &Ledger{db: db, now: now} }

// Knowing returns the same ledger, able to tell by terms what overdrew an allowance.
func (l *Ledger) Knowing(terms Terms) *Ledger { return &Ledger{db: l.db, now: l.now, terms: terms} }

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
	// At is when Redis decided it, in Unix milliseconds, or 0.
	At int64
	// Packed is the batch as Redis holds it, if it does.
	Packed string
	// Entries calls each for every entry, which it may reuse.
	Entries func(each func(*Entry)) error
}

// only returns the batch's entries that have a mark, or those that have none.
func (b Batch) only(marked bool) func(each func(*Entry)) error {
	return func(each func(*Entry)) error {
		return b.Entries(func(e *Entry) {
			if (e.Mark != Mark{}) == marked {
				each(e)
			}
		})
	}
}

// Negations calls each for the entries that cancel the batch. A marked entry
// stands, since its mark keeps out whatever took its place.
func (b Batch) Negations(each func(*Entry)) error {
	return b.only(false)(func(e *Entry) {
		negation := e.Clone()
		negation.Negate()
		each(negation)
	})
}

// Delivery is batches of one lane, in order. It must leave out no earlier batch
// that is not in the ledger.
type Delivery struct {
	Lane    Lane
	Batches []Batch
	// Disowned is the rising numbers of the batches whose callers were answered
	// without them. Whoever delivers one, before or later, it is cancelled. Only
	// the lane's own node sets this, and all but the last of them that charged
	// anything must be in Batches or have been delivered by it.
	Disowned []int64
	// Outlived says that Redis went back in the lane's epoch. Until that was found
	// out, its counters may have admitted the same units twice.
	Outlived bool
	// Unpack reads a disowned batch that only another node has seen.
	Unpack func(packed string) Batch
}

// Apply posts, in one transaction, the batches that are not in the ledger yet.
// It returns ErrOverdrawn instead if they take a counter past its allowance.
func (l *Ledger) Apply(ctx context.Context, deliveries ...Delivery) error {
	return l.apply(ctx, false, deliveries)
}

// ApplyOverdrawn is Apply for deliveries that leave out no earlier refund of any
// lane. What takes a counter past its allowance is classed again.
func (l *Ledger) ApplyOverdrawn(ctx context.Context, deliveries ...Delivery) error {
	return l.apply(ctx, true, deliveries)
}

func (l *Ledger) apply(ctx context.Context, whole bool, deliveries []Delivery) error {
	deliveries = slices.SortedStableFunc(slices.Values(deliveries), func(a, b Delivery) int { return cmp.Compare(a.Lane.ID, b.Lane.ID) })
	return change.Transact(ctx, l.db, func(tx pgx.Tx) error {
		p := newPosting(tx, l.now())
		p.terms, p.whole = l.terms, whole
		var batches []Batch
		for _, delivery := range deliveries {
			fresh, err := l.accept(ctx, p.queries, delivery)
			if err != nil {
				return err
			}
			batches, p.outlived = append(batches, fresh...), p.outlived || (delivery.Outlived && len(fresh) > 0)
		}
		return p.post(ctx, batches)
	})
}

// accept locks a delivery's lane, moves it on, and returns what is to be posted for that.
func (l *Ledger) accept(ctx context.Context, queries *store.Queries, d Delivery) ([]Batch, error) {
	lane, err := queries.LaneLock(ctx, store.LaneLockParams{ID: d.Lane.ID, Shard: d.Lane.Shard, Epoch: d.Lane.Epoch, Now: l.now()})
	if err != nil {
		return nil, err
	}
	disowned := slices.DeleteFunc(slices.Clone(d.Disowned), func(seq int64) bool { return seq <= lane.Disowned })
	var posted []Batch
	var last Batch
	for _, batch := range d.Batches {
		fresh := batch.Seq > lane.Watermark
		cancelled := slices.Contains(disowned, batch.Seq) || (fresh && batch.Seq == lane.Disowned)
		switch {
		case fresh && cancelled:
			// What is negated overdraws nothing, so it has no time. What stands may.
			posted, last = append(posted, Batch{Entries: batch.only(false)}, Batch{At: batch.At, Entries: batch.only(true)}), batch
		case fresh:
			posted, last = append(posted, batch), batch
		}
		if cancelled {
			posted = append(posted, Batch{Entries: batch.Negations})
		}
	}
	// A lane waits at a batch that it has no reply to, so if that was adopted it is the last.
	if slices.Contains(disowned, lane.Watermark) && !slices.ContainsFunc(d.Batches, func(b Batch) bool { return b.Seq == lane.Watermark }) {
		packed, err := queries.LaneLastBatch(ctx, d.Lane.ID)
		if err != nil {
			return nil, err
		}
		posted = append(posted, Batch{Entries: d.Unpack(string(packed)).Negations})
	}
	if len(disowned) > 0 {
		if err := queries.LaneDisown(ctx, store.LaneDisownParams{ID: d.Lane.ID, Disowned: slices.Max(disowned)}); err != nil {
			return nil, err
		}
	}
	if last.Seq == 0 {
		return posted, nil
	}
	return posted, queries.LaneAdvance(ctx, store.LaneAdvanceParams{ID: d.Lane.ID, Watermark: last.Seq, LastBatch: []byte(last.Packed)})
}

// Receipt names a batch that the ledger has committed.
type Receipt struct{ Lane, Seq int64 }

// Honours reports whether the ledger still has the batches of all the receipts.
// If not, Postgres has gone back: to a backup, or to a replica that lagged.
func (l *Ledger) Honours(ctx context.Context, receipts ...Receipt) (bool, error) {
	var wanted store.LaneCountReachedParams
	for _, receipt := range receipts {
		if receipt.Seq > 0 {
			wanted.Ids, wanted.Seqs = append(wanted.Ids, receipt.Lane), append(wanted.Seqs, receipt.Seq)
		}
	}
	if len(wanted.Ids) == 0 {
		return true, nil
	}
	reached, err := store.New(l.db).LaneCountReached(ctx, wanted)
	return reached == int64(len(wanted.Ids)), err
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
