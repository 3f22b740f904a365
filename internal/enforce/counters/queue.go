package counters

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

const (
	mostWaiting = 1 << 14
	// A small batch is not worth splitting. The largest keeps Redis for 1 to 4 ms.
	smallBatch   = 24
	largestBatch = 256
	// The crowd shrinks by one part in crowdMemory with each batch.
	crowdMemory = 32
	// fewCallers is a crowd that has nobody to wait for.
	fewCallers = 4
)

// queue holds the calls that wait for a shard's lanes, and the right to drive
// each lane. Whoever has a lane sends batches, and lets go when none is due.
type queue struct {
	mu    sync.Mutex
	calls []*Call
	// free is the lanes that nobody has, and working counts the others.
	free    []*lane
	working int
	stopped bool
	// out counts the calls that were taken and are not answered, and crowd is
	// about the most that have lately been waiting or out at once.
	out, crowd int
}

// share is the size of a full batch: half the crowd, so that Go works for one
// half while Redis does for the other.
func (q *queue) share() int { return min(max(smallBatch, (q.crowd+1)/2), largestBatch) }

// due reports whether a lane should send what waits. Beside others at work, only a full batch is worth that.
func (q *queue) due(others int) bool {
	return len(q.calls) > 0 && (others == 0 || len(q.calls) >= q.share())
}

// enlist counts a new lane, which its maker has.
func (q *queue) enlist() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.working++
}

// join adds a call unless the queue is full, and gives its caller a lane if a batch is due.
func (q *queue) join(c *Call) (joined bool) {
	if c.drives = nil; !c.Again {
		c.queued = time.Now()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.calls) == mostWaiting {
		return false
	}
	q.calls = append(q.calls, c)
	q.crowd = max(q.crowd, len(q.calls)+q.out)
	// The lane that charged last is the one to find out if Redis has lost that batch.
	if last := len(q.free) - 1; last >= 0 && q.due(q.working) {
		c.drives, q.free, q.working = q.free[last], q.free[:last], q.working+1
	}
	return true
}

// filling reports whether more calls are likely on their way to the next batch.
func (q *queue) filling() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.crowd > fewCallers && len(q.calls) > 0 && len(q.calls) < q.crowd/2
}

// take moves the oldest calls to batch.
func (q *queue) take(batch []*Call) []*Call {
	q.mu.Lock()
	defer q.mu.Unlock()
	count := min(len(q.calls), q.share())
	q.out, q.crowd = q.out+count, q.crowd-(q.crowd+crowdMemory-1)/crowdMemory
	batch = append(batch, q.calls[:count]...)
	q.calls = q.calls[:copy(q.calls, q.calls[count:])]
	return batch
}

// answered takes note of calls that are no longer out.
func (q *queue) answered(count int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.out -= count
}

func (q *queue) drain() (all []*Call) {
	q.mu.Lock()
	defer q.mu.Unlock()
	all, q.calls = q.calls, nil
	return all
}

// release frees a lane, unless a batch is due or the queue has stopped.
func (q *queue) release(l *lane) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stopped || q.due(q.working-1) {
		return false
	}
	q.free, q.working = append(q.free, l), q.working-1
	slices.SortFunc(q.free, func(a, b *lane) int { return cmp.Compare(a.lastCharge, b.lastCharge) })
	return true
}

// claim takes a lane if it is free. With stop, none is ever freed again.
func (q *queue) claim(l *lane, stop bool) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopped = q.stopped || stop
	i := slices.Index(q.free, l)
	if i >= 0 {
		q.free, q.working = slices.Delete(q.free, i, i+1), q.working+1
	}
	return i >= 0
}
