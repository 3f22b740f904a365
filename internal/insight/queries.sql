-- name: ReviewLock :one
SELECT pg_try_advisory_xact_lock(hashtext('headroom account reviews'))::boolean;

-- next_detail is the first row of usage detail that is yet to be rolled up, so every rollup moves it.
-- name: ReviewNews :one
SELECT policy_version,
       coalesce((SELECT min(id) FROM usage_details), pg_sequence_last_value('usage_details_id_seq') + 1, 1)::bigint AS next_detail
FROM install;

-- Returns no row past the last account.
-- name: ActivityLastOfBatch :many
SELECT b.account_id FROM (SELECT account_id FROM usage_activity WHERE account_id > @after ORDER BY account_id LIMIT sqlc.arg(most)::bigint) b
ORDER BY b.account_id DESC LIMIT 1;

-- Urgency 0 is an account that was refused or changed since its review; 1 is one that
-- is new, is due by the clock or may have a changed plan; 2 has only made more calls.
-- Each join repeats the range, so that it reads no more than that part of an index.
-- name: ReviewFindDue :many
SELECT d.account_id, d.urgency::smallint AS urgency, coalesce(date_part('epoch', d.reviewed_at), 0)::bigint AS reviewed_at
FROM (
    SELECT a.account_id, r.reviewed_at, CASE
        WHEN a.refused_minute <> coalesce(r.refused_minute, 0) OR r.policy_version < p.version THEN 0
        WHEN r.account_id IS NULL OR r.due_at <= sqlc.arg(now)::timestamptz OR r.policy_version < (
            SELECT max(l.version) FROM (SELECT version FROM policy_log WHERE kind = 'plan' OFFSET 0) l) THEN 1
        WHEN r.rollups <> a.rollups THEN 2 END AS urgency
    FROM usage_activity a
    LEFT JOIN account_reviews r ON r.account_id = a.account_id AND r.account_id > sqlc.arg(after)::bigint AND r.account_id <= sqlc.arg(last)::bigint
    LEFT JOIN policy_log p ON p.kind = 'account' AND p.id = a.account_id AND p.id > sqlc.arg(after)::bigint AND p.id <= sqlc.arg(last)::bigint
    WHERE a.account_id > sqlc.arg(after)::bigint AND a.account_id <= sqlc.arg(last)::bigint
) d
WHERE d.urgency IS NOT NULL;

-- Leaves out the accounts whose last review, by another node perhaps, has seen all there is.
-- name: ReviewListStale :many
SELECT a.account_id, a.rollups, a.refused_minute FROM usage_activity a
WHERE a.account_id = ANY (@accounts::bigint[]) AND (
    SELECT r.rollups = a.rollups AND r.policy_version >= sqlc.arg(policy_version)::bigint AND r.due_at > sqlc.arg(now)::timestamptz
    FROM account_reviews r WHERE r.account_id = a.account_id) IS NOT TRUE;

-- name: ReviewSave :exec
INSERT INTO account_reviews (account_id, rollups, refused_minute, policy_version, reviewed_at, due_at)
SELECT unnest(@accounts::bigint[]), unnest(@rollups::bigint[]), unnest(@refused_minutes::bigint[]), @policy_version, @now,
       unnest(@due_times::timestamptz[])
ON CONFLICT (account_id) DO UPDATE SET
    rollups = excluded.rollups, refused_minute = excluded.refused_minute, policy_version = excluded.policy_version,
    reviewed_at = excluded.reviewed_at, due_at = excluded.due_at;

-- name: ConcernDelete :exec
DELETE FROM account_concerns WHERE account_id = ANY (@accounts::bigint[]);

-- name: ConcernInsert :exec
INSERT INTO account_concerns (account_id, kind, rank)
SELECT unnest(@accounts::bigint[]), unnest(@kinds::text[]), unnest(@ranks::bigint[]);

-- Returns a page of each kind. ref is a request's or a grant's id. A grant is
-- about to end once half of its time is over, unless a newer one takes over
-- or its account is suspended or closed.
-- name: ConcernList :many
WITH concerns AS (
    SELECT f.kind, f.account_id, 0::bigint AS ref, f.rank FROM account_concerns f
    UNION ALL
    SELECT 'request_waiting', r.account_id, r.id, r.id FROM grant_requests r
    WHERE r.state = 'waiting' AND (r.expires_at IS NULL OR r.expires_at > sqlc.arg(now)::timestamptz)
    UNION ALL
    SELECT 'grant_ending', g.account_id, g.id, extract(epoch FROM g.ends_at)::bigint FROM grants_running_out g
    WHERE g.ends_at > sqlc.arg(now)::timestamptz AND g.ends_at <= sqlc.arg(soon)::timestamptz
      AND g.halfway_at <= sqlc.arg(now)::timestamptz AND g.open_until > sqlc.arg(now)::timestamptz
), numbered AS (
    SELECT c.kind, c.account_id, c.ref, count(*) OVER (PARTITION BY c.kind) AS total,
           (row_number() OVER (PARTITION BY c.kind ORDER BY c.rank, c.account_id, c.ref) - sqlc.arg(skip)::bigint)::bigint AS place
    FROM concerns c
    WHERE (@kind::text = '' OR c.kind = @kind::text)
      AND (@manager_id::bigint = 0 OR (SELECT a.manager_id FROM accounts a WHERE a.id = c.account_id) = @manager_id::bigint)
)
SELECT numbered.kind::text AS kind, numbered.account_id::bigint AS account_id, numbered.ref::bigint AS ref, numbered.total::bigint AS total
FROM numbered
WHERE numbered.place BETWEEN 1 AND sqlc.arg(most)::bigint
ORDER BY numbered.kind, numbered.place;

-- With EXISTS, the planner expects an early match and reads every account for
-- someone who has none. This is always one probe of the index.
-- name: ManagerHasAccounts :one
SELECT coalesce(min(manager_id) = @manager_id::bigint, false)::boolean
FROM accounts WHERE manager_id >= @manager_id::bigint AND archived_at IS NULL;

-- name: RecordingList :many
SELECT units, recorded_at FROM usage_recordings
WHERE account_id = @account_id AND recorded_at >= @since::timestamptz AND recorded_at < @until::timestamptz
ORDER BY recorded_at;
