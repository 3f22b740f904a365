# Alert rules for one Headroom installation, scraped under the job name "headroom".
# docs/runbook.md has an entry for each.
groups:
  - name: headroom
    rules:
      - alert: HeadroomNodeDown
        expr: up{job="headroom"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
          runbook: docs/runbook.md#headroomnodedown
      - alert: HeadroomAllNodesDown
        expr: absent(up{job="headroom"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No node answers scrapes.
          runbook: docs/runbook.md#headroomallnodesdown
      - alert: HeadroomDegraded
        expr: increase(headroom_degraded_seconds_total[2m]) > 20
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is without Redis, or a shard of it."
          runbook: docs/runbook.md#headroomdegraded
      - alert: HeadroomRefusingAsUnavailable
        expr: rate(headroom_decisions_total{outcome="refused",reason="unavailable"}[2m]) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} answers calls with 503."
          runbook: docs/runbook.md#headroomrefusingasunavailable
      - alert: HeadroomDecisionsSlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(headroom_decision_batch_seconds_bucket[5m]))) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Calls on {{ $labels.instance }} wait more than 50 ms for Redis."
          runbook: docs/runbook.md#headroomdecisionsslow
      - alert: HeadroomRedisMayEvict
        expr: max(headroom_redis_may_evict) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Redis may evict Headroom's keys."
          runbook: docs/runbook.md#headroomredismayevict
      - alert: HeadroomPostgresDown
        expr: headroom_postgres_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no answer from Postgres."
          runbook: docs/runbook.md#headroompostgresdown
      - alert: HeadroomLedgerLagging
        expr: headroom_ledger_lag_seconds > 30
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Usage on {{ $labels.instance }} has waited {{ $value | humanizeDuration }} for the ledger."
          runbook: docs/runbook.md#headroomledgerlagging
      - alert: HeadroomPolicyStale
        expr: headroom_policy_version < scalar(max(headroom_policy_latest_version offset 1m))
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} decides by old plans and keys."
          runbook: docs/runbook.md#headroompolicystale
      - alert: HeadroomRollupLagging
        expr: max(headroom_rollup_lag_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Charts and breakdowns are {{ $value | humanizeDuration }} behind."
          runbook: docs/runbook.md#headroomrolluplagging
      - alert: HeadroomDetailCorrupt
        expr: max(headroom_rollup_corrupt_rows) > 0
        labels: {severity: warning}
        annotations:
          summary: "Rows of usage detail could not be read."
          runbook: docs/runbook.md#headroomdetailcorrupt
      - alert: HeadroomStatementsHeldUp
        expr: max(headroom_statements_due) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Statements are due and are not being frozen."
          runbook: docs/runbook.md#headroomstatementsheldup
      - alert: HeadroomStatementsFailing
        expr: max(headroom_statements_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The statements of {{ $value }} accounts cannot be frozen."
          runbook: docs/runbook.md#headroomstatementsfailing
      - alert: HeadroomReconciliationDiffers
        expr: max(headroom_reconciliation_differences) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The last reconciliation found {{ $value }} differences."
          runbook: docs/runbook.md#headroomreconciliationdiffers
      - alert: HeadroomQueueStalled
        expr: max(headroom_queue_lag_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Queued jobs have waited {{ $value | humanizeDuration }}."
          runbook: docs/runbook.md#headroomqueuestalled
      - alert: HeadroomDeliveriesFailing
        expr: max by (channel) (headroom_deliveries_failing{channel!="partner_webhook"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} alerts could not be delivered by {{ $labels.channel }}."
          runbook: docs/runbook.md#headroomdeliveriesfailing
