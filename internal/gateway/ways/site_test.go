package ways_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/app/apptest"
)

const keySources = client.DefaultKeySources + ",query:api_key"

// site is the real program on stores of its own, and an API to put it in front of.
type site struct {
	apptest.Client
	node         *apptest.Process
	stores       *apptest.Stores
	backend      *httptest.Server
	serviceToken string
	accounts     atomic.Int64
}

func newSite(t *testing.T) *site {
	s := &site{stores: apptest.NewStores(t), backend: httptest.NewServer(backend())}
	t.Cleanup(s.backend.Close)
	s.serviceToken = s.stores.Token(t, "service")
	s.node = s.stores.Serve(t, "--key-sources="+keySources, "--on-redis-failure=closed",
		"--proxy-listen=127.0.0.1:0", "--proxy-upstream="+s.backend.URL)
	s.Client = s.node.Client
	s.Put(t, "/endpoints", `{"default_cost":1,"endpoints":[
		{"method":"GET","path":"/reports/{id}","cost":20},
		{"method":"POST","path":"/orders","cost":5},
		{"method":"GET","path":"/free","cost":0},
		{"method":"GET","path":"/health","public":true}]}`)
	return s
}

// seen is what the backend got. The examples report the first two fields.
type seen struct {
	Account string      `json:"account"`
	KeyID   string      `json:"key_id"`
	Method  string      `json:"method"`
	Target  string      `json:"target"`
	Header  http.Header `json:"header"`
	Bytes   int64       `json:"bytes"`
	Peer    string      `json:"peer"`
}

// backend answers as the examples do. Also, /status/N has that status, and
// /socket is a WebSocket that says the account's name.
func backend() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		account := r.Header.Get(client.HeaderAccount)
		size, _ := io.Copy(io.Discard, r.Body)
		if status, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/status/")); err == nil {
			w.Header().Set(client.HeaderRetryAfter, "77")
			http.Error(w, "the backend's own", status)
			return
		}
		switch r.URL.Path {
		case "/fail":
			w.WriteHeader(http.StatusInternalServerError)
		case "/rows":
			count, _ := strconv.ParseInt(r.URL.Query().Get("count"), 10, 64)
			client.SetCost(r.Context(), count)
			w.Header().Set("X-Headroom-Cost", strconv.FormatInt(count, 10))
		case "/socket":
			if socket, err := websocket.Accept(w, r, nil); err == nil {
				_ = socket.Write(r.Context(), websocket.MessageText, []byte(account))
				_ = socket.CloseNow()
			}
			return
		}
		_ = json.NewEncoder(w).Encode(seen{account, r.Header.Get(client.HeaderKeyID), r.Method, r.RequestURI, r.Header, size, r.RemoteAddr})
	})
}

// together runs subtests at once. They mostly wait, so the few places that
// t.Parallel has would make them slow.
type together struct{ sync.WaitGroup }

func (g *together) run(t *testing.T, name string, test func(*testing.T)) {
	g.Go(func() { t.Run(name, test) })
}

// entry is a way in that serves a site.
type entry struct {
	way
	running
	site *site
}

// eachWay starts every way in, and runs test on them all at once.
func (s *site) eachWay(t *testing.T, test func(*testing.T, entry)) {
	var group together
	defer group.Wait()
	for _, w := range allWays {
		group.run(t, w.name, func(t *testing.T) { test(t, s.enter(t, w)) })
	}
}

func (s *site) enter(t *testing.T, w way) entry { return entry{w, w.start(t, s), s} }

// partner is an account with a plan of its own, calling through one way in.
type partner struct {
	entry
	t    *testing.T
	slug string
	key  apptest.Created
}

// partner takes the members of a plan, apart from its name.
func (e entry) partner(t *testing.T, plan string) *partner {
	p := &partner{entry: e, t: t, slug: fmt.Sprintf("%s-%d", e.name, e.site.accounts.Add(1))}
	p.key = e.site.Partner(t, p.slug, `{"name":"`+p.slug+`",`+plan+`}`)
	p.sync()
	return p
}

// change calls the management API, where {account} and {key} are the partner's.
func (p *partner) change(method, path, body string) apptest.Created {
	p.t.Helper()
	path = strings.NewReplacer("{account}", p.slug, "{key}", p.key.ID).Replace(path)
	created := apptest.Decode[apptest.Created](p.t, p.site.API(p.t, method, path, body))
	p.sync()
	return created
}

// sync waits until the way in knows of every change so far, which it does once
// it knows a key that was made after them.
func (p *partner) sync() {
	if p.node == nil {
		return
	}
	marker := p.site.Partner(p.t, fmt.Sprintf("marker-%d", p.site.accounts.Add(1)), `{"name":"Marker"}`)
	require.Eventually(p.t, func() bool {
		decision, err := p.node.Check(p.t.Context(), client.Request{Key: marker.Secret, Method: http.MethodGet, Path: "/"})
		return err == nil && decision.Reason != client.KeyInvalid
	}, apptest.Patience, apptest.Tick)
}

// call is one request. Its target and header names are sent as written.
type call struct {
	method, target, body string
	header               http.Header
}

// reply is a response, with assertions.
type reply struct {
	apptest.Reply
	t *testing.T
}

func (p *partner) get(target string) reply { return p.send(call{target: target}) }

// send adds the partner's key to a call.
func (p *partner) send(c call) reply {
	p.t.Helper()
	header := http.Header{"X-API-Key": {p.key.Secret}}
	maps.Copy(header, c.header)
	c.header = header
	return p.sendAsIs(c)
}

func (p *partner) sendAsIs(c call) reply {
	p.t.Helper()
	request, err := http.NewRequestWithContext(patiently(p.t), cmp.Or(c.method, http.MethodGet), p.url+c.target, strings.NewReader(c.body))
	require.NoError(p.t, err)
	if c.header != nil {
		request.Header = c.header
	}
	// A new connection each time, so that net/http never repeats a call.
	response, err := (&http.Transport{DisableKeepAlives: c.header["Connection"] == nil}).RoundTrip(request)
	require.NoError(p.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(p.t, err)
	return reply{apptest.Reply{Status: response.StatusCode, Header: response.Header, Body: string(body)}, p.t}
}

// billed waits until the ledger holds exactly this for the partner.
func (p *partner) billed(requests, units, refused int64) {
	p.t.Helper()
	type totals struct{ requests, units, refused int64 }
	want, got := totals{requests, units, refused}, totals{}
	for deadline := time.Now().Add(apptest.Patience); time.Now().Before(deadline); time.Sleep(10 * apptest.Tick) {
		usage := p.site.Usage(p.t, p.slug)
		got = totals{usage.Requests, usage.Units, usage.Refused}
		if got == want || got.requests > requests || got.refused > refused {
			break
		}
	}
	assert.Equal(p.t, want, got, "the ledger")
}

// has requires each header, given as name and value, exactly once; "" means absent.
func (r reply) has(pairs ...string) reply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if name, value := pairs[i], pairs[i+1]; value == "" {
			assert.Empty(r.t, r.Header.Values(name), name)
		} else {
			assert.Equal(r.t, []string{value}, r.Header.Values(name), name)
		}
	}
	return r
}

func (r reply) number(name string) int64 {
	r.t.Helper()
	require.Len(r.t, r.Header.Values(name), 1, name)
	n, err := strconv.ParseInt(r.Header.Get(name), 10, 64)
	require.NoError(r.t, err, name)
	return n
}

func (r reply) allowed() reply {
	r.t.Helper()
	require.Equal(r.t, http.StatusOK, r.Status, r.Body)
	return r.has(client.HeaderReason, "", client.HeaderRetryAfter, "", client.HeaderAccount, "", client.HeaderKeyID, "", client.HeaderDegraded, "")
}

func (r reply) seen() seen {
	r.t.Helper()
	return apptest.Decode[seen](r.t, r.allowed().Reply)
}

func (r reply) refused(status int, reason client.Reason) reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, r.Body)
	assert.Contains(r.t, r.Header.Get("Content-Type"), client.ProblemContentType)
	var problem struct {
		Status int
		Reason client.Reason
	}
	require.NoError(r.t, json.Unmarshal([]byte(r.Body), &problem), r.Body)
	assert.Equal(r.t, status, problem.Status)
	assert.Equal(r.t, reason, problem.Reason)
	switch status {
	case http.StatusUnauthorized:
		r.has(client.HeaderAuthenticate, "Bearer", client.HeaderRetryAfter, "")
	case http.StatusTooManyRequests:
		assert.Positive(r.t, r.number(client.HeaderRetryAfter))
		r.has(client.HeaderReset, r.Header.Get(client.HeaderRetryAfter))
	default:
		r.has(client.HeaderRetryAfter, "")
	}
	return r.has(client.HeaderReason, string(reason))
}
