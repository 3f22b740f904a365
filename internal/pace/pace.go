// Package pace runs background work so that it takes little from decisions.
//
// A long job is cut into steps. While the node is busy deciding, each step is
// followed by a rest, and the steps of all jobs together take about a tenth of
// one core. On a quiet node, and for a request or a command, nothing rests.
package pace

import (
	"context"
	"sync"
	"time"
)

const (
	// share is the inverse of the part of the time that steps may take.
	share = 10
	// longestRest keeps a step that only waited, for a lock say, from being paid for tenfold.
	longestRest = 2 * time.Second
	// busyFor carries a sign of load over the moments at which there is none.
	busyFor = time.Second
)

type budgetKey struct{}

// budget is shared by all jobs of a node.
type budget struct {
	loaded func() bool

	mu        sync.Mutex
	busyUntil time.Time
	// paidAt is when the steps so far will have had their rests.
	paidAt time.Time
}

// While returns the context for a node's jobs, whose steps rest while loaded reports true.
func While(ctx context.Context, loaded func() bool) context.Context {
	return context.WithValue(ctx, budgetKey{}, &budget{loaded: loaded})
}

type hurryKey struct{}

// Unless returns a context whose steps don't rest while awaited reports true.
func Unless(ctx context.Context, awaited func() bool) context.Context {
	return context.WithValue(ctx, hurryKey{}, awaited)
}

// busy returns the budget if steps are to rest now, and else nil.
func busy(ctx context.Context) *budget {
	b, paced := ctx.Value(budgetKey{}).(*budget)
	if awaited, set := ctx.Value(hurryKey{}).(func() bool); !paced || (set && awaited()) {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.loaded() {
		b.busyUntil = time.Now().Add(busyFor)
	} else if time.Now().After(b.busyUntil) {
		return nil
	}
	return b
}

// Batch returns how many items the next step should take: usual, or a tenth of
// that on a busy node, where short steps matter more than few.
func Batch(ctx context.Context, usual int) int {
	if busy(ctx) == nil {
		return usual
	}
	return max(1, usual/share)
}

// Step runs work, and then rests if the node is busy. Call it outside any
// transaction, so that no lock is held through the rest.
func Step(ctx context.Context, work func() error) error {
	began := time.Now()
	if err := work(); err != nil {
		return err
	}
	renewTimeout(ctx)
	if b := busy(ctx); b != nil {
		return sleep(ctx, b.charge(began))
	}
	return nil
}

// charge returns the rest that is owed for a step that has just ended.
func (b *budget) charge(began time.Time) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	took := now.Sub(began)
	rest := min(max(b.paidAt.Sub(began), 0)+took*(share-1), longestRest)
	b.paidAt = now.Add(rest)
	return rest
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
