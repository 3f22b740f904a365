package policy

import (
	"sync"

	"github.com/headroom/headroom/internal/usage"
)

// mostRemembered bounds what an account with many capped keys takes.
const mostRemembered = 2*MostGrants + 56

// Memory is what this node last knew of an account's counters. It stands in
// for Redis, or for Postgres, while that is down. Hold the lock to use it.
type Memory struct {
	sync.Mutex
	known []remembered
}

type remembered struct {
	counter usage.Counter
	used    int64
	order   int64
}

// Used returns the last known value of a counter.
func (m *Memory) Used(counter usage.Counter) (used int64, known bool) {
	if i := m.index(counter); i >= 0 {
		return m.known[i].used, true
	}
	return 0, false
}

// Add changes a counter, if it is known.
func (m *Memory) Add(counter usage.Counter, units int64) {
	if i := m.index(counter); i >= 0 {
		m.known[i].used += units
	}
}

// Remember keeps the value of a counter, in place of an earlier period's or of
// one that is not later in order.
func (m *Memory) Remember(counter usage.Counter, used, order int64) {
	for i := range m.known {
		if old := &m.known[i]; old.counter.Kind == counter.Kind && old.counter.Ref == counter.Ref {
			if old.counter.Period < counter.Period || (old.counter.Period == counter.Period && old.order <= order) {
				*old = remembered{counter, used, order}
			}
			return
		}
	}
	if len(m.known) == mostRemembered {
		m.known = m.known[:0]
	}
	m.known = append(m.known, remembered{counter, used, order})
}

func (m *Memory) index(counter usage.Counter) int {
	for i := range m.known {
		if m.known[i].counter == counter {
			return i
		}
	}
	return -1
}
