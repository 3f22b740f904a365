package counters

import (
	"context"
	"errors"
	"time"

	"github.com/headroom/headroom/internal/usage"
)

const (
	// retryPause is between resends of a batch.
	retryPause = 10 * time.Millisecond
	// Nobody waits for a fence, and it may have to connect first. On a busy node
	// a call's timeout could be too short for that at every attempt.
	fenceTimeout = time.Second
)

var errUnsteady = errors.New("the epoch keeps changing")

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
	l.sent, l.order = time.Now(), s.sent.Add(largestBatch)
	end := l.sent.Add(max(s.Timeout/2, s.Timeout-l.sent.Sub(l.since)))
	if l.inDoubt {
		end = l.sent.Add(max(s.Timeout, fenceTimeout))
	}
	deadline := end.Add(-s.Timeout / 4)
	for attempt := 0; ; attempt++ {
		reply, err := batchScript.Run(l.attempt.until(deadline, s.Timeout/50), s.Client, r.keys, arguments...).Text()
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

// deliver journals a batch, and gives its calls their results.
func (l *lane) deliver(batch Batch) error {
	now, _, results, ok := batch.split()
	if !ok {
		return errBrokenBatch
	}
	l.seq++
	if batch.Charged() > 0 {
		l.lastCharge = l.order
		l.journal.Ran(l.id, l.seq, batch, l.journalled)
	}
	if l.inDoubt {
		return nil
	}
	l.shard.Clock.observe(now, l.sent)
	order := l.order
	for _, calls := range [...][]*Call{l.request.onTabs.calls, l.request.weighed.calls} {
		for _, c := range calls {
			if results, ok = c.cut(results); !ok {
				c.Status = Untimely
			}
			order++
			c.Now, c.Order, c.epoch = now, order, l.id.Epoch
		}
	}
	return nil
}

// attempt is the context of a lane's last command.
type attempt struct {
	ctx      context.Context //nolint:containedctx // Keeping it is the point.
	cancel   context.CancelFunc
	deadline time.Time
}

// until returns a context that ends within slack before deadline. Batches that
// follow each other closely share one, and so its timer.
func (a *attempt) until(deadline time.Time, slack time.Duration) context.Context {
	if early := deadline.Sub(a.deadline); early < 0 || early > slack {
		if a.cancel != nil {
			a.cancel()
		}
		a.ctx, a.cancel = context.WithDeadline(context.Background(), deadline)
		a.deadline = deadline
	}
	return a.ctx
}
