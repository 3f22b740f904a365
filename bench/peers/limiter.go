//go:build linux

// Package peers holds what Headroom is measured against: two limiters, the
// servers in front of them, and the plain programs that show what a gateway
// costs without any limiter.
package peers

import (
	"context"
	"fmt"
	"time"
)

// Limit is a number of calls in a window.
type Limit struct {
	Name   string
	Units  int64
	Window time.Duration
}

// Limits is the standard plan, which no run comes near. The first is the
// tightest, and the last is the quota.
var Limits = [3]Limit{
	{"burst", 50_000_000, 10 * time.Second},
	{"hourly", 10_000_000_000, time.Hour},
	{"monthly", 1_000_000_000_000, 30 * 24 * time.Hour},
}

// Verdict is a decision, with the tightest limit.
type Verdict struct {
	Allowed                        bool
	Limit, Remaining, ResetSeconds int64
}

// tighten makes v the verdict of a limit if that has less left.
func (v *Verdict) tighten(limit, remaining, resetSeconds int64) {
	if remaining = max(0, remaining); v.Limit == 0 || remaining < v.Remaining {
		v.Limit, v.Remaining, v.ResetSeconds = limit, remaining, resetSeconds
	}
}

// Limiter counts a call against Limits. It takes any key, and keeps none.
type Limiter interface {
	Allow(ctx context.Context, key string) (Verdict, error)
	Close()
}

// Setting names a limiter with one way to configure its Redis client.
type Setting string

// The settings that the benchmark tries.
const (
	RueidisDefault   Setting = "rueidis's defaults"
	RueidisSingle    Setting = "one connection"
	RueidisDelayed   Setting = "one connection, 20 µs flush delay"
	GoRedisPooled    Setting = "a connection for each caller"
	GoRedisPipelined Setting = "automatic pipelining"
)

// Open connects a limiter to the Redis at HOST:PORT.
func Open(setting Setting, address string) (Limiter, error) {
	switch setting {
	case RueidisDefault, RueidisSingle, RueidisDelayed:
		return openHandWritten(setting, address)
	case GoRedisPooled, GoRedisPipelined:
		return openRedisRate(setting, address)
	default:
		return nil, fmt.Errorf("there is no setting %q", setting)
	}
}
