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
	// others has grants and caps by their kind and id, so a new period replaces the last.
	others map[int64]remembered
}

type remembered struct {
	known               bool
	period, used, order int64
}

// Used returns the last known value of a counter.
func (m *Memory) Used(counter usage.Counter) (used int64, known bool) {
	if r := m.get(counter); r.known && r.period == counter.Period {
		return r.used, true
	}
	return 0, false
}

// Add changes a counter, if it is known.
func (m *Memory) Add(counter usage.Counter, units int64) {
	if r := m.get(counter); r.known && r.period == counter.Period {
		r.used += units
		m.set(counter, r)
	}
}

// Remember keeps the value of a counter, in place of an earlier period's or of
// one that is not later in order.
func (m *Memory) Remember(counter usage.Counter, used, order int64) {
	if r := m.get(counter); r.period < counter.Period || (r.period == counter.Period && r.order <= order) {
		m.set(counter, remembered{true, counter.Period, used, order})
	}
}

func otherID(counter usage.Counter) int64 { return counter.Ref<<4 | int64(counter.Kind) }

func (m *Memory) get(counter usage.Counter) remembered {
	switch counter.Kind {
	case usage.Included:
		return m.included
	case usage.Overage:
		return m.overage
	default:
		return m.others[otherID(counter)]
	}
}

func (m *Memory) set(counter usage.Counter, r remembered) {
	switch counter.Kind {
	case usage.Included:
		m.included = r
	case usage.Overage:
		m.overage = r
	default:
		if m.others == nil || len(m.others) == mostRemembered {
			m.others = map[int64]remembered{}
		}
		m.others[otherID(counter)] = r
	}
}
