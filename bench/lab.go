//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/headroom/headroom/internal/localdb"
	"github.com/headroom/headroom/internal/postgres"
)

// patience bounds a start, a stop or a flush.
const patience = time.Minute

// lab is what all contenders share: a temporary folder, Postgres and Redis.
type lab struct {
	dir                   string
	postgresURL           string
	postgres              *pgxpool.Pool
	redisAddress          netip.AddrPort
	postgresPID, redisPID int
	// redis is on database 0, which is the peers'. Companies have the others.
	redis     *redis.Client
	databases int
	companies map[*workload]*company
	traffic   map[*workload]*traffic
	programs  map[string]string
	closers   []func()
}

func (l *lab) open(ctx context.Context) (err error) {
	l.companies, l.traffic, l.programs = map[*workload]*company{}, map[*workload]*traffic{}, map[string]string{}
	if l.dir, err = os.MkdirTemp("", "headroom-bench-"); err != nil {
		return err
	}
	l.onClose(func() { _ = os.RemoveAll(l.dir) })
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := l.startPostgres(ctx); err != nil {
		return err
	}
	return l.startRedis(ctx)
}

func (l *lab) startPostgres(ctx context.Context) error {
	server, err := localdb.StartPostgres(ctx, filepath.Join(l.dir, "postgres"), localdb.Durable)
	if err != nil {
		return err
	}
	l.onClose(server.Stop)
	l.postgresURL = server.URL
	if l.postgres, err = postgres.Open(ctx, server.URL); err != nil {
		return err
	}
	l.onClose(l.postgres.Close)
	return l.postgres.QueryRow(ctx, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int`).Scan(&l.postgresPID)
}

func (l *lab) startRedis(ctx context.Context) (err error) {
	if l.redisAddress, err = freeAddress(ctx); err != nil {
		return err
	}
	server, err := localdb.StartRedis(ctx, filepath.Join(l.dir, "redis"),
		"--bind", l.redisAddress.Addr().String(), "--port", port(l.redisAddress), "--appendonly", "no", "--databases", "256")
	if err != nil {
		return err
	}
	l.onClose(server.Stop)
	l.redis = redis.NewClient(&redis.Options{Addr: l.redisAddress.String(), ReadTimeout: patience})
	l.onClose(func() { _ = l.redis.Close() })
	info := l.redis.InfoMap(ctx, "server")
	l.redisPID, err = strconv.Atoi(info.Item("Server", "process_id"))
	return errors.Join(info.Err(), err)
}

func (l *lab) onClose(fn func()) { l.closers = append(l.closers, fn) }

func (l *lab) close() {
	for _, closer := range slices.Backward(l.closers) {
		closer()
	}
}

// build compiles a package of the module in a folder as `make build` would, once.
func (l *lab) build(ctx context.Context, module, pkg string) (string, error) {
	if path := l.programs[pkg]; path != "" {
		return path, nil
	}
	fmt.Fprintln(os.Stderr, "Building", pkg)
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	path := filepath.Join(l.dir, filepath.Base(pkg))
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-o", path, pkg)
	cmd.Dir, cmd.Env, cmd.WaitDelay = module, append(os.Environ(), "CGO_ENABLED=0", "GOTMPDIR="+l.dir), time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w: %s", pkg, err, strings.TrimSpace(string(output)))
	}
	l.programs[pkg] = path
	return path, nil
}

func (l *lab) trafficOf(w *workload) *traffic {
	if l.traffic[w] == nil {
		l.traffic[w] = newTraffic(w)
	}
	return l.traffic[w]
}
