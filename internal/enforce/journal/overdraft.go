package journal

import (
	"context"
	"errors"
	"slices"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/usage"
)

// apply posts deliveries. If they seem to overdraw an allowance, it posts them
// together with every journal in Redis, where a refund may have made the room.
func (j *Journal) apply(ctx context.Context, deliveries ...usage.Delivery) error {
	deliveries = slices.Clone(deliveries)
	for i := range deliveries {
		d := &deliveries[i]
		d.Outlived = d.Lane.Epoch != 0 && d.Lane.Epoch < j.shards[d.Lane.Shard].Epoch()
	}
	if err := j.ledger.Apply(ctx, deliveries...); !errors.Is(err, usage.ErrOverdrawn) {
		return err
	}
	for _, shard := range j.shards {
		journals, err := j.fetchAll(ctx, shard)
		// Usage must land without Redis too, and is then classed by what the ledger has.
		if err != nil && !shard.Down() {
			return err
		}
		deliveries = append(deliveries, journals...)
	}
	// Other nodes' calls may have been decided by newer policy than this node has.
	if err := j.policy.Sync(ctx); err != nil {
		return err
	}
	return j.ledger.ApplyOverdrawn(ctx, deliveries...)
}

func (j *Journal) fetchAll(ctx context.Context, shard *counters.Shard) (journals []usage.Delivery, err error) {
	report, err := j.report(ctx, shard, usage.Progress{})
	for _, backlog := range report.Backlogs {
		err = errors.Join(err, j.eachPart(ctx, backlog, func(part usage.Delivery) error {
			journals = append(journals, part)
			return nil
		}))
	}
	return journals, err
}

// allowancesOf implements usage.Terms. A counter's total says nothing of a call
// once the size has changed, by an edit of the plan or a change to another.
func (j *Journal) allowancesOf(entry *usage.Entry, at int64) []usage.Allowance {
	account, ok := j.policy.Account(entry.Account)
	if !ok {
		return nil
	}
	terms := account.Terms(at, entry.Key)
	if at <= terms.Plan.EditSeenAt || terms.Period != entry.Period || terms.Tariff != entry.Tariff || account.LeftPlan(terms) {
		return nil
	}
	return terms.Allowances
}
