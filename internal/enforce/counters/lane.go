package counters

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/headroom/headroom/internal/usage"
)

const (
	// An idle lane sends an empty batch this often, which finds out that Redis
	// went back before a call has to.
	heartbeat = time.Second
	// retryPause is between resends of a batch, and fencePause between attempts
	// to end an outage.
	retryPause = 10 * time.Millisecond
	fencePause = 100 * time.Millisecond
	// Nobody waits for a fence, and it may have to connect first. On a busy node
	// a call's timeout could be too short for that at every attempt.
	fenceTimeout = time.Second

	// A small batch is not worth splitting. The largest keeps Redis for about 2 ms.
	smallBatch   = 24
	largestBatch = 256
)

var errUnsteady = errors.New("the epoch keeps changing")

type lane struct {
	shard   *Shard
	journal Journal
	id      usage.Lane
	// seq is the last batch that was answered.
	seq int64
	// inDoubt is set while batch seq+1 may have run unanswered, and journalled
	// says how that was sent.
	inDoubt, journalled bool
	// since is a time by which none of the waiting calls had come, or zero if none waits.
	since    time.Time
	request  request
	sent     time.Time
	answered int64
	taken    []*Call
	// handedBack gives the lane to run, from a caller who drove it.
	handedBack chan struct{}
}

func newLane(shard *Shard, journal Journal) *lane {
	l := &lane{shard: shard, journal: journal, handedBack: make(chan struct{}, 1)}
	l.reopen()
	return l
}

func (l *lane) reopen() {
	l.id = usage.Lane{ID: RandomID(), Shard: l.shard.number, Epoch: l.shard.epoch.Load()}
	l.seq, l.inDoubt = 0, false
}

// run drives the lane whenever no caller does.
func (l *lane) run(ctx context.Context) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for ctx.Err() == nil {
		switch {
		case l.inDoubt:
			if l.serve(); l.inDoubt {
				select {
				case <-ctx.Done():
				case <-time.After(fencePause):
				}
			}
		case !l.shard.waiting.release():
			l.serve()
		default:
			l.await(ctx, ticker.C)
		}
	}
}

// await returns once it has the lane again.
func (l *lane) await(ctx context.Context, ticks <-chan time.Time) {
	for {
		select {
		case <-l.handedBack:
			return
		case <-ctx.Done():
			if !l.shard.waiting.claim(true) {
				<-l.handedBack
			}
			return
		case <-ticks:
			if l.shard.waiting.claim(false) {
				if time.Since(l.sent) > heartbeat/2 {
					l.serve()
				}
				return
			}
		}
	}
}

// serveCaller sends one batch on the goroutine of a caller who found the lane
// free, which spares a lone call two changes of goroutine.
func (l *lane) serveCaller() {
	defer func() {
		// A server that recovered from it would leave the lane taken, and every later call waiting.
		if cause := recover(); cause != nil {
			go panic(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		}
	}()
	if l.serve(); l.inDoubt || !l.shard.waiting.release() {
		l.handedBack <- struct{}{}
	}
}

// serve sends one batch, which is empty if the last is in doubt. It takes at
// most half of the callers that are waiting or were just answered, so that Go
// works for one half while Redis does for the other.
func (l *lane) serve() {
	answered := len(l.taken)
	if l.taken = l.taken[:0]; !l.inDoubt {
		l.taken = l.shard.waiting.take(l.taken, func(waiting int) int {
			return min(max(smallBatch, (answered+waiting+1)/2), largestBatch)
		})
	}
	l.pack()
	packed := time.Now()
	if l.since.IsZero() {
		l.since = packed
	}
	// A call that was far back in the queue is older than since says.
	oldest, served := l.since, len(l.taken) > 0
	if served && !l.taken[0].queued.IsZero() {
		oldest = l.taken[0].queued
	}
	err := l.exchange()
	if served && l.shard.Waited != nil {
		l.shard.Waited(time.Since(oldest))
	}
	if l.since = (time.Time{}); !l.shard.waiting.empty() {
		l.since = packed
	}
	l.shard.outage.Report(err)
	if err != nil {
		if l.inDoubt = true; served {
			l.journal.Disown(l.id, l.seq+1)
		}
		l.journal.Failed()
		for _, c := range l.taken {
			c.finish(Result{Status: Down, Sent: true})
		}
		l.shard.turnAway()
	}
}

func (l *lane) pack() {
	l.request.reset(l.shard.hash, l.id)
	for _, c := range l.taken {
		l.request.add(c)
	}
}

// exchange gets the packed calls answered, on a new lane if this one has ended.
func (l *lane) exchange() error {
	for range 3 {
		if !l.inDoubt {
			l.journalled = !l.journal.Full()
		}
		batch, err := l.send()
		if err != nil {
			return err
		}
		if batch != "" {
			return l.deliver(batch)
		}

		ctx, cancel := context.WithTimeout(context.Background(), l.shard.Timeout)
		_, err = l.shard.Verify(ctx, usage.Progress{Epoch: l.id.Epoch, Watermarks: map[int64]int64{l.id.ID: l.seq}})
		cancel()
		if err != nil {
			return err
		}
		l.journal.Lost(l.id, l.seq+1)
		l.reopen()
		l.pack()
	}
	return errUnsteady
}

// send tries until the oldest call has waited for the timeout, and at least twice
// with time to spare: a node that was itself held up then finds the stored
// reply, and does not degrade.
func (l *lane) send() (Batch, error) {
	s, r := l.shard, &l.request
	arguments := r.finish(s.Clock.forScript(), l.seq+1, l.journalled)
	l.sent = time.Now()
	end := l.sent.Add(max(s.Timeout/2, s.Timeout-l.sent.Sub(l.since)))
	if l.inDoubt {
		end = l.sent.Add(max(s.Timeout, fenceTimeout))
	}
	deadline := end.Add(-s.Timeout / 4)
	for attempt := 0; ; attempt++ {
		ctx, cancel := context.WithDeadline(context.Background(), deadline)
		reply, err := batchScript.Run(ctx, s.Client, r.keys, arguments...).Text()
		cancel()
		if err == nil || (attempt > 0 && time.Until(end) < retryPause) {
			return Batch(reply), err
		}
		if deadline = end; attempt > 0 {
			time.Sleep(retryPause)
		} else if time.Until(end) < s.Timeout/4 {
			deadline = time.Now().Add(s.Timeout / 4)
		}
	}
}

// deliver journals a batch, and only then answers its callers.
func (l *lane) deliver(batch Batch) error {
	now, _, results, ok := batch.split()
	if !ok {
		return errBrokenBatch
	}
	l.seq++
	if batch.Charged() > 0 {
		l.journal.Ran(l.id, l.seq, batch, l.journalled)
	}
	if l.inDoubt {
		l.inDoubt = false
		return nil
	}
	l.shard.Clock.observe(now, l.sent)
	for _, c := range l.taken {
		var result Result
		if results, ok = result.read(results, now); !ok {
			result.Status = Untimely
		}
		l.answered++
		result.Order = l.answered
		c.finish(result)
	}
	return nil
}
