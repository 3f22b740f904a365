-- name: NodeReport :exec
WITH forgotten AS (
    DELETE FROM nodes WHERE id IN (SELECT n.id FROM nodes n WHERE n.seen_at < @forget_before AND n.id <> @id FOR UPDATE SKIP LOCKED)
)
INSERT INTO nodes (id, kind, name, version, observing, started_at, seen_at, policy_version, ledger_lag_ms, degraded, degraded_ms)
VALUES (@id, @kind, @name, @version, @observing, @started_at, @seen_at, @policy_version, @ledger_lag_ms, @degraded, @degraded_ms)
ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, policy_version = excluded.policy_version,
    ledger_lag_ms = excluded.ledger_lag_ms, degraded = excluded.degraded, degraded_ms = excluded.degraded_ms;

-- name: NodeDelete :exec
DELETE FROM nodes WHERE id = @id;

-- name: NodeList :many
SELECT * FROM nodes ORDER BY seen_at < @silent_before, kind DESC, name, started_at LIMIT @most;

-- A delivery has stopped failing once it was made by hand, or had nobody left to go to.
-- name: WorkRead :one
SELECT (SELECT policy_version FROM install)::bigint AS policy_version,
       coalesce((SELECT created_at FROM usage_details ORDER BY id LIMIT 1), @now::timestamptz)::timestamptz AS oldest_detail,
       (SELECT count(*) FROM usage_details_corrupt) AS corrupt_details,
       (SELECT count(*) FROM statement_schedule WHERE due_at <= @now::timestamptz) AS statements_due,
       (SELECT count(*) FROM statement_schedule WHERE failed_at IS NOT NULL) AS statements_failing,
       -- A run that failed clears no earlier one's differences.
       coalesce((SELECT r.differences FROM reconciliations r
                 WHERE r.finished_at IS NOT NULL AND (r.differences > 0 OR NOT r.failed) ORDER BY r.finished_at DESC, r.id DESC LIMIT 1), 0)::bigint AS differences,
       d.email, d.company_webhooks, d.partner_webhooks
FROM (
    SELECT count(*) FILTER (WHERE webhook_id IS NULL) AS email,
           count(*) FILTER (WHERE webhook_id IS NOT NULL AND account_id IS NULL) AS company_webhooks,
           count(*) FILTER (WHERE webhook_id IS NOT NULL AND account_id IS NOT NULL) AS partner_webhooks
    FROM alert_deliveries f
    WHERE f.state <> 'delivered' AND NOT f.manual AND f.attempts > 0 AND f.attempted_at > @failed_since::timestamptz
      AND f.outcome NOT IN ('withdrawn', 'not_sent') AND NOT EXISTS (
        SELECT FROM alert_deliveries again
        WHERE again.event_id = f.event_id AND again.manual AND again.state = 'delivered'
          AND (again.webhook_id = f.webhook_id OR again.user_id = f.user_id))
) d;
