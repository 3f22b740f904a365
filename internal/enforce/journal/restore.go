package journal

import (
	"context"
	"errors"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/usage"
)

// checkReceipts finds out if Postgres has gone back. The counters in Redis then
// hold usage, versions and ids that the ledger no longer has, so none is trusted.
func (j *Journal) checkReceipts(ctx context.Context, receipts ...usage.Receipt) error {
	honoured, err := j.ledger.Honours(ctx, receipts...)
	if honoured || err != nil {
		return err
	}
	for i := range j.distrusted {
		if !j.distrusted[i].Swap(true) && i == 0 {
			j.log.Error("Postgres lacks usage that it had committed, as after a restore; Redis is set back to what Postgres has now")
		}
	}
	return nil
}

// dropDistrusted makes each distrusted shard load its counters again.
func (j *Journal) dropDistrusted(ctx context.Context) (failed error) {
	for i, shard := range j.shards {
		if !j.distrusted[i].Swap(false) {
			continue
		}
		err := j.inRedis(ctx, shard, func(ctx context.Context, shard *counters.Shard) error { return shard.Distrust(ctx) })
		if err != nil {
			j.distrusted[i].Store(true)
			failed = errors.Join(failed, err)
		}
	}
	return failed
}
