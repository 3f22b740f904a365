package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/app/apptest"
)

// Calls come in bursts, so that batches have several and faults find some in flight.
const burstEvery = 100 * time.Millisecond

var web = &http.Client{Timeout: 2 * apptest.Patience, Transport: &http.Transport{MaxIdleConnsPerHost: 32}}

// load is the clients during one fault. They write what they are told in the accounts' books.
type load struct {
	*site
	accounts []*account
	stream   uint64
	// abort ends all calls, if the test fails.
	abort    context.Context //nolint:containedctx // It is the life of the load.
	stop     chan struct{}
	group    sync.WaitGroup
	made     atomic.Uint64
	degraded atomic.Int64
}

func (s *site) startLoad(accounts []*account) {
	l := &load{site: s, accounts: accounts, stream: s.random.Uint64(), abort: s.t.Context(), stop: make(chan struct{})}
	s.load = l
	s.t.Cleanup(l.group.Wait)
	l.group.Go(func() {
		for ticks := time.Tick(burstEvery); l.abort.Err() == nil; {
			select {
			case <-l.stop:
				return
			case <-ticks:
				l.burst(max(1, *rate*int(burstEvery)/int(time.Second)))
			}
		}
	})
}

func (s *site) stopLoad() row {
	close(s.load.stop)
	s.load.group.Wait()
	return row{calls: int64(s.load.made.Load()), degraded: s.load.degraded.Load()}
}

// surge returns while many calls are on their way.
func (s *site) surge() {
	s.load.burst(30)
	time.Sleep(time.Duration(s.random.IntN(3000)) * time.Microsecond)
}

func (l *load) burst(calls int) {
	for range calls {
		number := l.made.Add(1)
		random := rand.New(rand.NewPCG(l.stream, number))
		c := &caller{load: l, random: random, account: l.accounts[random.IntN(len(l.accounts))]}
		l.group.Go(func() {
			switch kind := random.IntN(10); {
			case kind < 4:
				c.forward()
			case kind < 6:
				c.check(0)
			case kind < 8:
				c.check(3600)
			default:
				c.checkOnce(fmt.Sprint(l.stream, "-", number))
			}
		})
	}
}

// caller makes one call, with its repeats and its settlement.
type caller struct {
	*load
	random  *rand.Rand
	account *account
}

// answer is what a client learnt. Without a verdict it cannot tell whether it was charged.
type answer struct {
	by                         *process
	verdict, allowed, degraded bool
	holdID                     string
}

// send asks a node that is in service, as a load balancer would.
func (c *caller) send(method, path string, body []byte, headers ...string) (*process, apptest.Reply, error) {
	for c.abort.Err() == nil {
		p := c.nodes[c.random.IntN(len(c.nodes))].process.Load()
		select {
		case p.inFlight <- struct{}{}:
			if p.shunned.Load() {
				<-p.inFlight
				continue
			}
			reply, err := fetch(c.abort, method, p.CheckURL+path, body, headers...)
			<-p.inFlight
			return p, reply, err
		case <-time.After(10 * time.Millisecond):
		}
	}
	return &process{}, apptest.Reply{}, c.abort.Err()
}

func (c *caller) post(path string, body any) (*process, apptest.Reply, error) {
	encoded, err := json.Marshal(body)
	assert.NoError(c.t, err)
	return c.send(http.MethodPost, path, encoded, "Authorization", "Bearer "+c.token, "Content-Type", "application/json")
}

func fetch(ctx context.Context, method, url string, body []byte, headers ...string) (apptest.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return apptest.Reply{}, err
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := web.Do(request)
	if err != nil {
		return apptest.Reply{}, err
	}
	content, err := io.ReadAll(response.Body)
	return apptest.Reply{Status: response.StatusCode, Header: response.Header, Body: string(content)}, errors.Join(err, response.Body.Close())
}

// note counts degraded answers and the failures of a stopping node, and fails the test for a call that a running one dropped.
func (c *caller) note(a answer, status int, err error) answer {
	if a.degraded {
		c.degraded.Add(1)
	}
	if err != nil && !a.by.killed.Load() && !a.by.stopping.Load() && c.abort.Err() == nil {
		c.t.Errorf("a running node dropped a call: %v", err)
	}
	if status >= http.StatusInternalServerError && a.by.stopping.Load() {
		a.by.failed.Add(1)
	}
	return a
}

func (c *caller) forward() {
	path, cost := "/item", int64(1)
	if c.random.IntN(4) == 0 {
		path, cost = "/report", 20
	}
	by, reply, err := c.send(http.MethodGet, "/v1/auth/forward", nil, "X-API-Key", c.account.secret, "X-Forwarded-Method", "GET", "X-Forwarded-Uri", path)
	a := answer{by: by, verdict: err == nil, allowed: reply.Status == http.StatusOK, degraded: reply.Header.Get(client.HeaderDegraded) != ""}
	if a.allowed {
		assert.Equal(c.t, strconv.FormatInt(cost, 10), reply.Header.Get("X-RateLimit-Cost"))
	}
	c.account.write(c.note(a, reply.Status, err), cost)
}

func (c *caller) ask(request client.Request) answer {
	by, reply, err := c.post("/v1/check", request)
	var d client.Decision
	verdict := err == nil && reply.Status == http.StatusOK && assert.NoError(c.t, json.Unmarshal([]byte(reply.Body), &d))
	return c.note(answer{
		by: by, verdict: verdict, allowed: d.Allowed, holdID: d.HoldID,
		degraded: d.Headers.Get(client.HeaderDegraded) != "" || d.Reason == client.Unavailable,
	}, max(reply.Status, d.Status), err)
}

func (c *caller) request(holdSeconds int) client.Request {
	return client.Request{Key: c.account.secret, Method: "GET", Path: "/item", Cost: new(c.random.Int64N(14)), HoldSeconds: holdSeconds}
}

func (c *caller) check(holdSeconds int) {
	request := c.request(holdSeconds)
	a := c.ask(request)
	if c.account.write(a, *request.Cost); a.allowed && holdSeconds > 0 {
		c.settle(a.holdID, *request.Cost)
	}
}

// checkOnce sends a check at least twice, and until it knows what became of it.
func (c *caller) checkOnce(key string) {
	request := c.request(3600 * c.random.IntN(2))
	request.IdempotencyKey = key
	var first answer
	for attempt, unsure := 0, false; (attempt < 2 || unsure) && c.abort.Err() == nil; attempt++ {
		a := c.ask(request)
		if a.allowed && !first.allowed {
			first = a
		}
		if unsure = !first.allowed && (!a.verdict || (unsure && a.degraded)); unsure {
			time.Sleep(burstEvery)
		}
	}
	if first.allowed {
		if c.account.write(first, *request.Cost); request.HoldSeconds > 0 {
			c.settle(first.holdID, *request.Cost)
		}
	}
}

// settle sends a settlement until a node confirms it, and sometimes once more.
func (c *caller) settle(holdID string, estimate int64) {
	time.Sleep(time.Duration(c.random.IntN(200)) * time.Millisecond)
	cost := c.random.Int64N(18)
	for confirmed, wanted := 0, 1+c.random.IntN(2); confirmed < wanted && c.abort.Err() == nil; {
		by, reply, err := c.post("/v1/settle", map[string]any{"hold_id": holdID, "cost": cost})
		c.note(answer{by: by}, reply.Status, err)
		switch {
		case err != nil || reply.Status == http.StatusServiceUnavailable || reply.Status == http.StatusRequestTimeout:
			time.Sleep(burstEvery)
		case !assert.Equal(c.t, http.StatusOK, reply.Status, reply.Body):
			return
		case confirmed == 0:
			c.account.correct(cost - estimate)
			fallthrough
		default:
			confirmed++
		}
	}
}
