package chaos

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/billing"
	"github.com/headroom/headroom/internal/enforce"
)

// account is a partner, and its clients' own book of what they were allowed.
type account struct {
	slug, secret string
	terms

	mu           sync.Mutex
	calls, units int64
	// audited is units as of the last audit.
	audited int64
	// inFlight is the cost of each call since then that a killed node did not answer.
	inFlight []int64
}

func (a *account) write(answer answer, cost int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case answer.allowed:
		a.calls, a.units = a.calls+1, a.units+cost
	case !answer.verdict && answer.by.killed.Load():
		a.inFlight = append(a.inFlight, cost)
	}
}

func (a *account) correct(difference int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.units += difference
}

// explains reports whether some of the calls in flight are exactly what the ledger has more.
func (a *account) explains(ledger billing.Usage) bool {
	type sum struct{ calls, units int64 }
	sums := map[sum]bool{{a.calls, a.units}: true}
	for _, cost := range a.inFlight {
		for _, before := range slices.Collect(maps.Keys(sums)) {
			sums[sum{before.calls + 1, before.units + cost}] = true
		}
	}
	return sums[sum{ledger.Requests, ledger.Units}]
}

func (s *site) read(url string, into any, headers ...string) bool {
	reply, err := fetch(s.t.Context(), http.MethodGet, url, nil, headers...)
	return err == nil && reply.Status == http.StatusOK && json.Unmarshal([]byte(reply.Body), into) == nil
}

// isZero reports whether all the named gauges of a node are.
func (s *site) isZero(n *node, gauges ...string) bool {
	reply, err := fetch(s.t.Context(), http.MethodGet, n.process.Load().CheckURL+"/metrics", nil)
	return err == nil && !slices.ContainsFunc(gauges, func(gauge string) bool { return !strings.Contains(reply.Body, "\nheadroom_"+gauge+" 0\n") })
}

func (s *site) awaitRedis() {
	s.redis.AwaitHealth()
	for _, n := range s.nodes {
		s.await("a node decides in Redis again", func() bool { return s.isZero(n, "redis_shards_down") })
	}
}

// flushed reports whether no usage waits in a node or in a journal in Redis.
func (s *site) flushed() bool {
	if slices.ContainsFunc(s.nodes, func(n *node) bool { return !s.isZero(n, "ledger_waiting_entries") }) {
		return false
	}
	for _, server := range s.redis.Primaries() {
		for _, shard := range server.Client.Keys(s.t.Context(), "headroom:*}").Val() {
			if server.Client.HGet(s.t.Context(), shard, "open").Val() != "" {
				return false
			}
		}
	}
	return true
}

// compare returns an account's ledger, and what is wrong with it or with Redis.
func (s *site) compare(a *account) (ledger billing.Usage, wrong string) {
	api := s.admin()
	s.await("the ledger can be read", func() bool {
		return s.read(api.URL+"/api/v1/accounts/"+a.slug+"/usage", &ledger, "Authorization", "Bearer "+s.token)
	})
	var redis enforce.Usage
	switch {
	case !a.explains(ledger):
		return ledger, fmt.Sprintf("clients counted %d units in %d calls, with %v in flight; the ledger has %d in %d",
			a.units, a.calls, a.inFlight, ledger.Units, ledger.Requests)
	case ledger.Included > a.quota || ledger.Granted > a.grant || ledger.Overage > a.ceiling:
		return ledger, fmt.Sprintf("the ledger has %+v, past the terms %+v", ledger.Classes, a.terms)
	case !s.read(api.CheckURL+"/v1/usage", &redis, "X-API-Key", a.secret) || redis.Degraded:
		return ledger, "Redis cannot be read"
	case redis.Quota.Remaining != a.quota-ledger.Included+a.grant-ledger.Granted || redis.Quota.OverageUnits != ledger.Overage:
		return ledger, fmt.Sprintf("Redis has %+v, and the ledger %+v", *redis.Quota, ledger.Classes)
	case a.cap > 0 && redis.KeyCap.Remaining != max(0, a.cap-ledger.Units):
		return ledger, fmt.Sprintf("Redis has %d of a cap of %d left, and the ledger %d units", redis.KeyCap.Remaining, a.cap, ledger.Units)
	default:
		return ledger, ""
	}
}

// audit waits until all usage has landed and compares it with the books. These
// then start again from the ledger, so that a fault is not blamed for an earlier one.
func (s *site) audit(when string, accounts []*account) (found row) {
	s.await("all usage has landed", s.flushed)
	// A difference counts only if it lasts, as Redis follows the ledger by a second or so.
	deadline := time.Now().Add(apptest.Patience / 3)
	for _, a := range accounts {
		ledger, wrong := s.compare(a)
		for ; wrong != "" && time.Now().Before(deadline); ledger, wrong = s.compare(a) {
			time.Sleep(2 * burstEvery)
		}
		if wrong != "" {
			s.t.Errorf("after %s, at %s, on account %s: %s", when, time.Now().Format(time.TimeOnly), a.slug, wrong)
		}
		found.units += a.units - a.audited
		switch more := ledger.Units - a.units; {
		case a.explains(ledger):
			found.inFlight += more
		case more > 0:
			found.doubled += more
		default:
			found.lost -= more
		}
		a.calls, a.units, a.audited, a.inFlight = ledger.Requests, ledger.Units, ledger.Units, nil
	}
	return found
}
