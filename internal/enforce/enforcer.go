// Package enforce decides calls. It is the one place where a decision and its
// headers are made, for the listener, the proxy and embedded nodes alike.
//
// A decision finds the endpoint, the key and the account's terms in the cached
// policy, and has one script in Redis weigh and charge every limit at once.
// The script returns numbers; this package picks the tightest limit and works
// out the wait. While Redis is down, the node decides alone and says so.
package enforce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/journal"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/enforce/store"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/usage"
)

// DefaultRedisTimeout leaves time to answer within 250 ms when Redis hangs.
const DefaultRedisTimeout = 200 * time.Millisecond

const (
	// The enforcer has connections of its own, so that busy pages cannot make
	// Postgres look down to it.
	postgresConnections = 6
	syncTimeout         = 10 * time.Second
	joinAttempts        = 10
)

// Config is what an Enforcer needs.
type Config struct {
	// Pool is a migrated database.
	Pool     *pgxpool.Pool
	RedisURL string
	// RedisMode is single (the default), sentinel or cluster.
	RedisMode string
	// RedisTimeout is how long a call waits for Redis before it is decided without it.
	RedisTimeout time.Duration
	// Observe lets every call pass, and records those that would have been refused.
	Observe bool
	// FailClosed refuses calls while Redis is down, instead of deciding them alone.
	FailClosed bool
	Logger     *slog.Logger
	// Clock, in tests, takes the place of Redis's clock.
	Clock func() time.Time
	// RedisDialer, in tests, takes the place of the network.
	RedisDialer counters.Dialer
}

// Enforcer is one node. It is safe for concurrent use.
type Enforcer struct {
	config  Config
	pool    *pgxpool.Pool
	redis   redis.UniversalClient
	clock   *counters.Clock
	policy  *policy.Cache
	shards  counters.Shards
	journal *journal.Journal
	holds   holdSigner
	// alone limits rates while Redis is down, and polls limits /v1/usage.
	alone, polls localBuckets
	metrics      *metrics

	// running ends when the node closes.
	running context.Context //nolint:containedctx // It is the node's life, not a call's.
	stop    context.CancelFunc
	tasks   sync.WaitGroup
	closing sync.Once
}

// Open returns a node that is ready to decide.
func Open(ctx context.Context, config Config) (*Enforcer, error) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	config.RedisTimeout = cmp.Or(config.RedisTimeout, DefaultRedisTimeout)
	e := &Enforcer{config: config, clock: counters.NewClock(config.Clock)}

	var err error
	if e.redis, err = counters.ConnectThrough(ctx, config.RedisURL, counters.Mode(config.RedisMode), config.RedisDialer); err != nil {
		return nil, err
	}
	own := config.Pool.Config()
	own.MaxConns, own.MinConns = postgresConnections, 0
	if e.pool, err = pgxpool.NewWithConfig(ctx, own); err != nil {
		return nil, errors.Join(err, e.redis.Close())
	}
	if err := e.join(ctx); err != nil {
		e.pool.Close()
		return nil, errors.Join(err, e.redis.Close())
	}

	e.metrics = newMetrics(e)
	e.running, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	e.tasks.Go(func() { e.shards.Run(e.running, e.journal) })
	e.tasks.Go(func() { e.journal.Run(e.running) })
	e.tasks.Go(func() { e.policy.Follow(e.running) })
	return e, nil
}

// join learns the installation's shards, checks Redis against the ledger, and loads the policy.
func (e *Enforcer) join(ctx context.Context) error {
	install, err := store.New(e.pool).InstallJoin(ctx, int32(counters.Mode(e.config.RedisMode).Shards()))
	if err != nil {
		return fmt.Errorf("read the installation from Postgres: %w", err)
	}
	log := e.config.Logger
	e.holds.key = install.HoldKey
	e.shards = counters.NewShards(counters.Config{
		Client: e.redis, Install: install.ID, Count: int(install.Shards),
		Timeout: e.config.RedisTimeout, Clock: e.clock, Log: log,
		Waited: func(waited time.Duration) { e.metrics.waits.Observe(waited.Seconds()) },
	})
	e.policy = policy.New(e.pool, e.Now, log)
	e.journal = journal.New(usage.NewLedger(e.pool, e.Now), e.shards, e.policy, log)
	if err := patiently(ctx, e.journal.Verify); err != nil {
		return fmt.Errorf("cannot check Redis against the ledger in Postgres: %w; Headroom needs a writable Redis 6 or later, or Valkey, in the mode that is set", err)
	}
	return patiently(ctx, e.policy.Sync)
}

// patiently repeats a step of the start that a busy store let time out.
func patiently(ctx context.Context, step func(context.Context) error) (err error) {
	for range joinAttempts {
		if err = step(ctx); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			break
		}
	}
	return err
}

// Close flushes this node's usage and lets go of its connections. Calls that
// come later are refused as unavailable.
func (e *Enforcer) Close(ctx context.Context) error {
	var err error
	e.closing.Do(func() {
		e.stop()
		e.tasks.Wait()
		err = errors.Join(e.journal.Close(ctx), e.redis.Close())
		// A Postgres that hangs would hold this up.
		closed, done := context.WithCancel(ctx)
		go func() {
			defer done()
			e.pool.Close()
		}()
		<-closed.Done()
	})
	return err
}

// Now returns Redis's time, which is the time of every decision.
func (e *Enforcer) Now() time.Time { return e.clock.Now() }

// Sync makes every committed change hold on this node. If Postgres fails now,
// the change arrives with the next poll.
func (e *Enforcer) Sync(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	if err := e.policy.Sync(ctx); err != nil {
		e.config.Logger.Warn("a change is saved, but not yet in force on this node", "error", err)
	}
}

// Flush writes this node's usage to the ledger now, and any corrections that
// follow from it to Redis.
func (e *Enforcer) Flush(ctx context.Context) error {
	if err := e.journal.Flush(ctx); err != nil {
		return err
	}
	return e.journal.Reload(ctx)
}

// Authorize returns an error unless token may check and settle calls.
func (e *Enforcer) Authorize(token string) error {
	role := e.policy.Role(token)
	if role == "" {
		return fault.New(fault.Unauthenticated, "Send a valid API token with the service or admin role as Bearer.")
	}
	return access.Actor{Role: role}.Require(access.Decide)
}
