-- Returns the run that waits or runs, which may be an earlier one.
-- name: RunRequest :one
INSERT INTO reconciliations AS r (requested_at) VALUES (@now)
ON CONFLICT ((true)) WHERE finished_at IS NULL DO UPDATE SET requested_at = r.requested_at
RETURNING *;

-- A run that failed holds the next one off only until retry_since has passed it.
-- name: RunRequestUnlessRecent :exec
INSERT INTO reconciliations (requested_at)
SELECT @now::timestamptz WHERE NOT EXISTS (
    SELECT FROM reconciliations
    WHERE finished_at IS NULL OR finished_at > CASE WHEN failed THEN @retry_since::timestamptz ELSE @since::timestamptz END)
ON CONFLICT DO NOTHING;

-- name: RunRenew :exec
UPDATE reconciliations SET started_at = @now::timestamptz WHERE finished_at IS NULL AND started_at < @before::timestamptz;

-- name: RunClaim :one
UPDATE reconciliations SET started_at = @now::timestamptz
WHERE finished_at IS NULL AND (started_at IS NULL OR started_at < @abandoned_before::timestamptz)
RETURNING id;

-- name: RunFinish :exec
UPDATE reconciliations SET finished_at = @now::timestamptz, result = @result WHERE id = @id;

-- name: RunInsert :exec
INSERT INTO reconciliations (requested_at, started_at, finished_at, result)
VALUES (@started_at, @started_at, @now::timestamptz, @result);

-- name: RunGet :one
SELECT * FROM reconciliations WHERE id = @id;

-- name: RunListLatest :many
SELECT * FROM reconciliations ORDER BY finished_at DESC NULLS FIRST, id DESC LIMIT 2;

-- name: RunDeleteOld :exec
DELETE FROM reconciliations WHERE finished_at < @before::timestamptz;

-- name: AccountListAfter :many
SELECT id FROM accounts WHERE id > @after ORDER BY id LIMIT @most;

-- A key is listed if it has counters of its own.
-- name: ProbeList :many
SELECT u.account_id, 0::bigint AS key_id, false AS capped FROM usage_activity u WHERE u.account_id = ANY (@accounts::bigint[])
UNION
SELECT c.account_id, CASE WHEN c.kind = @key_cap THEN c.ref ELSE 0 END, c.kind = @key_cap
FROM usage_counters c WHERE c.account_id = ANY (@accounts::bigint[]) AND c.period >= @recent AND (c.kind = @included OR c.kind = @key_cap)
UNION
SELECT g.account_id, g.key_id, false FROM grants g
WHERE g.account_id = ANY (@accounts::bigint[]) AND g.key_id IS NOT NULL AND g.revoked_at IS NULL AND g.spent_at IS NULL
  AND (g.ends_at IS NULL OR g.ends_at > @now::timestamptz);

-- name: PeriodList :many
SELECT DISTINCT account_id, period FROM usage_counters WHERE account_id = ANY (@accounts::bigint[]) AND period <> 0;

-- A grant has one counter for its lifetime, and one for its part in each period.
-- name: GrantListUnequal :many
SELECT account_id, ref AS grant_id,
       coalesce(sum(total) FILTER (WHERE kind = @lifetime), 0)::text AS lifetime,
       coalesce(sum(total) FILTER (WHERE kind = @by_period), 0)::text AS by_period
FROM usage_counters WHERE account_id = ANY (@accounts::bigint[]) AND (kind = @lifetime OR kind = @by_period)
GROUP BY account_id, ref HAVING sum(CASE WHEN kind = @lifetime THEN total ELSE -total END) <> 0
ORDER BY account_id, ref;

-- All that was stated of each period that should have been. A period with a hint
-- has late usage that is about to be.
-- name: StatedList :many
SELECT x.account_id, x.period, max(x.statement_id)::bigint AS statement_id,
       sum(x.included)::bigint AS included, sum(x.granted)::bigint AS granted,
       sum(x.overage)::bigint AS overage, sum(x.unbilled)::bigint AS unbilled,
       sum(x.base_amount)::text AS base_amount, sum(x.grants_amount)::text AS grants_amount, sum(x.overage_amount)::text AS overage_amount,
       EXISTS (SELECT FROM late_usage_hints h WHERE h.account_id = x.account_id AND h.period = x.period) AS in_flight
FROM (
    SELECT s.account_id, extract(epoch FROM s.period_start)::bigint AS period, s.id AS statement_id,
           s.included, s.granted, s.overage, s.unbilled, s.base_amount, s.grants_amount, s.overage_amount
    FROM statements s WHERE s.account_id = ANY (@accounts::bigint[]) AND s.kind = 'period'
    UNION ALL
    SELECT a.account_id, extract(epoch FROM a.period_start)::bigint, 0, a.included, a.granted, a.overage, a.unbilled, 0, 0, a.amount
    FROM adjustments a WHERE a.account_id = ANY (@accounts::bigint[]) AND a.kind = 'late_usage'
    UNION ALL
    SELECT c.account_id, c.period, 0, 0, 0, 0, 0, 0, 0, 0
    FROM usage_counters c JOIN statement_schedule n ON n.account_id = c.account_id
    WHERE c.account_id = ANY (@accounts::bigint[]) AND c.kind = @included
      AND (c.period < extract(epoch FROM n.period_start) OR (n.period_start IS NULL AND n.due_at IS NULL))
) x
GROUP BY x.account_id, x.period ORDER BY x.account_id, x.period;

-- name: StatementListUnequal :many
SELECT s.id, s.account_id, s.period_start, f.what::text AS what, f.expected::text AS expected, f.found::text AS found
FROM statements s,
LATERAL (
    SELECT count(*) AS lines,
           coalesce(sum(l.amount) FILTER (WHERE l.kind = 'base'), 0) AS base,
           coalesce(sum(l.amount) FILTER (WHERE l.kind = 'grant'), 0) AS grants,
           coalesce(sum(l.amount) FILTER (WHERE l.kind = 'overage'), 0) AS overage,
           coalesce(sum(l.amount) FILTER (WHERE l.kind NOT IN ('base', 'grant', 'overage')), 0) AS adjustments,
           coalesce(sum((SELECT a.amount FROM adjustments a WHERE a.id = l.adjustment_id)), 0) AS carried
    FROM statement_lines l WHERE l.statement_id = s.id
) t,
LATERAL (VALUES
    ('Number of lines', s.line_count::numeric, t.lines::numeric),
    ('Sum of the base price lines', s.base_amount, t.base),
    ('Sum of the grant lines', s.grants_amount, t.grants),
    ('Sum of the overage lines', s.overage_amount, t.overage),
    ('Sum of the adjustment lines', s.adjustments_amount, t.adjustments),
    ('Sum of the adjustments behind the lines', s.adjustments_amount, t.carried)
) f (what, expected, found)
WHERE s.account_id = ANY (@accounts::bigint[]) AND f.expected <> f.found
ORDER BY s.id;

-- name: MonthListUnequal :many
SELECT coalesce(s.month, t.month)::text AS month, coalesce(s.currency, t.currency)::text AS currency, f.what::text AS what, f.expected::text AS expected, f.found::text AS found
FROM (SELECT month, currency, count(*) AS statements, sum(total_amount) AS total_amount FROM statements GROUP BY month, currency) s
FULL JOIN statement_totals t ON t.month = s.month AND t.currency = s.currency,
LATERAL (VALUES
    ('Number of statements', coalesce(t.statements, 0)::numeric, coalesce(s.statements, 0)::numeric),
    ('Sum of the statements', coalesce(t.total_amount, 0), coalesce(s.total_amount, 0))
) f (what, expected, found)
WHERE f.expected <> f.found
ORDER BY 1, 2;

-- name: StatementCount :one
SELECT count(*) AS statements, coalesce(max(id), 0)::bigint AS last FROM statements;

-- name: AdjustmentListMisplaced :many
SELECT a.id, a.account_id, a.period_start, (w.adjustment_id IS NOT NULL)::boolean AS waiting
FROM adjustments a
LEFT JOIN waiting_adjustments w ON w.account_id = a.account_id AND w.adjustment_id = a.id
WHERE a.account_id = ANY (@accounts::bigint[])
  AND (w.adjustment_id IS NOT NULL) = EXISTS (SELECT FROM statement_lines l WHERE l.adjustment_id = a.id)
ORDER BY a.id;

-- An account is pending from a change until the next look at it.
-- name: ScheduleList :many
SELECT a.id AS account_id, s.period_start, (s.failed_at IS NOT NULL)::boolean AS failed,
       coalesce(s.due_at = 'epoch', false)::boolean AS pending
FROM accounts a LEFT JOIN statement_schedule s ON s.account_id = a.id
WHERE a.id = ANY (@accounts::bigint[]) ORDER BY a.id;
