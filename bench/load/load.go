//go:build linux

// Package load makes calls, over HTTP or in process, and counts every one.
//
// When a run's time is up no new call starts, and those in flight are awaited
// and counted. So a Tally holds exactly what the other side was asked. Any
// error, or any reply that is no decision, fails the run.
package load

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"
)

// patience is how long the calls in flight may take once a run's time is up.
const patience = 20 * time.Second

// Call is one call of a partner.
type Call struct {
	Key, Path string
	// Units is what the call adds to the ledger if it is allowed.
	Units int64
	// Serial differs from that of every other call to the same accounts.
	Serial uint64
}

// Shape says how hard to call.
type Shape struct {
	// Callers is the number of connections or goroutines.
	Callers  int
	Duration time.Duration
	// PerSecond, unless 0, starts HTTP calls on a fixed schedule. Latency then
	// counts from when a call was due, so a stall cannot hide the calls it delays.
	PerSecond float64
}

// Counts is how calls ended.
type Counts struct{ Allowed, Refused, Units int64 }

// Plus returns the sum of both.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Allowed + other.Allowed, c.Refused + other.Refused, c.Units + other.Units}
}

// Calls returns how many calls were decided.
func (c Counts) Calls() int64 { return c.Allowed + c.Refused }

// Tally is the outcome of a run.
type Tally struct {
	Counts
	Elapsed time.Duration
	// latencies has a part for each goroutine that made calls.
	latencies [][]time.Duration
}

// Percentiles returns the latencies that half and 99 in 100 of the calls kept to.
func (t Tally) Percentiles() (p50, p99 time.Duration) {
	all := slices.Concat(t.latencies...)
	if len(all) == 0 {
		return 0, 0
	}
	slices.Sort(all)
	at := func(share float64) time.Duration { return all[int(math.Ceil(share*float64(len(all))))-1] }
	return at(0.5), at(0.99)
}

// recorder belongs to one goroutine.
type recorder struct {
	Counts
	latencies []time.Duration
}

func (r *recorder) record(call Call, allowed bool, latency time.Duration) {
	r.latencies = append(r.latencies, latency)
	if !allowed {
		r.Refused++
		return
	}
	r.Allowed++
	r.Units += call.Units
}

// Decide decides a call in process, within a timeout of its own.
type Decide func(context.Context, Call) (allowed bool, err error)

// InProcess calls decide from many goroutines. Next must be safe for them.
func InProcess(ctx context.Context, decide Decide, next func() Call, shape Shape) (Tally, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	// A context that can end sends some Redis clients down a slower path.
	endless := context.WithoutCancel(ctx)
	var (
		tally   Tally
		adding  sync.Mutex
		callers sync.WaitGroup
	)
	start := time.Now()
	for range shape.Callers {
		callers.Go(func() {
			var own recorder
			for began := time.Since(start); began < shape.Duration && running.Err() == nil; {
				call := next()
				allowed, err := decide(endless, call)
				if err != nil {
					stop(err)
					return
				}
				ended := time.Since(start)
				own.record(call, allowed, ended-began)
				began = ended
			}
			adding.Lock()
			defer adding.Unlock()
			tally.Counts, tally.latencies = tally.Plus(own.Counts), append(tally.latencies, own.latencies)
		})
	}
	done := make(chan struct{})
	go func() {
		callers.Wait()
		close(done)
	}()
	select {
	case <-done:
		tally.Elapsed = time.Since(start)
		return tally, context.Cause(running)
	case <-time.After(shape.Duration + patience):
		return Tally{}, errUnanswered
	}
}

var errUnanswered = errors.New("calls were still unanswered " + patience.String() + " after the run")
