package enforce_test

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/endpoints"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/plans"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/internal/usage"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	admin      = access.System()
	background = context.Background()
)

// Tests wait this long for what a guarantee promises much sooner, so that a busy machine fails none.
const patience, glance = 30 * time.Second, 10 * time.Millisecond

// world is one installation: its stores, its clock, and the nodes that hear of each change at once.
type world struct {
	t     *testing.T
	store *change.Store
	clock *testenv.Clock
	redis *testenv.Deployment
	nodes []*node
	slugs atomic.Int64
}

type node struct {
	*enforce.Enforcer
	// toRedis and toPostgres carry all the node's traffic.
	toRedis, toPostgres *testenv.Relay
}

// newWorld runs on the topology that HEADROOM_TEST_REDIS names.
func newWorld(t *testing.T) *world {
	t.Helper()
	return newWorldOn(t, testenv.Layout{Topology: testenv.ChosenTopology()})
}

func newWorldOn(t *testing.T, layout testenv.Layout) *world {
	t.Helper()
	w := &world{t: t, redis: testenv.Deploy(t, layout)}
	w.store, w.clock = testenv.Store(t)
	w.store.Published = func(ctx context.Context) {
		for _, n := range w.nodes {
			n.Sync(ctx)
		}
	}
	return w
}

// start adds a node that hears of each change before the change returns.
func (w *world) start(options ...func(*enforce.Config)) *node {
	n := w.startApart(options...)
	w.nodes = append(w.nodes, n)
	return n
}

// startApart opens a node that must find out about changes by itself.
func (w *world) startApart(options ...func(*enforce.Config)) *node {
	w.t.Helper()
	n := &node{toRedis: testenv.NewRelay(w.t), toPostgres: testenv.NewRelay(w.t)}
	poolConfig := w.store.Pool.Config()
	poolConfig.ConnConfig.DialFunc = n.toPostgres.Dial
	pool, err := pgxpool.NewWithConfig(background, poolConfig)
	require.NoError(w.t, err)
	config := enforce.Config{
		Pool: pool, RedisURL: w.redis.URL, RedisMode: w.redis.Mode, RedisDialer: n.toRedis.Dial,
		Clock: w.clock.Now, RedisTimeout: patience,
		Logger: slog.New(slog.NewTextHandler(w.t.Output(), nil)),
	}
	for _, option := range options {
		option(&config)
	}
	n.Enforcer, err = enforce.Open(background, config)
	require.NoError(w.t, err)
	w.t.Cleanup(func() {
		n.toRedis.Set(testenv.Passing)
		n.toPostgres.Set(testenv.Passing)
		assert.NoError(w.t, n.Close(background))
		pool.Close()
	})
	return n
}

// impatient makes a node give up on Redis as soon as it does by default.
func impatient(c *enforce.Config) { c.RedisTimeout = 0 }

func (w *world) flush() {
	w.t.Helper()
	for _, n := range w.nodes {
		require.NoError(w.t, n.Flush(background))
	}
}

func (w *world) endpoints(defaultCost int64, rules ...endpoints.Input) {
	w.t.Helper()
	_, err := endpoints.New(w.store).Replace(background, admin, endpoints.CatalogInput{DefaultCost: &defaultCost, Endpoints: rules})
	require.NoError(w.t, err)
}

func (w *world) savePlan(slug string, plan plans.Input) {
	w.t.Helper()
	plan.Name = slug
	_, err := plans.New(w.store).Put(background, admin, slug, plan)
	require.NoError(w.t, err)
}

// partner is an account, with a plan of the same slug and a first key.
type partner struct {
	*world
	accounts.Account
	key
}

type key struct {
	keyID  int64
	secret string
}

func (w *world) partner(plan plans.Input, edits ...func(*accounts.Input)) *partner {
	w.t.Helper()
	slug := fmt.Sprint("partner-", w.slugs.Add(1))
	w.savePlan(slug, plan)
	in := accounts.Input{Name: &slug, Plan: &slug}
	for _, edit := range edits {
		edit(&in)
	}
	saved, err := accounts.New(w.store).Put(background, admin, slug, in)
	require.NoError(w.t, err)
	p := &partner{world: w, Account: saved.Account}
	p.key = p.newKey(keys.Input{})
	return p
}

func (p *partner) newKey(in keys.Input) key {
	p.t.Helper()
	in.Name = "test"
	issued, err := keys.New(p.store).Create(background, admin, p.ID, in)
	require.NoError(p.t, err)
	return key{issued.ID, *issued.Secret}
}

func (p *partner) edit(in accounts.Input) {
	p.t.Helper()
	_, err := accounts.New(p.store).Put(background, admin, p.Slug, in)
	require.NoError(p.t, err)
}

func (p *partner) setCap(k key, units *int64) {
	p.t.Helper()
	_, err := keys.New(p.store).Update(background, admin, k.keyID, keys.Update{Cap: keys.Set(units)})
	require.NoError(p.t, err)
}

func (p *partner) grant(in grants.Input) int64 {
	p.t.Helper()
	in.Reason = "test"
	granted, err := grants.New(p.store).Submit(background, admin, p.ID, in)
	require.NoError(p.t, err)
	return granted.Grant.ID
}

func (p *partner) changePlan(plan plans.Input, effective string) {
	p.t.Helper()
	slug := fmt.Sprint("plan-", p.slugs.Add(1))
	p.savePlan(slug, plan)
	_, err := accounts.New(p.store).ChangePlan(background, admin, p.Slug, accounts.PlanChangeInput{Plan: slug, Effective: effective})
	require.NoError(p.t, err)
}

// ledger returns what is in the ledger for the period that holds at, without flushing.
func (p *partner) ledger(at time.Time) usage.Totals {
	p.t.Helper()
	period := usage.AccountPeriod{Account: p.ID, Period: p.Calendar.At(at).Start.Unix()}
	totals, err := usage.ReadTotals(background, p.store.Pool, []usage.AccountPeriod{period})
	require.NoError(p.t, err)
	return totals[period]
}

func (p *partner) totals() usage.Totals {
	p.t.Helper()
	p.flush()
	return p.ledger(p.clock.Now())
}

func (p *partner) awaitUnits(units int64) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		assert.Equal(t, units, p.ledger(p.clock.Now()).Units())
	}, patience, glance)
}

// awaitLeft waits until Redis, asked through n, has so much of the quota left.
func (p *partner) awaitLeft(n *node, units int64) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		var d enforce.Decision
		p.clock.Advance(100 * time.Millisecond)
		if u := n.Usage(background, p.secret, &d); assert.True(t, d.Allowed && !d.Degraded) {
			assert.Equal(t, units, u.Quota.Remaining)
		}
	}, patience, glance)
}

func (k key) request(cost int64) client.Request {
	return client.Request{Key: k.secret, Method: "GET", Path: "/", Cost: &cost}
}

func (w *world) check(n *node, req client.Request) client.Decision {
	w.t.Helper()
	d, err := n.Check(background, req)
	require.NoError(w.t, err)
	return d
}

// call makes one call with the partner's first key, on the first node.
func (p *partner) call(cost int64) client.Decision {
	p.t.Helper()
	return p.check(p.nodes[0], p.request(cost))
}

// storm makes calls from many clients at once, over all nodes, and counts those that pass.
func (p *partner) storm(calls, clients int, cost int64) int {
	var allowed, made atomic.Int64
	var group sync.WaitGroup
	for i := range clients {
		group.Go(func() {
			for made.Add(1) <= int64(calls) {
				d, err := p.nodes[i%len(p.nodes)].Check(background, p.request(cost))
				if assert.NoError(p.t, err) && d.Allowed {
					allowed.Add(1)
				}
			}
		})
	}
	group.Wait()
	return int(allowed.Load())
}

func number(d client.Decision, header string) int64 {
	n, err := strconv.ParseInt(d.Headers.Get(header), 10, 64)
	if err != nil {
		return -1
	}
	return n
}

func quota(units int64) plans.Input { return plans.Input{Quota: &plans.Quota{Units: units}} }

func limited(algorithm plans.Algorithm, limit, windowSeconds int64) plans.Input {
	return plans.Input{Limits: []plans.Limit{{Name: "rate", Limit: limit, WindowSeconds: windowSeconds, Algorithm: algorithm}}}
}

var algorithms = []plans.Algorithm{plans.Sliding, plans.Fixed, plans.Bucket, plans.Log}
