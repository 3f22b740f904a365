package counters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Mode is how Redis is deployed.
type Mode string

// The modes. The zero Mode is Single.
const (
	Single   Mode = "single"
	Sentinel Mode = "sentinel"
	Cluster  Mode = "cluster"
)

// Shards returns the number of shards for a new installation. Batches are
// largest with one; a cluster needs enough to spread over its masters.
func (m Mode) Shards() int {
	if m == Cluster {
		return 32
	}
	return 1
}

const (
	connectTimeout = 5 * time.Second
	// A master that hangs sends no redirect, so only this finds its successor.
	clusterReloadEvery = 2 * time.Second
)

// Dialer opens a connection to one of the servers.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// Connect returns a client once Redis has answered. Its errors never hold the URL's password.
func Connect(ctx context.Context, address string, mode Mode) (redis.UniversalClient, error) {
	return ConnectThrough(ctx, address, mode, nil)
}

// ConnectThrough is Connect with a dialer in place of the network, unless that is nil.
func ConnectThrough(ctx context.Context, address string, mode Mode, dialer Dialer) (redis.UniversalClient, error) {
	client, err := newClient(address, mode, dialer)
	if err != nil {
		if malformed, ok := errors.AsType[*url.Error](err); ok {
			return nil, fmt.Errorf("the Redis URL cannot be read (%s failed): write it as redis://[user:password@]host:port, with special characters percent-encoded", malformed.Op)
		}
		return nil, fmt.Errorf("the Redis URL is wrong: %w; write it as redis://[user:password@]host:port", err)
	}
	useQuickSockets(client)
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := client.Ping(ctx).Err(); err != nil {
		_ = client.Close()
		return nil, fmt.Errorf("cannot reach Redis: %w; start it, or correct the Redis URL and mode", err)
	}
	return client, nil
}

// newClient turns the client's own retries off where it can, because lanes
// retry against their callers' deadline. RESP2 spares each command a check for
// push messages.
func newClient(address string, mode Mode, dialer Dialer) (redis.UniversalClient, error) {
	noNotifications := &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	switch mode {
	case Single, "":
		o, err := redis.ParseURL(address)
		if err != nil {
			return nil, err
		}
		o.Protocol, o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled = 2, -1, 1, true
		o.MaintNotificationsConfig = noNotifications
		o.Dialer = dialer
		return redis.NewClient(o), nil
	case Sentinel:
		o, err := redis.ParseFailoverURL(address)
		if err != nil {
			return nil, err
		}
		o.Protocol, o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled = 2, -1, 1, true
		if o.MasterName == "" {
			return nil, errors.New("with Sentinel it must end in ?master_name=NAME")
		}
		o.Dialer = dialer
		return redis.NewFailoverClient(o), nil
	case Cluster:
		o, err := redis.ParseClusterURL(address)
		if err != nil {
			return nil, err
		}
		o.Protocol, o.MaxRetries, o.DialerRetries, o.ContextTimeoutEnabled = 2, -1, 1, true
		o.MaintNotificationsConfig = noNotifications
		o.Dialer, o.ClusterStateReloadInterval = dialer, clusterReloadEvery
		// One master may hold every shard, and no lane may wait for a connection.
		o.PoolSize = cmp.Or(o.PoolSize, 2*mode.Shards())
		return redis.NewClusterClient(o), nil
	default:
		return nil, fmt.Errorf("the mode %q is none of single, sentinel and cluster", mode)
	}
}
