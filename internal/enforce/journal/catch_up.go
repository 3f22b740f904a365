package journal

import (
	"context"
	"fmt"
)

// CatchUp brings the ledger up to date with all that any node, running or not,
// has charged in Redis. Unlike Drain, it fails if a shard is down.
func (j *Journal) CatchUp(ctx context.Context) error {
	if err := j.Flush(ctx); err != nil {
		return err
	}
	for _, shard := range j.shards {
		if err := j.adoptAll(ctx, shard); err != nil {
			return fmt.Errorf("apply the journals in Redis: %w", err)
		}
	}
	return nil
}
