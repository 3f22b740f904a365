package counters

import (
	"context"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// EvictionPolicy returns the maxmemory-policy of a master that may evict keys,
// or "" if none may. It asks INFO, which managed services allow unlike CONFIG.
func (s Shards) EvictionPolicy(ctx context.Context) (string, error) {
	var found atomic.Value
	look := func(ctx context.Context, master *redis.Client) error {
		info := master.InfoMap(ctx, "memory")
		if policy := info.Item("Memory", "maxmemory_policy"); policy != "" && policy != "noeviction" && info.Item("Memory", "maxmemory") != "0" {
			found.Store(policy)
		}
		return info.Err()
	}
	var err error
	switch client := s[0].Client.(type) {
	case *redis.ClusterClient:
		err = client.ForEachMaster(ctx, look)
	case *redis.Client:
		err = look(ctx, client)
	}
	policy, _ := found.Load().(string)
	return policy, err
}
