package testenv

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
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
	command  []string
	settings []string
	server   *localdb.Server
}

// NewRedis starts a Redis that stores nothing until Save. Settings are further
// arguments for redis-server.
func NewRedis(t testing.TB, settings ...string) *Redis {
	t.Helper()
	return newRedis(t, []string{"redis-server"}, func() []string { return settings })
}

// Port returns a port that is probably free. It is below those that the system
// hands out, so that none of them takes it while its server is down.
func Port() string {
	const first, count = 15000, 17000
	return strconv.Itoa(first + rand.IntN(count))
}

// newRedis asks for settings at each attempt, as they may hold a Port.
func newRedis(t testing.TB, command []string, settings func() []string) *Redis {
	t.Helper()
	const attempts = 10
	r := &Redis{t: t, dir: t.TempDir(), command: command}
	var err error
	for range attempts {
		port := Port()
		r.Addr = "127.0.0.1:" + port
		r.settings = append([]string{"--bind", "127.0.0.1", "--port", port, "--appendonly", "no"}, settings()...)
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
	r.server, err = localdb.StartRedisAs(ctx, r.dir, r.command, r.settings...)
	return err
}

// Follow makes the server a replica of another.
func (r *Redis) Follow(primary *Redis) {
	r.t.Helper()
	host, port, _ := strings.Cut(primary.Addr, ":")
	require.NoError(r.t, r.Client.Do(context.Background(), "replicaof", host, port).Err())
}

// Unsave removes the snapshot, so that the next Start is empty.
func (r *Redis) Unsave() {
	r.t.Helper()
	require.NoError(r.t, os.RemoveAll(filepath.Join(r.dir, "dump.rdb")))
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
