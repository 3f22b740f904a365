//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/bench/load"
	"github.com/headroom/headroom/bench/peers"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/plans"
)

// workload is a company and its traffic.
type workload struct {
	name, title         string
	accounts, endpoints int
	// keysEach is how many keys an account has. Traffic uses the first.
	keysEach int
	// choose returns the source of each call's account.
	choose func(r *rand.Rand, accounts int) func() int
	limits []plans.Limit
	// One account in grantEvery has this many live grants.
	grants, grantEvery int
	kind               callKind
	refusals           refusals
	editsPerSecond     int
	// must is the least share of the standard rate.
	must float64
}

type callKind int

const (
	plainCall callKind = iota
	// heldCall is a hold and its settlement, at one unit more than the estimate.
	heldCall
	idempotentCall
)

type refusals int

const (
	noRefusals refusals = iota
	// mostlySpent has nine accounts in ten over a limit.
	mostlySpent
	unknownKeys
)

// dearCost is the cost of one endpoint in ten. The others cost 1.
const dearCost = 20

func window(limit peers.Limit, algorithm plans.Algorithm) plans.Limit {
	return plans.Limit{Name: limit.Name, Limit: limit.Units, WindowSeconds: int64(limit.Window / time.Second), Algorithm: algorithm}
}

func twoWindows(algorithm plans.Algorithm) []plans.Limit {
	return []plans.Limit{window(peers.Limits[0], algorithm), window(peers.Limits[1], algorithm)}
}

var standard = &workload{
	name: "standard", accounts: 10_000, keysEach: 1, endpoints: 200, limits: twoWindows(plans.Sliding), grants: 1, grantEvery: 10,
	choose: func(r *rand.Rand, accounts int) func() int { return func() int { return r.IntN(accounts) } },
}

func vary(name, title string, change func(*workload)) *workload {
	w := *standard
	w.name, w.title, w.must = name, title, 0.5
	change(&w)
	return &w
}

// widths each differ from the standard workload in one way.
var widths = []*workload{
	vary("zipf", "Zipf traffic", func(w *workload) {
		w.choose = func(r *rand.Rand, accounts int) func() int {
			zipf := rand.NewZipf(r, 1.1, 1, uint64(accounts-1))
			return func() int { return int(zipf.Uint64()) }
		}
	}),
	vary("hot", "One hot account", func(w *workload) {
		w.choose = func(*rand.Rand, int) func() int { return func() int { return 0 } }
	}),
	vary("refused", "Nine calls in ten refused", func(w *workload) { w.refusals = mostlySpent }),
	vary("unknown", "Unknown keys", func(w *workload) { w.refusals = unknownKeys }),
	vary("fixed", "Two `fixed` limits", func(w *workload) { w.limits = twoWindows(plans.Fixed) }),
	vary("bucket", "Two `bucket` limits", func(w *workload) { w.limits = twoWindows(plans.Bucket) }),
	vary("log", "Two `log` limits", func(w *workload) {
		w.limits, w.must = twoWindows(plans.Log), 0.25
		for i := range w.limits {
			w.limits[i].Limit = plans.MaxLogLimit
		}
	}),
	vary("grants", "Four limits, and 16 grants on every account", func(w *workload) {
		w.grants, w.grantEvery = 16, 1
		w.limits = append(twoWindows(plans.Sliding),
			window(peers.Limit{Name: "minute", Units: 300_000_000, Window: time.Minute}, plans.Sliding),
			window(peers.Limit{Name: "daily", Units: 100_000_000_000, Window: 24 * time.Hour}, plans.Sliding))
	}),
	vary("holds", "Holds, each with its settlement", func(w *workload) { w.kind = heldCall }),
	vary("idempotent", "Idempotency keys", func(w *workload) { w.kind, w.must = idempotentCall, 0.25 }),
	vary("endpoints", "5,000 endpoints", func(w *workload) { w.endpoints = 5000 }),
	vary("accounts", "100,000 active accounts", func(w *workload) { w.accounts = 100_000 }),
	vary("edits", "Ten edits a second to every account's plan", func(w *workload) { w.editsPerSecond = 10 }),
}

func (w *workload) plan() plans.Input {
	return plans.Input{Name: "Benchmark", Limits: w.limits, Quota: &plans.Quota{Units: peers.Limits[2].Units}}
}

// isSpent reports whether an account is on the plan that one dear call uses up.
func (w *workload) isSpent(account int) bool { return w.refusals == mostlySpent && account%10 != 0 }

// checkRefusals fails a run that did not measure what its workload is meant to.
func (w *workload) checkRefusals(counts load.Counts) error {
	least, most := 0.0, 0.0
	switch w.refusals {
	case noRefusals:
	case mostlySpent:
		least, most = 0.85, 0.95
	case unknownKeys:
		least, most = 1, 1
	}
	if share := float64(counts.Refused) / float64(counts.Calls()); !(share >= least && share <= most) {
		return fmt.Errorf("%d of %d calls were refused", counts.Refused, counts.Calls())
	}
	return nil
}

func secret(account int) string {
	hash := sha256.Sum256(fmt.Append(nil, account))
	return fmt.Sprintf("hr_%x", hash[:20])
}

// endpoint returns the nth rule, and a path that falls under it.
func endpoint(n int) (endpoints.Input, string) {
	base := fmt.Sprintf("/v1/resource%d", n/4)
	rule := [...]string{"", "/{id}", "/{id}/items", "/{id}/items/{item}"}[n%4]
	path := [...]string{"", "/48213", "/48213/items", "/48213/items/7"}[n%4]
	cost := int64(1)
	if n%10 == 0 {
		cost = dearCost
	}
	return endpoints.Input{Method: "GET", Path: base + rule, Cost: &cost}, base + path
}

// traffic repeats a sequence of calls that is drawn beforehand from a fixed seed.
type traffic struct {
	keys   []string
	routes []load.Call
	picks  [1 << 20]struct{ key, route int32 }
	serial atomic.Uint64
}

func newTraffic(w *workload) *traffic {
	t := new(traffic)
	for account := range w.accounts {
		if w.refusals == unknownKeys {
			account += w.accounts
		}
		t.keys = append(t.keys, secret(account))
	}
	for n := range w.endpoints {
		rule, path := endpoint(n)
		route := load.Call{Path: path, Units: *rule.Cost}
		if w.kind == heldCall {
			route.Units++
		}
		t.routes = append(t.routes, route)
	}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Every run must draw the same calls.
	account := w.choose(random, w.accounts)
	for i := range t.picks {
		t.picks[i].key, t.picks[i].route = int32(account()), random.Int32N(int32(w.endpoints))
	}
	return t
}

func (t *traffic) next() load.Call {
	serial := t.serial.Add(1)
	pick := t.picks[serial%uint64(len(t.picks))]
	call := t.routes[pick.route]
	call.Key, call.Serial = t.keys[pick.key], serial
	return call
}
