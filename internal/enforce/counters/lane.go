package counters

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/headroom/headroom/internal/usage"
)

const (
	// An idle lane sends an empty batch this often, which finds out that Redis
	// went back before a call has to.
	heartbeat = time.Second
	// fencePause is between attempts to end an outage.
	fencePause = 100 * time.Millisecond
	mostYields = 2
)

type lane struct {
	shard   *Shard
	journal Journal
	id      usage.Lane
	// seq is the last batch that was answered.
	seq int64
	// inDoubt is set while batch seq+1 may have run unanswered, and journalled
	// says how that was sent.
	inDoubt, journalled bool
	// since is when the oldest call of the batch came.
	since   time.Time
	request request
	sent    time.Time
	// order is where the batch stands among the shard's, and lastCharge the last that charged.
	order, lastCharge int64
	taken             []*Call
	attempt           attempt
	// handedBack gives the lane to run, from a caller who drove it.
	handedBack chan struct{}
}

func newLane(shard *Shard, journal Journal) *lane {
	l := &lane{shard: shard, journal: journal, handedBack: make(chan struct{}, 1)}
	l.reopen()
	shard.waiting.enlist()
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
		case !l.shard.waiting.release(l):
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
			if !l.shard.waiting.claim(l, true) {
				<-l.handedBack
			}
			return
		case <-ticks:
			if l.shard.waiting.claim(l, false) {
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
	if l.serve(); l.inDoubt || !l.shard.waiting.release(l) {
		l.handedBack <- struct{}{}
	}
}

// serve sends one batch, which is empty if the last is in doubt, and answers its callers.
func (l *lane) serve() {
	waiting, wasInDoubt := &l.shard.waiting, l.inDoubt
	if l.taken = l.taken[:0]; !l.inDoubt {
		// Callers that are ready to run get to join first. It waits for nobody else.
		for i := 0; i < mostYields && waiting.filling(); i++ {
			runtime.Gosched()
		}
		l.taken = waiting.take(l.taken)
	}
	served := len(l.taken) > 0
	l.since = time.Now()
	for _, c := range l.taken {
		if c.queued.Before(l.since) {
			l.since = c.queued
		}
	}
	l.pack()
	err := l.exchange()
	if served && l.shard.Waited != nil {
		l.shard.Waited(time.Since(l.since))
	}
	if l.inDoubt = err != nil; l.inDoubt != wasInDoubt {
		l.shard.report(err)
	}
	if err != nil {
		if served {
			l.journal.Disown(l.id, l.seq+1)
		}
		l.journal.Failed()
		for _, c := range l.taken {
			c.Result = Result{Status: Down, Sent: true}
		}
		l.shard.turnAway()
	}
	waiting.answered(len(l.taken))
	wake(l.taken)
}
