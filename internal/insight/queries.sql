-- name: ReviewLock :one
SELECT pg_try_advisory_xact_lock(hashtext('headroom account reviews'))::boolean;

-- A review is pressing if its account is new, has been refused again, has had
-- its policy or any plan changed, or is due by the clock. Those come first, and
-- then the accounts that have only made more calls.
-- name: ReviewListDue :many
SELECT d.account_id, d.rollups, d.refused_minute, d.pressing::boolean AS pressing
FROM (
    SELECT a.account_id, a.rollups, a.refused_minute, r.reviewed_at, r.rollups AS rollups_seen,
           (r.account_id IS NULL OR r.due_at <= sqlc.arg(now)::timestamptz OR r.refused_minute <> a.refused_minute
            OR r.policy_version < greatest(p.version, (SELECT max(l.version) FROM policy_log l WHERE l.kind = 'plan'), 0)) AS pressing
    FROM usage_activity a
    LEFT JOIN account_reviews r ON r.account_id = a.account_id
    LEFT JOIN policy_log p ON p.kind = 'account' AND p.id = a.account_id
) d
WHERE d.pressing OR d.rollups_seen <> d.rollups
ORDER BY d.pressing DESC, d.reviewed_at NULLS FIRST, d.refused_minute DESC
LIMIT sqlc.arg(most)::bigint;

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
