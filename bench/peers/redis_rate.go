//go:build linux

package peers

import (
	"context"
	"math"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
)

// redisRate asks redis_rate once for each limit, which is the only way it offers.
type redisRate struct {
	client  *redis.Client
	limiter *redis_rate.Limiter
}

func openRedisRate(setting Setting, address string) (Limiter, error) {
	client := redis.NewClient(&redis.Options{Addr: address, PoolSize: 256})
	if setting == GoRedisPooled {
		return redisRate{client, redis_rate.NewLimiter(client)}, nil
	}
	pipeliner, err := client.AutoPipeline()
	return redisRate{client, redis_rate.NewLimiter(pipeliner)}, err
}

func (r redisRate) Allow(ctx context.Context, key string) (Verdict, error) {
	verdict := Verdict{Allowed: true}
	for _, limit := range Limits {
		result, err := r.limiter.Allow(ctx, limit.Name+":"+key,
			redis_rate.Limit{Rate: int(limit.Units), Burst: int(limit.Units), Period: limit.Window})
		if err != nil {
			return Verdict{}, err
		}
		verdict.Allowed = verdict.Allowed && result.Allowed > 0
		verdict.tighten(limit.Units, int64(result.Remaining), int64(math.Ceil(result.ResetAfter.Seconds())))
	}
	return verdict, nil
}

func (r redisRate) Close() { _ = r.client.Close() }
