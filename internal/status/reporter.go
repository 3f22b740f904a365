package status

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/enforce/counters"
	"github.com/headroom/headroom/internal/enforce/outage"
	"github.com/headroom/headroom/internal/status/store"
)

const (
	module      = "github.com/headroom/headroom"
	reportEvery = 5 * time.Second
	// glanceEvery is how exactly degraded time is measured.
	glanceEvery  = 100 * time.Millisecond
	leaveTimeout = time.Second
)

// Reporter watches one node, and keeps its row up to date.
type Reporter struct {
	db       change.DB
	enforcer *enforce.Enforcer
	trouble  *outage.Tracker
	// identity holds the fields of a report that never change.
	identity store.NodeReportParams
	degraded atomic.Int64
}

// NewReporter returns a reporter that does nothing until Run.
func NewReporter(db change.DB, enforcer *enforce.Enforcer, kind Kind, logger *slog.Logger) *Reporter {
	host, _ := os.Hostname() // Without one, the process id has to do.
	return &Reporter{
		db: db, enforcer: enforcer, trouble: outage.New(logger, "reporting this node's status"),
		identity: store.NodeReportParams{
			ID: counters.RandomID(), Kind: string(kind), Name: fmt.Sprintf("%s/%d", strings.ToValidUTF8(host, "?"), os.Getpid()),
			Version: version(), StartedAt: enforcer.Now(),
		},
	}
}

// version is Headroom's, also where it is a dependency of another program.
func version() string {
	const unknown = "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&build.Main}, build.Deps...) {
			if m.Path == module {
				return cmp.Or(m.Version, unknown)
			}
		}
	}
	return unknown
}

// Run reports until ctx ends, and then takes the node off the list.
func (r *Reporter) Run(ctx context.Context) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { r.timeOutages(ctx) })

	ticker := time.NewTicker(reportEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		r.trouble.Report(r.Report(ctx))
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	// A row that stays is shown as silent, and then forgotten.
	_ = store.New(r.db).NodeDelete(leaving, r.identity.ID)
}

func (r *Reporter) timeOutages(ctx context.Context) {
	ticker := time.NewTicker(glanceEvery)
	defer ticker.Stop()
	for before := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			if r.enforcer.Health().Degraded {
				r.degraded.Add(int64(now.Sub(before)))
			}
			before = now
		}
	}
}

// Report writes the node's row now.
func (r *Reporter) Report(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reportEvery)
	defer cancel()
	health, row := r.enforcer.Health(), r.identity
	row.SeenAt = r.enforcer.Now()
	row.ForgetBefore = row.SeenAt.Add(-forgetAfter)
	row.Observing, row.PolicyVersion, row.LedgerLagMs = health.Observing, health.PolicyVersion, health.LedgerLag.Milliseconds()
	row.Degraded, row.DegradedMs = health.Degraded, time.Duration(r.degraded.Load()).Milliseconds()
	return store.New(r.db).NodeReport(ctx, row)
}

// Collector returns all metrics of the node itself. It asks neither store.
func (r *Reporter) Collector() prometheus.Collector {
	all := []prometheus.Collector{
		r.enforcer.Collector(),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "headroom_build_info", Help: "Always 1. The labels say what runs.",
			ConstLabels: prometheus.Labels{"version": r.identity.Version, "kind": r.identity.Kind},
		}, func() float64 { return 1 }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "headroom_ledger_lag_seconds", Help: "At most how long this node's oldest usage has waited for Postgres.",
		}, func() float64 { return r.enforcer.Health().LedgerLag.Seconds() }),
		prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "headroom_degraded_seconds_total", Help: "Time without Redis, or a shard of it.",
		}, func() float64 { return time.Duration(r.degraded.Load()).Seconds() }),
	}
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for _, collector := range all {
			collector.Collect(out)
		}
	})
}
