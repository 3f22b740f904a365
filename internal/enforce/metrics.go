package enforce

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/headroom/headroom/client"
)

type metrics struct {
	collectors []prometheus.Collector
	allowed    prometheus.Counter
	degraded   prometheus.Counter
	waits      prometheus.Histogram
	// refused and observed have every reason from the start, so they are only read.
	refused, observed map[client.Reason]prometheus.Counter
}

func newMetrics(e *Enforcer) *metrics {
	decisions := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "headroom_decisions_total", Help: "Calls decided, by outcome (allowed, refused or observed) and reason.",
	}, []string{"outcome", "reason"})
	m := &metrics{
		allowed: decisions.WithLabelValues("allowed", ""),
		degraded: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "headroom_degraded_decisions_total", Help: "Calls decided without Redis.",
		}),
		waits: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "headroom_decision_batch_seconds", Help: "How long the oldest call of each batch waited for Redis's answer.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1},
		}),
		refused: map[client.Reason]prometheus.Counter{}, observed: map[client.Reason]prometheus.Counter{},
	}
	for _, reason := range []client.Reason{
		client.KeyMissing, client.KeyInvalid, client.KeyRevoked, client.KeyExpired,
		client.AccountSuspended, client.AccountClosed, client.EndpointBlocked, client.CostExceedsLimit,
		client.RateLimited, client.QuotaExceeded, client.KeyCapExceeded, client.Unavailable,
	} {
		m.refused[reason] = decisions.WithLabelValues("refused", string(reason))
		m.observed[reason] = decisions.WithLabelValues("observed", string(reason))
	}
	gauge := func(name, help string, value func() int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	m.collectors = []prometheus.Collector{
		decisions, m.degraded, m.waits,
		gauge("headroom_policy_version", "The policy version that this node decides by.", e.policy.Version),
		gauge("headroom_ledger_waiting_entries", "Usage entries that are not in the ledger yet.", e.journal.Waiting),
		gauge("headroom_redis_may_evict", "1 while a Redis server's maxmemory-policy lets it evict keys.", e.journal.MayEvict),
		gauge("headroom_redis_shards_down", "Shards of Redis that do not answer.", func() (down int64) {
			for _, shard := range e.shards {
				if shard.Failing() {
					down++
				}
			}
			return down
		}),
	}
	return m
}

func (m *metrics) count(d *Decision) {
	if d.Degraded {
		m.degraded.Inc()
	}
	if d.Reason == "" && d.WouldRefuse == "" {
		m.allowed.Inc()
		return
	}
	cmp.Or(m.refused[d.Reason], m.observed[d.WouldRefuse]).Inc()
}

// Collector returns the node's metrics.
func (e *Enforcer) Collector() prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for _, collector := range e.metrics.collectors {
			collector.Collect(out)
		}
	})
}
