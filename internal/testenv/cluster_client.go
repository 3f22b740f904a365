package testenv

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// clusterClient sends to every master the commands that go-redis sends to one,
// so that a test means the same on each topology.
type clusterClient struct{ *redis.ClusterClient }

func (c clusterClient) FlushAll(ctx context.Context) *redis.StatusCmd {
	return redis.NewStatusResult("OK", c.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		return master.FlushAll(ctx).Err()
	}))
}

func (c clusterClient) ConfigSet(ctx context.Context, name, value string) *redis.StatusCmd {
	return redis.NewStatusResult("OK", c.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		return master.ConfigSet(ctx, name, value).Err()
	}))
}

func (c clusterClient) Keys(ctx context.Context, pattern string) *redis.StringSliceCmd {
	var mu sync.Mutex
	var all []string
	err := c.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		keys, err := master.Keys(ctx, pattern).Result()
		mu.Lock()
		defer mu.Unlock()
		all = append(all, keys...)
		return err
	})
	return redis.NewStringSliceResult(all, err)
}
