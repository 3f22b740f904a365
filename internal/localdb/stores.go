package localdb

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// startTimeout leaves time to recover from a crash.
	startTimeout = 2 * time.Minute
	// claimTimeout outlasts a killed owner's last moments and a look by BorrowPostgres.
	claimTimeout = time.Second

	postgresFolder, redisFolder = "postgres", "redis"
)

// Stores is the sole owner of a data folder's private servers, and starts any
// of them again that dies.
type Stores struct {
	dir     string
	claim   *os.File
	logger  *slog.Logger
	closing []func()
}

// Claim takes a data folder, which must exist, or refuses if another process has it.
func Claim(ctx context.Context, dir string, logger *slog.Logger) (*Stores, error) {
	claim, err := openClaim(dir)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, claimTimeout)
	defer cancel()
	if err := poll(ctx, func() (bool, error) { return tryLock(claim) }); err != nil {
		_ = claim.Close()
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("another Headroom is already running on the data folder %s: stop it, or set HEADROOM_DATA_DIR to another folder", dir)
		}
		return nil, err
	}
	return &Stores{dir: dir, claim: claim, logger: logger}, nil
}

func openClaim(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDONLY, 0o600)
}

// Postgres starts the folder's Postgres and returns its URL.
func (s *Stores) Postgres(ctx context.Context) (string, error) {
	return s.keep(ctx, func(ctx context.Context) (*Server, error) {
		return StartPostgres(ctx, filepath.Join(s.dir, postgresFolder), Durable)
	})
}

// Redis starts the folder's Redis and returns its URL.
func (s *Stores) Redis(ctx context.Context) (string, error) {
	return s.keep(ctx, func(ctx context.Context) (*Server, error) {
		return StartRedis(ctx, filepath.Join(s.dir, redisFolder))
	})
}

func (s *Stores) keep(ctx context.Context, start func(context.Context) (*Server, error)) (string, error) {
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	server, err := start(starting)
	if err != nil {
		return "", err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var keeper sync.WaitGroup
	keeper.Go(func() { server.keepAlive(running, s.logger) })
	s.closing = append(s.closing, func() {
		stop()
		keeper.Wait()
		server.Stop()
	})
	return server.URL, nil
}

// Close stops the servers and gives the folder up.
func (s *Stores) Close() {
	var stopping sync.WaitGroup
	for _, stop := range s.closing {
		stopping.Go(stop)
	}
	stopping.Wait()
	_ = s.claim.Close()
}
