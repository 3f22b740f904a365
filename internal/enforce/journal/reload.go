package journal

import (
	"context"
	"errors"
	"slices"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

// Reload gives Redis the new base of every counter whose ledger row has changed
// in a way that Redis did not count.
func (j *Journal) Reload(ctx context.Context) error {
	if j.reading.Down() || !slices.ContainsFunc(j.shards, func(s *counters.Shard) bool { return !s.Down() }) {
		return nil
	}
	var failed error
	for from := int64(0); ; {
		rows, err := j.ledger.Dirty(ctx, from, counters.MostLoaded)
		if err != nil {
			return err
		}
		for shard, part := range j.byShard(rows) {
			failed = errors.Join(failed, j.reload(ctx, shard, part))
		}
		if len(rows) < counters.MostLoaded {
			return failed
		}
		from = max(from+1, rows[len(rows)-1].Account)
	}
}

func (j *Journal) reload(ctx context.Context, shard *counters.Shard, rows []usage.Row) error {
	if err := j.loadRows(ctx, shard, rows, false); err != nil {
		return err
	}
	// A Redis that loses the load now also loses a later batch, which its lane will notice.
	later := counters.Call{Op: counters.Peek, Until: policy.Never}
	if shard.Do(&later); later.Status != counters.Untouched {
		return nil
	}
	return j.ledger.Clean(ctx, rows)
}

func (j *Journal) loadRows(ctx context.Context, shard *counters.Shard, rows []usage.Row, create bool) error {
	return j.inRedis(ctx, shard, func(ctx context.Context, shard *counters.Shard) error {
		born, err := shard.Load(ctx, rows, create)
		for _, draw := range born {
			j.Add(&usage.Entry{Origin: usage.Origin{Account: draw.Account}, Draws: []usage.Draw{draw}})
		}
		return err
	})
}

func (j *Journal) byShard(rows []usage.Row) map[*counters.Shard][]usage.Row {
	parts := map[*counters.Shard][]usage.Row{}
	for _, row := range rows {
		shard := j.shards.For(row.Account)
		parts[shard] = append(parts[shard], row)
	}
	return parts
}
