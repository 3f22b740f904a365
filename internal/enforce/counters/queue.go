package counters

import (
	"sync"
	"time"
)

const mostWaiting = 1 << 14

// queue holds the calls that wait for a shard's lane, and the right to drive
// that lane. Whoever has it sends batches, and lets go only when no call waits.
type queue struct {
	mu      sync.Mutex
	calls   []*Call
	free    bool
	stopped bool
}

// join adds a call unless the queue is full, and gives its caller the lane if that is free.
func (q *queue) join(c *Call) (joined, drives bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.calls) == mostWaiting {
		return false, false
	}
	if c.queued = (time.Time{}); len(q.calls) >= largestBatch {
		c.queued = time.Now()
	}
	q.calls, drives, q.free = append(q.calls, c), q.free, false
	return true, drives
}

// take moves the oldest calls to batch: as many as most says, given how many wait.
func (q *queue) take(batch []*Call, most func(waiting int) int) []*Call {
	q.mu.Lock()
	defer q.mu.Unlock()
	count := min(len(q.calls), most(len(q.calls)))
	batch = append(batch, q.calls[:count]...)
	q.calls = q.calls[:copy(q.calls, q.calls[count:])]
	return batch
}

func (q *queue) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.calls) == 0
}

// release frees the lane, unless a call waits or the queue has stopped.
func (q *queue) release() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.free = len(q.calls) == 0 && !q.stopped
	return q.free
}

// claim takes the lane if it is free. With stop, it is never free again.
func (q *queue) claim(stop bool) (claimed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	claimed, q.free, q.stopped = q.free, false, stop
	return claimed
}
