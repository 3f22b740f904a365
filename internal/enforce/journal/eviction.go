package journal

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

const evictionEvery = 5 * time.Second

// watchEviction reports a Redis that may evict, from the start and whenever its
// settings change. The ledger stays exact on one, but rate limits do not.
func (j *Journal) watchEviction(ctx context.Context) {
	for ctx.Err() == nil {
		askCtx, cancel := context.WithTimeout(ctx, storeTimeout)
		policy, err := j.shards.EvictionPolicy(askCtx)
		cancel()
		switch {
		case policy != "":
			j.keeping.Report(fmt.Errorf("maxmemory-policy is %s, so when memory is full Redis forgets rate limits and idempotency keys: set it to noeviction", policy))
		case err == nil:
			j.keeping.Report(nil)
		case redis.IsPermissionError(err):
			j.keeping.Report(fmt.Errorf("allow Headroom's user +info: %w", err))
		}
		select {
		case <-ctx.Done():
		case <-time.After(evictionEvery):
		}
	}
}

// MayEvict is 1 while Redis may evict keys, or will not tell, and else 0.
func (j *Journal) MayEvict() int64 {
	if j.keeping.Down() {
		return 1
	}
	return 0
}
