package testenv

import (
	"context"
	"math/rand/v2"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/localdb"
)

// Redis is a server of one test's own, which the test may crash.
type Redis struct {
	URL string
	// Addr is a loopback TCP address.
	Addr   string
	Client *redis.Client

	t        testing.TB
	dir      string
	settings []string
	server   *localdb.Server
}

// NewRedis starts a Redis that stores nothing until Save. Settings are further
// arguments for redis-server.
func NewRedis(t testing.TB, settings ...string) *Redis {
	t.Helper()
	// Below the ports that the system hands out, so that none of them takes
	// this one between Kill and Start.
	const firstPort, ports, attempts = 15000, 17000, 10
	r := &Redis{t: t, dir: t.TempDir()}
	var err error
	for range attempts {
		port := strconv.Itoa(firstPort + rand.IntN(ports))
		r.Addr = "127.0.0.1:" + port
		r.settings = append([]string{"--bind", "127.0.0.1", "--port", port, "--appendonly", "no"}, settings...)
		if err = r.start(); err == nil {
			break
		}
	}
	require.NoError(t, err)
	r.URL = "redis://" + r.Addr
	r.Client = redis.NewClient(&redis.Options{Addr: r.Addr})
	t.Cleanup(func() {
		_ = r.Client.Close()
		r.Kill()
	})
	return r
}

func (r *Redis) start() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	r.server, err = localdb.StartRedis(ctx, r.dir, r.settings...)
	return err
}

// Save writes the snapshot that the next Start loads.
func (r *Redis) Save() {
	r.t.Helper()
	require.NoError(r.t, r.Client.Save(context.Background()).Err())
}

// Kill ends the server at once, if it runs. All that was not saved is lost.
func (r *Redis) Kill() {
	if r.server != nil {
		_ = r.server.Signal(syscall.SIGKILL) // Fails only if it is gone already.
		r.server.Stop()
		r.server = nil
	}
}

// Start starts a killed server on the same port, from the last Save or else empty.
func (r *Redis) Start() {
	r.t.Helper()
	require.Nil(r.t, r.server, "Redis is still running")
	require.NoError(r.t, r.start())
}

// Pause freezes the server: connections stay open, and nothing is answered.
func (r *Redis) Pause() {
	r.t.Helper()
	require.NoError(r.t, r.server.Signal(syscall.SIGSTOP))
}

// Resume lets a paused server go on, with all that was sent meanwhile.
func (r *Redis) Resume() {
	r.t.Helper()
	require.NoError(r.t, r.server.Signal(syscall.SIGCONT))
}
