package journal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/policy"
	"github.com/headroom/headroom/internal/usage"
)

type load struct {
	account  *policy.Account
	counters []usage.Counter
	done     chan struct{}
}

// Load reads counters from the ledger into the account's memory and, unless it
// is down, into Redis. Without Postgres, Redis gets the last known values as
// version 0, which any row replaces. Loads that wait together share one query.
// It returns when ctx ends too, so the caller must look at what has arrived.
func (j *Journal) Load(ctx context.Context, account *policy.Account, wanted []usage.Counter) {
	l := &load{account: account, counters: wanted, done: make(chan struct{})}
	select {
	case j.loads <- l:
	case <-ctx.Done():
		return
	}
	select {
	case <-l.done:
	case <-ctx.Done():
	}
}

func (j *Journal) keepLoading(ctx context.Context) {
	var writers sync.WaitGroup
	defer writers.Wait()
	for {
		var loads []*load
		select {
		case <-ctx.Done():
			return
		case l := <-j.loads:
			loads = append(loads, l)
		}
		for wanted, more := len(loads[0].counters), true; more && wanted < counters.MostLoaded/2; {
			select {
			case l := <-j.loads:
				loads, wanted = append(loads, l), wanted+len(l.counters)
			default:
				more = false
			}
		}

		// Each shard is written on its own, so one that hangs holds up no other.
		parts := j.byShard(j.read(ctx, loads))
		for _, shard := range j.shards {
			waiting := slices.DeleteFunc(slices.Clone(loads), func(l *load) bool { return j.shards.For(l.account.ID) != shard })
			if len(waiting) == 0 {
				continue
			}
			writers.Go(func() {
				writeCtx, cancel := context.WithTimeout(ctx, shard.Timeout)
				defer cancel()
				// The caller's next batch finds out whether this failed, and why.
				_ = j.loadRows(writeCtx, shard, parts[shard], true)
				for _, l := range waiting {
					close(l.done)
				}
			})
		}
	}
}

func (j *Journal) read(ctx context.Context, loads []*load) []usage.Row {
	owners := map[usage.Counter]*policy.Account{}
	for _, l := range loads {
		for _, counter := range l.counters {
			owners[counter] = l.account
		}
	}
	wanted := slices.Collect(maps.Keys(owners))
	rows, read := j.readLedger(ctx, wanted)
	if !read {
		rows = make([]usage.Row, len(wanted))
	}
	for i, counter := range wanted {
		memory := &owners[counter].Memory
		memory.Lock()
		used, known := memory.Used(counter)
		if !read {
			rows[i] = usage.Row{Counter: counter, Total: used}
		}
		if !known {
			memory.Remember(counter, rows[i].Total, 0)
		}
		memory.Unlock()
	}
	return rows
}

func (j *Journal) readLedger(ctx context.Context, wanted []usage.Counter) ([]usage.Row, bool) {
	if j.reading.Down() {
		return nil, false
	}
	// After Redis has gone back, this node's own usage belongs in the base. What
	// is not flushed in time arrives with a reload.
	timeout := j.shards[0].Timeout
	for end := time.Now().Add(timeout); j.lostLanes.Load() > 0 && time.Now().Before(end) && !j.writing.Down(); {
		time.Sleep(time.Millisecond)
	}
	// With the default timeout, callers have their answer within a second.
	ctx, cancel := context.WithTimeout(ctx, 3*timeout)
	defer cancel()
	rows, err := j.ledger.Rows(ctx, wanted)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		// One broken connection is not an outage.
		rows, err = j.ledger.Rows(ctx, wanted)
	}
	j.reading.Report(err)
	return rows, err == nil
}
