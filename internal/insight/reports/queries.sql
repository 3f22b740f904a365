-- name: RunWant :one
INSERT INTO report_runs (name, filter, wanted_at) VALUES (@name, @filter, @now)
ON CONFLICT (name, filter) DO UPDATE SET wanted_at = excluded.wanted_at
RETURNING id, made_at;

-- name: RunGet :one
SELECT r.made_at, r.groups, r.row_count,
       ARRAY(SELECT w.data FROM report_rows w WHERE w.run_id = r.id AND w.position > @after::bigint
             ORDER BY w.position LIMIT @most::bigint)::bytea[] AS page
FROM report_runs r WHERE r.id = @id;

-- Takes the run that has waited longest, of those that were asked for after
-- their last result had grown old. A node that dies holds one up only that long.
-- name: RunClaim :one
UPDATE report_runs SET claimed_at = @now::timestamptz
WHERE id = (
    SELECT r.id FROM report_runs r
    WHERE r.claimed_at IS NULL OR r.wanted_at > r.claimed_at + make_interval(secs => @fresh_seconds::float8)
    ORDER BY r.claimed_at NULLS FIRST, r.wanted_at DESC LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING id, name, filter;

-- name: RunHold :exec
UPDATE report_runs SET claimed_at = @now::timestamptz WHERE id = @id;

-- name: RunSave :execrows
UPDATE report_runs SET made_at = @made_at::timestamptz, groups = @groups, row_count = @row_count
WHERE id = @id AND (made_at IS NULL OR made_at < @made_at::timestamptz);

-- name: RowDelete :exec
DELETE FROM report_rows WHERE run_id = @run_id;

-- name: RowInsert :exec
INSERT INTO report_rows (run_id, position, data)
SELECT @run_id, generate_series(sqlc.arg(after)::bigint + 1, sqlc.arg(after)::bigint + cardinality(sqlc.arg(data)::bytea[])), unnest(@data::bytea[]);

-- name: RunDeleteUnwanted :exec
WITH unwanted AS (DELETE FROM report_runs WHERE wanted_at < @before RETURNING id)
DELETE FROM report_rows WHERE run_id = ANY (ARRAY(SELECT id FROM unwanted));

-- name: OverageListPeriods :many
SELECT account_id, period FROM usage_counters
WHERE account_id = ANY (@accounts::bigint[]) AND period BETWEEN @first_period AND @last_period AND kind = @overage AND total <> 0;

-- name: GrantListFree :many
SELECT g.id, g.account_id, g.author_id, coalesce(u.name, '')::text AS author_name, g.tier_name, g.extra_units, g.starts_at, used.units
FROM grants g
JOIN grant_usage used ON used.id = g.id
LEFT JOIN users u ON u.id = g.author_id
WHERE g.account_id = ANY (@accounts::bigint[]) AND g.extra_units > 0 AND coalesce(g.price, 0) = 0
  AND g.starts_at >= @since AND g.starts_at < @until AND (g.revoked_at IS NULL OR g.revoked_at >= g.starts_at);

-- name: PlanListOpen :many
SELECT id, private_to FROM plans WHERE archived_at IS NULL AND (private_to IS NULL OR private_to = ANY (@accounts::bigint[]));

-- name: AccountListActive :many
SELECT a.id FROM accounts a JOIN usage_activity u ON u.account_id = a.id WHERE a.id = ANY (@accounts::bigint[]) ORDER BY a.slug;

-- name: PlanListPublic :many
SELECT slug, name FROM plans WHERE private_to IS NULL ORDER BY archived_at IS NOT NULL, name, slug LIMIT @most;
