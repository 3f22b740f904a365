package usage

import (
	"context"
	"time"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage/store"
)

// Recording is usage that happened outside Headroom.
type Recording struct {
	// ID is the caller's name for it. Within an account, it counts once.
	ID     string `json:"id"`
	Units  int64  `json:"units"`
	Reason string `json:"reason"`
}

// Recorded is a Recording that is in the ledger.
type Recorded struct {
	Recording
	RecordedAt time.Time `json:"recorded_at"`
	// Repeated is set when an earlier request had recorded it.
	Repeated bool `json:"repeated"`
}

// Record posts a recording as the unclassed units of entry, which says whose
// they are and what they may draw on.
func Record(ctx context.Context, tx *change.Tx, recording Recording, entry Entry) (Recorded, error) {
	var fields fault.Fields
	fields.Text("id", recording.ID, 200)
	fields.Units("units", recording.Units)
	fields.Text("reason", recording.Reason, 500)
	if err := fields.Err(); err != nil {
		return Recorded{}, err
	}

	inserted, err := store.New(tx).RecordingInsert(ctx, store.RecordingInsertParams{
		AccountID: entry.Account, ID: recording.ID, Units: recording.Units, Reason: recording.Reason, Now: tx.Now,
	})
	if err != nil {
		return Recorded{}, err
	}
	if inserted == 0 {
		return recordedBefore(ctx, tx, entry.Account, recording)
	}
	entry.Unclassed = recording.Units
	err = Post(ctx, tx, tx.Now, func(each func(*Entry)) error {
		each(&entry)
		return nil
	})
	if err != nil {
		return Recorded{}, err
	}
	return Recorded{Recording: recording, RecordedAt: tx.Now}, change.Audit(ctx, tx, change.Entry[Recording]{
		Action: "usage.record", Subject: recording.ID, AccountID: entry.Account, After: &recording,
	})
}

func recordedBefore(ctx context.Context, tx *change.Tx, account int64, recording Recording) (Recorded, error) {
	first, err := store.New(tx).RecordingGet(ctx, store.RecordingGetParams{AccountID: account, ID: recording.ID})
	if err != nil {
		return Recorded{}, err
	}
	if first.Units != recording.Units {
		return Recorded{}, fault.On(fault.Conflict, "id", "was already recorded with %d units", first.Units)
	}
	recording.Reason = first.Reason
	return Recorded{Recording: recording, RecordedAt: first.RecordedAt.UTC(), Repeated: true}, nil
}
