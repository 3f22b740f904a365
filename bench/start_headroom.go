//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"

	"github.com/headroom/headroom/bench/load"
	"github.com/headroom/headroom/client"
)

// root is Headroom's module, from the folder that the benchmark runs in.
const root = ".."

const degradedMetric = "headroom_degraded_decisions_total"

// metric returns the value of a metric that has no labels.
func metric(metrics []byte, name string) (float64, error) {
	match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(metrics)
	if match == nil {
		return 0, errors.New("the node's metrics lack " + name)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}

// checkNotDegraded reads a node's own count, which no gateway can hide.
func checkNotDegraded(metrics []byte) error {
	count, err := metric(metrics, degradedMetric)
	if count != 0 {
		return fmt.Errorf("%.0f decisions were degraded: is the machine busy?", count)
	}
	return err
}

// joinCompany has the turn checked against its workload's ledger.
func (t *turn) joinCompany(ctx context.Context) (*company, error) {
	c, err := t.company(ctx, t.workload)
	if err != nil {
		return nil, err
	}
	if c.editsPerSecond > 0 {
		t.alongside = c.edit
	}
	t.whenDown, err = c.watchLedger(ctx)
	return c, err
}

// node is a running `headroom serve`.
type node struct {
	pid          int
	pages, check netip.AddrPort
	token        string
}

// serveHeadroom starts the shipped binary, and sets only where things are.
func (t *turn) serveHeadroom(ctx context.Context, flags ...string) (n node, err error) {
	binary, err := t.build(ctx, root, "./cmd/web")
	if err != nil {
		return n, err
	}
	c, err := t.joinCompany(ctx)
	if err != nil {
		return n, err
	}
	n.token = c.token
	if n.check, err = freeAddress(ctx); err != nil {
		return n, err
	}
	if n.pages, err = freeAddress(ctx); err != nil {
		return n, err
	}
	n.pid, err = t.launch(ctx, server{address: n.check, exitsCleanly: true, argv: append([]string{
		binary, "serve", "--database-url", c.databaseURL, "--redis-url", c.redisURL, "--data-dir", t.dir,
		"--listen", n.pages.String(), "--check-listen", n.check.String(),
	}, flags...)})
	if err != nil {
		return n, err
	}
	t.owners[n.pid] = nodePart
	t.whileUp = func(ctx context.Context, _ load.Counts) error { return n.checkMetrics(ctx) }
	// A node takes its ports before it loads its policy, and answers once it has.
	return n, n.checkMetrics(ctx)
}

func (n node) checkMetrics(ctx context.Context) error {
	metrics, err := n.metrics(ctx)
	if err != nil {
		return err
	}
	return checkNotDegraded(metrics)
}

func (n node) metrics(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+n.check.String()+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	return io.ReadAll(reply.Body)
}

// startListener calls the enforcement listener directly.
func startListener(dialect load.Dialect) starter {
	return func(ctx context.Context, t *turn) error {
		n, err := t.serveHeadroom(ctx)
		t.driveHTTP(n.check, dialect)
		return err
	}
}

func startCheck(ctx context.Context, t *turn) error {
	n, err := t.serveHeadroom(ctx)
	t.driveHTTP(n.check, jsonCheck(n.token, t.workload.kind))
	return err
}

func startEmbedded(ctx context.Context, t *turn) error {
	c, err := t.joinCompany(ctx)
	if err != nil {
		return err
	}
	embedded, err := c.embed(ctx, 0)
	if err != nil {
		return err
	}
	t.onStop(func() error { return closeNode(ctx, embedded) })
	t.whileUp = func(context.Context, load.Counts) error {
		metrics, err := testutil.CollectAndFormat(embedded.Collector(), expfmt.TypeTextPlain, degradedMetric)
		if err != nil {
			return err
		}
		return checkNotDegraded(metrics)
	}
	t.driveInProcess(decideWith(embedded, c.kind))
	return nil
}

func decideWith(checker client.Checker, kind callKind) load.Decide {
	return func(ctx context.Context, call load.Call) (bool, error) {
		request := client.Request{Key: call.Key, Method: http.MethodGet, Path: call.Path}
		switch kind {
		case plainCall:
		case heldCall:
			request.HoldSeconds = holdSeconds
		case idempotentCall:
			request.IdempotencyKey = strconv.FormatUint(call.Serial, 10)
		}
		decision, err := checker.Check(ctx, request)
		if decision.Allowed && kind == heldCall {
			err = checker.Settle(ctx, decision.HoldID, call.Units)
		}
		return decision.Allowed, err
	}
}
