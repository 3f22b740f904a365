//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/headroom/headroom/bench/load"
)

const soakMinutes = 10

// highs is the most of each thing that could grow, over one minute.
type highs struct {
	memory, goroutines, waiting float64
	redis                       footprint
}

// soak runs the standard workload over HTTP, and shows for each minute what could grow.
func (l *lab) soak(ctx context.Context) (string, error) {
	t := l.newTurn(standard, "")
	table, made, err := t.soak(ctx)
	return table, t.finish(ctx, made, err)
}

func (t *turn) soak(ctx context.Context) (table string, made load.Counts, err error) {
	n, err := t.serveHeadroom(ctx)
	if err != nil {
		return "", made, err
	}
	t.driveHTTP(n.check, forwardAuth)
	table = tableRow("Minute", "Decisions a second", "Memory, MB", "Goroutines", "Entries waiting", "Redis keys", "Fields", "Redis, MB") +
		"|--:|--:|--:|--:|--:|--:|--:|--:|\n"
	for minute := 1; minute <= soakMinutes; minute++ {
		var (
			most     highs
			watchErr error
		)
		watching, stop := context.WithCancel(ctx)
		watched := make(chan struct{})
		go func() {
			defer close(watched)
			most, watchErr = n.watch(ctx, watching.Done(), t.companies[standard])
		}()
		tally, err := t.drive(ctx, load.Shape{Callers: manyConnections, Duration: time.Minute})
		stop()
		if <-watched; err != nil || watchErr != nil {
			return table, made, errors.Join(err, watchErr)
		}
		made = made.Plus(tally.Counts)
		row := tableRow(fmt.Sprint(minute), whole(float64(tally.Calls())/tally.Elapsed.Seconds()), whole(most.memory/megabyte),
			whole(most.goroutines), whole(most.waiting), whole(most.redis.keys), whole(most.redis.fields), whole(most.redis.bytes/megabyte))
		fmt.Fprint(os.Stderr, row)
		table += row
	}
	return table, made, nil
}

// watch looks at the node and Redis, out of step with the flushes, until done.
func (n node) watch(ctx context.Context, done <-chan struct{}, c *company) (most highs, err error) {
	for {
		select {
		case <-done:
			return most, nil
		case <-time.After(1700 * time.Millisecond):
		}
		metrics, metricsErr := n.metrics(ctx)
		stored, redisErr := c.redisFootprint(ctx)
		memory, memoryErr := metric(metrics, "process_resident_memory_bytes")
		goroutines, goroutinesErr := metric(metrics, "go_goroutines")
		waiting, waitingErr := metric(metrics, "headroom_ledger_waiting_entries")
		if err := errors.Join(metricsErr, redisErr, memoryErr, goroutinesErr, waitingErr); err != nil {
			return most, err
		}
		most = highs{
			max(most.memory, memory), max(most.goroutines, goroutines), max(most.waiting, waiting),
			footprint{max(most.redis.keys, stored.keys), max(most.redis.fields, stored.fields), max(most.redis.bytes, stored.bytes)},
		}
	}
}
