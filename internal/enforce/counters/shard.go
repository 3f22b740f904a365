package counters

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/headroom/headroom/internal/enforce/outage"
	"github.com/headroom/headroom/internal/usage"
)

// Journal is where lanes hand what they learn. Its methods must not block.
type Journal interface {
	// Full reports whether so much waits for Postgres that batches must be
	// summed in memory instead of being journalled.
	Full() bool
	// Ran takes a batch that charged something.
	Ran(lane usage.Lane, seq int64, batch Batch, journalled bool)
	// Disown takes a batch that may have run although its callers are answered
	// without it. It comes before they are.
	Disown(lane usage.Lane, seq int64)
	// Lost takes a lane that has ended because Redis went back. It disowns the
	// lane's last batch, seq, whose calls go again on a new lane.
	Lost(lane usage.Lane, seq int64)
	// Failed says that Redis did not answer, so memory may hold the only copy.
	Failed()
}

// Config is what shards need.
type Config struct {
	Client redis.UniversalClient
	// Install is the installation's id, and Count its number of shards.
	Install string
	Count   int
	// Timeout is how long a call waits for Redis before it is Down.
	Timeout time.Duration
	Clock   *Clock
	Log     *slog.Logger
	// Waited, if set, hears how long the oldest call of each batch waited.
	Waited func(time.Duration)
}

const mostLanes = 2

// Shards holds every shard, by number.
type Shards []*Shard

// Shard is the counters of some of the accounts.
type Shard struct {
	Config
	number int32
	hash   string

	waiting queue
	// The shard is in an outage while any lane is failing.
	failing struct {
		sync.Mutex
		lanes int
	}
	outage  *outage.Tracker
	stopped atomic.Bool
	// epoch is the highest that this node has seen.
	epoch atomic.Int64
	// sent rises with each batch, by more than it has calls.
	sent atomic.Int64
	// cursor belongs to Sweep.
	cursor string
}

// NewShards returns the shards. They take calls while Run runs.
func NewShards(config Config) Shards {
	shards := make(Shards, config.Count)
	for i := range shards {
		shards[i] = &Shard{
			Config: config, number: int32(i), hash: fmt.Sprintf("headroom:{%s.%d}", config.Install, i),
			cursor: "0", outage: outage.New(config.Log.With("shard", i), "deciding in Redis"),
		}
	}
	return shards
}

// For returns an account's shard.
func (s Shards) For(account int64) *Shard { return s[account%int64(len(s))] }

// Run runs the lanes until ctx ends and each has handed over its last batch.
func (s Shards) Run(ctx context.Context, journal Journal) {
	var lanes sync.WaitGroup
	for _, shard := range s {
		// A second lane keeps a lone Redis at work while the first is being answered.
		for range max(1, mostLanes/len(s)) {
			l := newLane(shard, journal)
			lanes.Go(func() { l.run(ctx) })
		}
	}
	lanes.Wait()
	for _, shard := range s {
		shard.stopped.Store(true)
		shard.turnAway()
	}
}

// Epoch returns the highest that this node has seen.
func (s *Shard) Epoch() int64 { return s.epoch.Load() }

// Failing reports whether the shard's Redis has stopped answering.
func (s *Shard) Failing() bool { return s.outage.Down() }

// Down reports whether calls are answered without asking Redis.
func (s *Shard) Down() bool { return s.Failing() || s.stopped.Load() }

// Do runs a call and fills in its Result.
func (s *Shard) Do(c *Call) {
	if s.Down() {
		c.Result = Result{Status: Down}
		return
	}
	if c.done == nil {
		c.done = make(chan struct{}, 1)
	}
	switch {
	case !s.waiting.join(c):
		c.Result = Result{Status: Overloaded}
		return
	case c.drives != nil:
		c.drives.serveCaller()
	}
	// A lane may have stopped taking calls since the check above.
	if s.Down() {
		s.turnAway()
	}
	c.await()
}

func (s *Shard) turnAway() {
	calls := s.waiting.drain()
	for _, c := range calls {
		c.Result = Result{Status: Down}
	}
	wake(calls)
}

// report takes the error of a lane that has begun to fail, or nil once it works again.
func (s *Shard) report(err error) {
	s.failing.Lock()
	defer s.failing.Unlock()
	if err != nil {
		s.failing.lanes++
	} else if s.failing.lanes--; s.failing.lanes > 0 {
		return
	}
	s.outage.Report(err)
}
