//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/headroom/headroom/bench/load"
	"github.com/headroom/headroom/bench/peers"
)

// serveCommand, as the first argument, makes the benchmark one of its own servers.
const serveCommand = "serve-peer"

// peerServer is a server of package peers.
type peerServer string

const (
	onEcho     peerServer = "echo"
	onFasthttp peerServer = "fasthttp"
	plainAPI   peerServer = "api"
	plainProxy peerServer = "proxy"
)

// servePeer serves until the process is ended. Behind is a Redis or an upstream.
func servePeer(kind peerServer, address, behind string, setting peers.Setting) (err error) {
	var limiter peers.Limiter
	if kind == onEcho || kind == onFasthttp {
		if limiter, err = peers.Open(setting, behind); err != nil {
			return err
		}
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return err
	}
	var handler http.Handler
	switch kind {
	case onFasthttp:
		return peers.ServeFast(listener, peers.Fast(limiter))
	case plainAPI:
		return peers.ServeFast(listener, peers.API)
	case onEcho:
		handler = peers.Echo(limiter)
	case plainProxy:
		handler = peers.Proxy(behind)
	}
	return http.Serve(listener, handler) //nolint:gosec // Timeouts would slow a peer, and only the benchmark calls it.
}

func (t *turn) launchPeer(ctx context.Context, kind peerServer, behind netip.AddrPort, as part) (netip.AddrPort, error) {
	self, selfErr := os.Executable()
	address, err := freeAddress(ctx)
	if err = errors.Join(selfErr, err); err != nil {
		return address, err
	}
	pid, err := t.launch(ctx, server{address: address, argv: []string{self, serveCommand, string(kind), address.String(), behind.String(), t.setting}})
	t.owners[pid] = as
	return address, err
}

// counting is how a peer leaves its counts in Redis.
type counting struct {
	// command is what it runs once for each limit of each call.
	command string
	// quotas matches its quota counters, if those are plain numbers of calls.
	quotas string
}

var (
	handWrittenCounts = counting{"incrby", "monthly:*"}
	envoyCounts       = counting{"incrby", "api_monthly_*"}
	redisRateCounts   = counting{command: "set"}
)

// watchRedis has the turn checked against Redis's own statistics and the peer's counters.
func (t *turn) watchRedis(ctx context.Context, peer counting) error {
	t.whenDown = func(ctx context.Context, made load.Counts) error {
		stats, err := t.redis.InfoMap(ctx, "commandstats").Result()
		if err != nil {
			return err
		}
		var writes int64
		if _, err := fmt.Sscanf(stats["Commandstats"]["cmdstat_"+peer.command], "calls=%d", &writes); err != nil || writes != made.Calls()*int64(len(peers.Limits)) {
			return fmt.Errorf("the peer ran %s %d times for %d calls", peer.command, writes, made.Calls())
		}
		if peer.quotas == "" {
			return nil
		}
		const sum = `local sum = 0 for _, name in ipairs(redis.call('KEYS', ARGV[1])) do sum = sum + redis.call('GET', name) end return sum`
		counted, err := t.redis.Eval(ctx, sum, nil, peer.quotas).Int64()
		if err == nil && counted != made.Calls() {
			return fmt.Errorf("the peer's quotas hold %d of %d calls", counted, made.Calls())
		}
		return err
	}
	return errors.Join(t.redis.FlushDB(ctx).Err(), t.redis.ConfigResetStat(ctx).Err())
}

func startPeerServer(kind peerServer, peer counting) starter {
	return func(ctx context.Context, t *turn) error {
		address, err := t.launchPeer(ctx, kind, t.redisAddress, nodePart)
		if err != nil {
			return err
		}
		t.driveHTTP(address, forwardAuth)
		return t.watchRedis(ctx, peer)
	}
}

func startHandWritten(ctx context.Context, t *turn) error {
	limiter, err := peers.Open(peers.Setting(t.setting), t.redisAddress.String())
	if err != nil {
		return err
	}
	t.onStop(func() error {
		limiter.Close()
		return nil
	})
	t.driveInProcess(func(ctx context.Context, call load.Call) (bool, error) {
		verdict, err := limiter.Allow(ctx, call.Key)
		return verdict.Allowed, err
	})
	return t.watchRedis(ctx, handWrittenCounts)
}

// The settings of Envoy's service that are tried, as the variables that make them.
var envoySettings = []string{"REDIS_POOL_SIZE=10", "REDIS_POOL_SIZE=1", "REDIS_PIPELINE_WINDOW=150us"}

func startEnvoyService(ctx context.Context, t *turn) error {
	binary, err := t.build(ctx, ".", "github.com/envoyproxy/ratelimit/src/service_cmd")
	if err != nil {
		return err
	}
	// It has no window of ten seconds, and no limit past 32 bits.
	config := []byte("domain: api\ndescriptors:\n")
	for i, unit := range [...]string{"minute", "hour", "month"} {
		config = fmt.Appendf(config, "  - {key: %s, rate_limit: {unit: %s, requests_per_unit: %d}}\n",
			peers.Limits[i].Name, unit, min(peers.Limits[i].Units, math.MaxInt32))
	}
	folder := filepath.Join(t.dir, "envoy", "config")
	address, err := freeAddress(ctx)
	if err = errors.Join(err, os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "api.yaml"), config, 0o600)); err != nil {
		return err
	}
	pid, err := t.launch(ctx, server{address: address, argv: []string{binary}, env: []string{
		t.setting, "USE_STATSD=false", "DISABLE_STATS=true", "GOGC=400",
		"HOST=127.0.0.1", "PORT=" + port(address), "GRPC_HOST=127.0.0.1", "GRPC_PORT=0", "DEBUG_HOST=127.0.0.1", "DEBUG_PORT=0",
		"REDIS_SOCKET_TYPE=tcp", "REDIS_URL=" + t.redisAddress.String(),
		"RUNTIME_ROOT=" + t.dir, "RUNTIME_SUBDIRECTORY=envoy", "RUNTIME_WATCH_ROOT=false",
	}})
	if err != nil {
		return err
	}
	t.owners[pid] = nodePart
	t.driveHTTP(address, envoyDescriptors)
	return t.watchRedis(ctx, envoyCounts)
}
