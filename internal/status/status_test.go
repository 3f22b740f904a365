package status_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/enforce"
	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/gateway/gatewaytest"
	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const patience, glance = 30 * time.Second, 20 * time.Millisecond

func read(t *testing.T, s *change.Store) status.Status {
	t.Helper()
	got, err := status.Read(t.Context(), s, access.Actor{Role: access.Viewer})
	require.NoError(t, err)
	return got
}

// scrape returns each gauge by its name, followed by the values of its labels.
func scrape(t *testing.T, collector prometheus.Collector) map[string]float64 {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(collector))
	families, err := registry.Gather()
	require.NoError(t, err)
	values := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			name := family.GetName()
			for _, label := range metric.GetLabel() {
				name += " " + label.GetValue()
			}
			values[name] = metric.GetGauge().GetValue()
		}
	}
	return values
}

func TestANodeReportsItsTroublesAndItsEnd(t *testing.T) {
	t.Parallel()
	s, clock := testenv.Store(t)
	ctx, redis, quiet := t.Context(), testenv.NewRedis(t), slog.New(slog.DiscardHandler)
	partner := gatewaytest.Seed(t, s, 100)
	enforcer, err := enforce.Open(ctx, enforce.Config{Pool: s.Pool, RedisURL: redis.URL, RedisTimeout: time.Second, Clock: clock.Now, Logger: quiet})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, enforcer.Close(context.Background())) })
	reporter := status.NewReporter(s.Pool, enforcer, status.Embedded, quiet)
	running, stop := context.WithCancel(ctx)
	defer stop()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		reporter.Run(running)
	}()
	await := func(holds func(status.Node) bool) {
		t.Helper()
		require.Eventually(t, func() bool { return reporter.Report(ctx) == nil && holds(read(t, s).Nodes[0]) }, patience, glance)
	}

	await(func(n status.Node) bool { return n.State == status.Healthy })
	first := read(t, s)
	require.Len(t, first.Nodes, 1)
	assert.Equal(t, status.Embedded, first.Nodes[0].Kind)
	assert.Positive(t, first.PolicyVersion)
	assert.Equal(t, first.PolicyVersion, first.Nodes[0].PolicyVersion)

	locked, err := s.Pool.Begin(ctx)
	require.NoError(t, err)
	defer func() { _ = locked.Rollback(context.Background()) }()
	_, err = locked.Exec(ctx, "LOCK usage_counters IN SHARE MODE")
	require.NoError(t, err)
	_, err = enforcer.Check(ctx, client.Request{Key: partner.Key, Method: "GET", Path: "/"})
	require.NoError(t, err)
	await(func(n status.Node) bool { return n.LedgerLagSeconds > 0.3 })
	assert.Greater(t, scrape(t, reporter.Collector())["headroom_ledger_lag_seconds"], 0.3)
	require.NoError(t, locked.Rollback(ctx))
	await(func(n status.Node) bool { return n.LedgerLagSeconds == 0 })

	redis.Kill()
	await(func(n status.Node) bool { return n.State == status.Degraded && n.DegradedSeconds > 0 })
	redis.Start()
	await(func(n status.Node) bool { return n.State == status.Healthy && n.DegradedSeconds > 0 })

	stop()
	<-stopped
	assert.Empty(t, read(t, s).Nodes)

	killed := status.NewReporter(s.Pool, enforcer, status.Server, quiet)
	require.NoError(t, killed.Report(ctx))
	_, err = s.Pool.Exec(ctx, "UPDATE nodes SET ledger_lag_ms = 10001")
	require.NoError(t, err)
	assert.Equal(t, status.Lagging, read(t, s).Nodes[0].State)
	clock.Advance(time.Minute)
	require.NoError(t, reporter.Report(ctx))
	assert.Equal(t, status.Silent, read(t, s).Nodes[1].State)
	clock.Advance(time.Hour)
	require.NoError(t, reporter.Report(ctx))
	assert.Len(t, read(t, s).Nodes, 1)

	_, err = status.Read(ctx, s, access.Actor{Role: access.Partner})
	assert.True(t, fault.Is(err, fault.Forbidden))
}

func TestWorkThatIsBehindIsCountedAndAbsentWithoutPostgres(t *testing.T) {
	t.Parallel()
	s, _ := testenv.Store(t)
	assert.Zero(t, read(t, s).Work)
	gatewaytest.Seed(t, s, 100)
	for _, statement := range []string{
		`INSERT INTO usage_details (lines, created_at) VALUES ('', $1::timestamptz - interval '90 s'), ('', $1)`,
		`INSERT INTO usage_details_corrupt VALUES (9, '', $1)`,
		`UPDATE statement_schedule SET failed_at = $1`,
		`INSERT INTO river_job (kind, args, max_attempts, state, errors, scheduled_at) VALUES
			('k', '{}', 5, 'available', NULL, $1::timestamptz - interval '7 s'), ('k', '{}', 5, 'available', NULL, $1),
			('k', '{}', 5, 'retryable', ARRAY['{}'::jsonb], $1 + interval '1 h')`,
		`INSERT INTO reconciliations (requested_at, finished_at, result) VALUES
			($1, $1, '{"counters": {"different": 1}, "breakdowns": {"different": 2}, "statements": {"different": 4}}'), ($1, NULL, NULL),
			($1, $1, '{"counters": {"different": 0, "failure": "down"}, "breakdowns": {"different": 0}, "statements": {"different": 0}}')`,
		`INSERT INTO alert_events (type, key, data, raised_at) VALUES ('t', 'k', '{}', $1)`,
		`INSERT INTO webhooks (url, description, events, enabled, secret, created_at) VALUES ('', '', '{}', true, '', $1)`,
		`INSERT INTO alert_deliveries (event_id, webhook_id, account_id, state, attempts, created_at, attempted_at) VALUES
			(1, 1, NULL, 'pending', 1, $1, $1), (1, 1, 1, 'failed', 10, $1, $1), (1, 1, 1, 'pending', 2, $1, $1),
			(1, 1, NULL, 'delivered', 2, $1, $1), (1, 1, NULL, 'failed', 10, $1, $1::timestamptz - interval '25 h')`,
	} {
		_, err := s.Pool.Exec(t.Context(), statement, s.Now())
		require.NoError(t, err, statement)
	}
	assert.Equal(t, map[string]float64{
		"headroom_postgres_up": 1, "headroom_policy_latest_version": float64(read(t, s).PolicyVersion),
		"headroom_rollup_lag_seconds": 90, "headroom_rollup_corrupt_rows": 1, "headroom_statements_due": 1, "headroom_statements_failing": 1,
		"headroom_queue_jobs waiting": 2, "headroom_queue_jobs retrying": 1, "headroom_queue_lag_seconds": 7, "headroom_reconciliation_differences": 7,
		"headroom_deliveries_failing email": 0, "headroom_deliveries_failing company_webhook": 1, "headroom_deliveries_failing partner_webhook": 2,
	}, scrape(t, status.WorkCollector(s)))

	for _, statement := range []string{
		`INSERT INTO alert_events (type, key, data, raised_at) VALUES ('t', 'other', '{}', $1)`,
		`INSERT INTO alert_deliveries (event_id, webhook_id, manual, state, outcome, attempts, created_at, attempted_at) VALUES
			(1, 1, true, 'delivered', 'accepted', 1, $1, $1),
			(2, 1, false, 'failed', 'refused', 10, $1, $1), (2, 1, true, 'failed', 'refused', 1, $1, $1), (2, 1, false, 'failed', 'withdrawn', 1, $1, $1)`,
	} {
		_, err := s.Pool.Exec(t.Context(), statement, s.Now())
		require.NoError(t, err, statement)
	}
	assert.Equal(t, status.Failures{CompanyWebhooks: 1}, read(t, s).FailingDeliveries, "only the event whose redelivery failed too")

	s.Pool.Close()
	assert.Equal(t, map[string]float64{"headroom_postgres_up": 0}, scrape(t, status.WorkCollector(s)))
}
