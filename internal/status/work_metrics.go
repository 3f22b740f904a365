package status

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/headroom/headroom/internal/change"
)

const (
	// scrapeTimeout keeps a silent Postgres from costing a scrape the node's own metrics.
	scrapeTimeout = 2 * time.Second
	// scrapeReuse keeps /metrics, which needs no token, from being a way to load Postgres.
	scrapeReuse = 2 * time.Second
)

var (
	postgresUp = prometheus.NewDesc("headroom_postgres_up", "1 if Postgres answered this scrape, and else 0.", nil, nil)
	deliveries = prometheus.NewDesc("headroom_deliveries_failing",
		"Alerts whose last attempt, in the past 24 hours, failed, and that have not been redelivered.", []string{"channel"}, nil)
	jobs = prometheus.NewDesc("headroom_queue_jobs", "Queued jobs that are due (waiting) or have failed (retrying).", []string{"state"}, nil)

	latestPolicy = prometheus.NewDesc("headroom_policy_latest_version", "The policy version of the last change.", nil, nil)
	rollupLag    = prometheus.NewDesc("headroom_rollup_lag_seconds", "How far charts and breakdowns are behind the ledger.", nil, nil)
	corrupt      = prometheus.NewDesc("headroom_rollup_corrupt_rows", "Rows of detail that could not be read.", nil, nil)
	due          = prometheus.NewDesc("headroom_statements_due", "Accounts that wait to be looked at for a statement.", nil, nil)
	failing      = prometheus.NewDesc("headroom_statements_failing", "Accounts whose statement could not be frozen.", nil, nil)
	differences  = prometheus.NewDesc("headroom_reconciliation_differences", "Differences that the last reconciliation found.", nil, nil)
	queueLag     = prometheus.NewDesc("headroom_queue_lag_seconds", "How long the oldest waiting job has been due.", nil, nil)
)

type workCollector struct {
	store *change.Store

	mu     sync.Mutex
	readAt time.Time
	work   Work
	err    error
}

// WorkCollector returns the metrics of Work. While Postgres is down they are absent, not zero.
func WorkCollector(s *change.Store) prometheus.Collector { return &workCollector{store: s} }

func (*workCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{postgresUp, deliveries, jobs, latestPolicy, rollupLag, corrupt, due, failing, differences, queueLag} {
		out <- desc
	}
}

func (c *workCollector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	w, err := c.read()
	if err != nil {
		gauge(postgresUp, 0)
		return
	}
	gauge(postgresUp, 1)
	gauge(latestPolicy, float64(w.PolicyVersion))
	gauge(rollupLag, w.RollupLagSeconds)
	gauge(corrupt, float64(w.CorruptDetails))
	gauge(due, float64(w.StatementsDue))
	gauge(failing, float64(w.StatementsFailing))
	gauge(differences, float64(w.Differences))
	gauge(queueLag, w.QueueLagSeconds)
	gauge(jobs, float64(w.JobsWaiting), "waiting")
	gauge(jobs, float64(w.JobsRetrying), "retrying")
	gauge(deliveries, float64(w.FailingDeliveries.Email), "email")
	gauge(deliveries, float64(w.FailingDeliveries.CompanyWebhooks), "company_webhook")
	gauge(deliveries, float64(w.FailingDeliveries.PartnerWebhooks), "partner_webhook")
}

func (c *workCollector) read() (Work, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) >= scrapeReuse {
		ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
		defer cancel()
		c.work, c.err = readWork(ctx, c.store.Pool, c.store.Now())
		c.readAt = time.Now()
	}
	return c.work, c.err
}
