package policy

import (
	"sync"

	"github.com/headroom/headroom/internal/usage"
)

// mostRemembered bounds the counters of grants and key caps that an account's memory holds.
const mostRemembered = 10_000

// Memory is what this node last knew of an account's counters. It stands in
// for Redis, or for Postgres, while that is down. Hold the lock to use it.
type Memory struct {
	sync.Mutex
	included, overage remembered
	// others has each counter without its period, so a new period replaces the last.
	others map[usage.Counter]*remembered
}

type remembered struct {
	known               bool
	period, used, order int64
}

// Used returns the last known value of a counter.
func (m *Memory) Used(counter usage.Counter) (used int64, known bool) {
	if r := m.of(counter); r.known && r.period == counter.Period {
		return r.used, true
	}
	return 0, false
}

// Add changes a counter, if it is known.
func (m *Memory) Add(counter usage.Counter, units int64) {
	if r := m.of(counter); r.known && r.period == counter.Period {
		r.used += units
	}
}

// Remember keeps the value of a counter, in place of an earlier period's or of
// one that is not later in order.
func (m *Memory) Remember(counter usage.Counter, used, order int64) {
	if r := m.of(counter); r.period < counter.Period || (r.period == counter.Period && r.order <= order) {
		*r = remembered{true, counter.Period, used, order}
	}
}

func (m *Memory) of(counter usage.Counter) *remembered {
	switch counter.Kind {
	case usage.Included:
		return &m.included
	case usage.Overage:
		return &m.overage
	default:
	}
	counter.Period = 0
	if m.others[counter] == nil {
		if m.others == nil || len(m.others) == mostRemembered {
			m.others = map[usage.Counter]*remembered{}
		}
		m.others[counter] = &remembered{}
	}
	return m.others[counter]
}
