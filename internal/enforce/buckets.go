package enforce

import (
	"sync"
	"sync/atomic"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
)

// pruneBucketsEvery is in milliseconds.
const pruneBucketsEvery = 60_000

// localBuckets is token buckets in a node's memory. A full one takes no room.
type localBuckets struct {
	once    sync.Once
	buckets *xsync.Map[bucketID, localBucket]
	pruned  atomic.Int64
}

type bucketID struct {
	account, key, window int64
	algorithm            policy.Algorithm
}

type localBucket struct {
	counters.Reading
	at, rate int64
}

func (b localBucket) refilled(now, window int64) localBucket {
	elapsed := max(0, now-b.at)
	if debt := debtIn(elapsed, b.Reading, b.rate, window); debt == 0 {
		b.Reading = counters.Reading{}
	} else {
		// The true remainder is below window, so wrapping products still give it.
		b.Used, b.Extra = debt, elapsed*b.rate+b.Extra-(b.Used-debt)*window
	}
	b.at = now
	return b
}

// spend takes units from a bucket that refills by rate per its window, and
// returns its state. It does not check that they fit.
func (l *localBuckets) spend(id bucketID, now, rate, capacity, units int64) counters.Reading {
	l.once.Do(func() { l.buckets = xsync.NewMap[bucketID, localBucket]() })
	if last := l.pruned.Load(); now-last > pruneBucketsEvery && l.pruned.CompareAndSwap(last, now) {
		l.buckets.DeleteMatching(func(id bucketID, b localBucket) (drop, stop bool) {
			return b.refilled(now, id.window).Used == 0, false
		})
	}
	bucket, _ := l.buckets.Compute(id, func(b localBucket, _ bool) (localBucket, xsync.ComputeOp) {
		b = b.refilled(now, id.window)
		b.Used, b.rate = min(b.Used, capacity)+units, rate
		return b, xsync.UpdateOp
	})
	return bucket.Reading
}
