//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/prometheus/procfs"
	"github.com/redis/go-redis/v9"

	"github.com/headroom/headroom/bench/load"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/auth"
)

const (
	sizeKeysEach = 4
	sizeLoad     = 12 * time.Second
	sizeEdits    = 31
	megabyte     = 1e6
)

// measureSizes runs the standard workload on ever larger installations, in which every account is active.
func (l *lab) measureSizes(ctx context.Context) (string, error) {
	table := tableRow("Keys", "Accounts", "Ready in, s", "Peak memory, MB", "Decisions a second", "An edit, ms", "Redis bytes for an account") +
		"|--:|--:|--:|--:|--:|--:|--:|\n"
	for _, keys := range []int{1000, 10_000, 100_000, 1_000_000} {
		fmt.Fprintln(os.Stderr, "Size:", keys, "keys")
		w := vary(fmt.Sprint("size", keys), "", func(w *workload) { w.accounts, w.keysEach = keys/sizeKeysEach, sizeKeysEach })
		t := l.newTurn(w, "")
		cells, made, err := t.measureSize(ctx)
		if err := t.finish(ctx, made, err); err != nil {
			return table, err
		}
		table += tableRow(append([]string{whole(float64(keys)), whole(float64(w.accounts))}, cells...)...)
	}
	return table, nil
}

func (t *turn) measureSize(ctx context.Context) (cells []string, made load.Counts, err error) {
	c, err := t.company(ctx, t.workload)
	if err != nil {
		return nil, made, err
	}
	_, token, err := auth.New(c.store).CreateToken(ctx, access.System(), auth.NewToken{Name: "Edits", Role: access.Admin})
	_, buildErr := t.build(ctx, root, "./cmd/web")
	if err = errors.Join(err, buildErr); err != nil {
		return nil, made, err
	}

	start := time.Now()
	n, err := t.serveHeadroom(ctx)
	if err != nil {
		return nil, made, err
	}
	ready := time.Since(start)
	t.driveHTTP(n.check, forwardAuth)
	tally, err := t.drive(ctx, load.Shape{Callers: manyConnections, Duration: sizeLoad})
	if err != nil {
		return nil, made, err
	}
	// The journal is empty once the node has flushed.
	time.Sleep(time.Second)
	edit, editErr := n.timeEdits(ctx, token)
	peak, peakErr := peakMemory(n.pid)
	stored, redisErr := c.redisFootprint(ctx)
	return []string{
		fmt.Sprintf("%.1f", ready.Seconds()), whole(peak / megabyte), whole(float64(tally.Calls()) / tally.Elapsed.Seconds()),
		fmt.Sprintf("%.1f", edit.Seconds()*1000), whole(stored.bytes / float64(c.accounts)),
	}, tally.Counts, errors.Join(editErr, peakErr, redisErr)
}

// timeEdits returns the median time to revoke a key, which holds on the node when it answers.
func (n node) timeEdits(ctx context.Context, token string) (time.Duration, error) {
	var times []time.Duration
	for key := 1; key <= sizeEdits; key++ {
		start := time.Now()
		if _, err := callAPI[struct{}](ctx, http.MethodPost, fmt.Sprintf("http://%s/api/v1/keys/%d/revoke", n.pages, key), token, nil); err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}

func peakMemory(pid int) (float64, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return float64(status.VmHWM), err
}

// footprint is what a company has in Redis.
type footprint struct{ keys, fields, bytes float64 }

func (c *company) redisFootprint(ctx context.Context) (f footprint, err error) {
	options, err := redis.ParseURL(c.redisURL)
	if err != nil {
		return f, err
	}
	client := redis.NewClient(options)
	defer client.Close()
	keys, err := client.Keys(ctx, "*").Result()
	for _, key := range keys {
		const everyField = 0
		bytes, usageErr := client.MemoryUsage(ctx, key, everyField).Result()
		fields, lengthErr := client.HLen(ctx, key).Result()
		f, err = footprint{f.keys + 1, f.fields + float64(fields), f.bytes + float64(bytes)}, errors.Join(err, usageErr, lengthErr)
	}
	return f, err
}
