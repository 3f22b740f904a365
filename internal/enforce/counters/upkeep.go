package counters

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/headroom/headroom/internal/usage"
)

// Backlog is the part of a lane's journal that Redis still holds.
type Backlog struct {
	Lane        usage.Lane
	First, Last int64
	// Age is how long the lane's node has left it untrimmed.
	Age time.Duration
}

// Report is what a shard holds for the ledger.
type Report struct {
	// Trimmed is the last batch that was dropped because the ledger had it.
	Trimmed usage.Receipt
	// Backlogs is the journals that hold something.
	Backlogs []Backlog
}

// Verify raises the epoch if Redis is short of the given progress, which must
// have been read before the call. That makes every ledger counter load again.
func (s *Shard) Verify(ctx context.Context, progress usage.Progress) (Report, error) {
	if seen := s.epoch.Load(); seen > progress.Epoch {
		progress = usage.Progress{Epoch: seen}
	}
	packed := appendNumbers(nil, s.Clock.forScript(), progress.Epoch)
	var lanes []byte
	for id, watermark := range progress.Watermarks {
		packed, lanes = appendNumbers(packed, watermark), laneName(id).appendTo(lanes)
	}
	sent := time.Now()
	reply, err := verifyScript.Run(ctx, s.Client, []string{s.hash}, packed, lanes).Text()
	if err != nil {
		return Report{}, err
	}
	epoch := numbers(reply).at(0)
	s.Clock.observe(numbers(reply).at(1), sent)
	for seen := s.epoch.Load(); seen < epoch; seen = s.epoch.Load() {
		if s.epoch.CompareAndSwap(seen, epoch) && seen != 0 {
			s.Log.Warn("Redis or Postgres has lost data; quotas, caps and grants load again from the ledger", "shard", s.number)
		}
	}

	rest := reply[2*numberSize:]
	report := Report{Trimmed: usage.Receipt{Lane: laneID(rest), Seq: numbers(rest[nameSize:]).at(0)}}
	for rest = rest[nameSize+numberSize:]; rest != ""; rest = rest[nameSize+4*numberSize:] {
		record := numbers(rest[nameSize:])
		report.Backlogs = append(report.Backlogs, Backlog{
			Lane:  usage.Lane{ID: laneID(rest), Shard: s.number, Epoch: record.at(0)},
			First: record.at(1), Last: record.at(2), Age: time.Duration(record.at(3)) * time.Millisecond,
		})
	}
	return report, nil
}

func laneID(named string) int64 { return int64(binary.LittleEndian.Uint64([]byte(named[1:nameSize]))) }

// Distrust raises the epoch past any that this node has seen, so that every ledger counter loads again.
func (s *Shard) Distrust(ctx context.Context) error {
	_, err := s.Verify(ctx, usage.Progress{Epoch: s.epoch.Load() + 1})
	return err
}

// Read returns a lane's journalled batches from first to last.
func (s *Shard) Read(ctx context.Context, lane, first, last int64) ([]usage.Batch, error) {
	var fields []string
	for seq := first; seq <= last; seq++ {
		fields = append(fields, string(appendNumbers(name{'j', lane}.appendTo(nil), seq)))
	}
	values, err := s.Client.HMGet(ctx, s.hash, fields...).Result()
	var batches []usage.Batch
	for i, value := range values {
		if packed, ok := value.(string); ok {
			batches = append(batches, Batch(packed).Numbered(first+int64(i)))
		}
	}
	return batches, err
}

// Numbered returns the batch as the ledger takes it.
func (b Batch) Numbered(seq int64) usage.Batch {
	at, _, _, _ := b.split()
	return usage.Batch{Seq: seq, At: at, Packed: string(b), Entries: b.Entries}
}

// Trim drops a lane's journal up to a batch that is in the ledger.
func (s *Shard) Trim(ctx context.Context, lane, through int64) error {
	for {
		more, err := trimScript.Run(ctx, s.Client, []string{s.hash}, appendNumbers(nil, 0, through), laneName(lane).appendTo(nil)).Bool()
		if !more {
			return err
		}
	}
}

// Sweep drops what has expired from the next part of the shard. It must not run twice at once.
func (s *Shard) Sweep(ctx context.Context) error {
	cursor, err := sweepScript.Run(ctx, s.Client, []string{s.hash}, appendNumbers(nil, s.Clock.forScript()), s.cursor).Text()
	if err == nil {
		s.cursor = cursor
	}
	return err
}

// MostLoaded is the most rows for one Load.
const MostLoaded = 500

// Load gives counters their base. With create, those that are not in Redis are
// made. It returns an empty draw for each generation that began, which the
// ledger must hear of to tell when that counter's base is out of date.
func (s *Shard) Load(ctx context.Context, rows []usage.Row, create bool) ([]usage.Draw, error) {
	var names nameList
	packed := appendNumbers(nil, s.Clock.forScript(), flag(create))
	for _, row := range rows {
		packed = appendNumbers(packed, int64(names.place(counterState(row.Counter))), counterSlot(row.Counter),
			row.Total, row.Gen, row.GenUnits, row.Version)
	}
	reply, err := loadScript.Run(ctx, s.Client, []string{s.hash}, packed, names.packed).Text()
	var born []usage.Draw
	for i := range numbers(reply).len() {
		if gen := numbers(reply).at(i); gen != 0 {
			born = append(born, usage.Draw{Counter: rows[i].Counter, Gen: gen})
		}
	}
	return born, err
}
