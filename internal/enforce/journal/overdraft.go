package journal

import (
	"context"
	"errors"
	"slices"

	"github.com/headroom/headroom/internal/usage"
)

// apply posts deliveries. If they seem to overdraw an allowance, it posts them
// together with every journal in Redis, where a refund may have made the room.
func (j *Journal) apply(ctx context.Context, deliveries ...usage.Delivery) error {
	if err := j.ledger.Apply(ctx, deliveries...); !errors.Is(err, usage.ErrOverdrawn) {
		return err
	}
	deliveries = slices.Clone(deliveries)
	for _, shard := range j.shards {
		// Usage must land without Redis too, so what cannot be read is left out.
		report, _ := j.report(ctx, shard, usage.Progress{})
		for _, backlog := range report.Backlogs {
			if more, err := j.fetch(ctx, shard, backlog.Lane, backlog.First, min(backlog.Last, backlog.First+adoptBatches)); err == nil {
				deliveries = append(deliveries, more)
			}
		}
	}
	// Another node may have decided by a larger quota than this one knows.
	if err := j.policy.Sync(ctx); err != nil {
		return err
	}
	return j.ledger.ApplyOverdrawn(ctx, deliveries...)
}

// allowancesOf implements usage.Terms. An edit of a plan applies at once, so the
// sizes before it are not known. Every other change of size is dated.
func (j *Journal) allowancesOf(entry *usage.Entry, at int64) []usage.Allowance {
	account, ok := j.policy.Account(entry.Account)
	if !ok {
		return nil
	}
	terms := account.Terms(at, entry.Key)
	if at <= terms.Plan.CachedAt || terms.Period != entry.Period || terms.Tariff != entry.Tariff {
		return nil
	}
	return terms.Allowances
}
