-- In usage_series, grain 1 is quarters of an hour and grain 2 is days. They are
-- literals so that a prepared plan can skip partitions and use the partial index.

-- The open accounts that are on the plan now: those with usage since a time
-- first, the busiest of them first.
-- name: AccountListOnPlan :many
SELECT s.account_id::bigint AS id, (u.account_id IS NOT NULL)::boolean AS active
FROM account_stints s
JOIN accounts a ON a.id = s.account_id
LEFT JOIN (
    SELECT c.account_id, sum(c.total) AS units FROM usage_counters c
    WHERE c.period >= @first_period::bigint GROUP BY c.account_id
) u ON u.account_id = s.account_id
WHERE s.plan_id = @plan_id::bigint AND s.since <= @now::timestamptz AND s.until > @now::timestamptz
  AND (a.ends_at IS NULL OR a.ends_at > @now::timestamptz)
ORDER BY u.units DESC NULLS LAST, s.account_id;

-- name: BreakdownList :many
SELECT account_id, string_agg(breakdown, '')::bytea AS breakdown FROM usage_series
WHERE account_id = ANY (@accounts::bigint[]) AND grain = 2 AND bucket >= @first_day::bigint
GROUP BY account_id;

-- Cuts time into blocks, and sums by account what each block held beyond the
-- most that a limit admits in one. Quarters are read only for accounts whose
-- busiest day leaves that possible. Recorded usage and observed calls spend no
-- rate limit, and any other call counts as at least 1.
-- name: ExcessList :many
WITH busy AS MATERIALIZED (
    SELECT d.account_id, (sqlc.arg(most)::bigint * CASE WHEN sqlc.arg(keyed)::boolean
        THEN (SELECT greatest(count(*), 1)::numeric FROM keys k WHERE k.account_id = d.account_id) ELSE 1 END)::numeric AS admitted
    FROM usage_series d
    WHERE d.account_id = ANY (@accounts::bigint[]) AND d.grain = 2 AND d.bucket >= sqlc.arg(first_quarter)::bigint - 2 * 86400
    GROUP BY d.account_id
    -- A block can touch two more rows of days than it has whole days.
    HAVING max(d.included + d.granted + d.overage + d.unbilled + d.requests)::numeric * (sqlc.arg(block_seconds)::bigint / 86400 + 2) > sqlc.arg(most)::bigint
), blocks AS (
    SELECT parts.account_id, greatest(sum(parts.units), sum(parts.calls))::bigint AS units
    FROM (
        SELECT q.account_id, q.bucket, q.included + q.granted + q.overage + q.unbilled AS units, q.requests - q.observed AS calls
        FROM usage_series q
        WHERE q.account_id = ANY (ARRAY(SELECT b.account_id FROM busy b)) AND q.grain = 1 AND q.bucket >= sqlc.arg(first_quarter)::bigint
        UNION ALL
        SELECT r.account_id, floor(extract(epoch FROM r.recorded_at))::bigint, -r.units, 0
        FROM usage_recordings r WHERE r.account_id = ANY (@accounts::bigint[])
    ) parts
    GROUP BY parts.account_id, parts.bucket / sqlc.arg(block_seconds)::bigint
    HAVING greatest(sum(parts.units), sum(parts.calls)) > sqlc.arg(most)::bigint
)
SELECT busy.account_id, sum(blocks.units - busy.admitted)::bigint AS excess, max(blocks.units)::bigint AS peak
FROM busy JOIN blocks ON blocks.account_id = busy.account_id AND blocks.units > busy.admitted
GROUP BY busy.account_id;

-- The accounts now on the plan that shadow limits would have refused most, with
-- the breakdowns of those days. OFFSET keeps the look-up of an account's plan
-- after the sort, so that it stops at the limit.
-- name: ShadowedList :many
SELECT ranked.account_id,
       (SELECT string_agg(b.breakdown, '') FROM usage_series b
        WHERE b.account_id = ranked.account_id AND b.grain = 2 AND b.bucket >= @first_day::bigint AND b.shadowed <> 0)::bytea AS breakdown
FROM (
    SELECT s.account_id, sum(s.shadowed) AS calls FROM usage_series s
    WHERE s.grain = 2 AND s.shadowed <> 0 AND s.bucket >= @first_day::bigint
    GROUP BY s.account_id ORDER BY calls DESC, s.account_id OFFSET 0
) ranked
WHERE @plan_id::bigint = coalesce(
    (SELECT c.plan_id FROM plan_changes c
     WHERE c.account_id = ranked.account_id AND c.cancelled_at IS NULL AND c.effective_at <= @now::timestamptz
     ORDER BY c.effective_at DESC, c.id DESC LIMIT 1),
    (SELECT a.first_plan_id FROM accounts a WHERE a.id = ranked.account_id))
ORDER BY ranked.calls DESC, ranked.account_id
LIMIT @most::bigint;
