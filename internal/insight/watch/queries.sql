-- name: WatchLock :one
SELECT pg_try_advisory_xact_lock(hashtext('headroom alert watch'))::boolean;

-- name: WatchGet :one
SELECT began_at, swept_at, policy_version FROM alert_watch;

-- name: WatchSave :exec
INSERT INTO alert_watch (began_at, swept_at, policy_version) VALUES (@began_at, @swept_at, @policy_version)
ON CONFLICT (singleton) DO UPDATE SET swept_at = excluded.swept_at, policy_version = excluded.policy_version;

-- Kinds 1, 2 and 8 are a period's included, overage and granted units, and kind 11
-- with ref 8 its refusals by the quota. Whoever adds units writes the row of kind 1,
-- so one pass has the whole sum of each period in which that changed. A mark that is
-- due already moves to the front, unless it has never been looked at.
-- name: MarkWakeByUsage :exec
INSERT INTO alert_marks (account_id, due_at, quiet)
SELECT DISTINCT c.account_id, @now::timestamptz, @quiet::boolean
FROM (
    SELECT u.account_id, u.period, sum(u.total) FILTER (WHERE u.kind <> 11) AS units, max(u.calls) FILTER (WHERE u.kind = 11) AS refusals
    FROM usage_counters u
    WHERE u.kind IN (1, 2, 8, 11) AND (u.kind <> 11 OR u.ref = 8) AND u.period > @oldest_period::bigint
      AND (u.updated_at >= @since::timestamptz OR u.kind IN (2, 8))
    GROUP BY u.account_id, u.period HAVING max(u.updated_at) >= @since::timestamptz
) c
LEFT JOIN alert_marks m ON m.account_id = c.account_id
WHERE m.account_id IS NULL OR (m.period <> 0 OR coalesce(m.due_at > @now::timestamptz, true))
  AND (c.period > m.period OR c.period = m.period AND (m.wake_units <= c.units OR m.refusals < c.refusals))
ON CONFLICT (account_id) DO UPDATE SET due_at = excluded.due_at;

-- name: MarkWakeByAccount :exec
UPDATE alert_marks SET due_at = @now::timestamptz
WHERE account_id = ANY (ARRAY(SELECT l.id FROM policy_log l WHERE l.version > @version::bigint AND l.kind = 'account'));

-- name: PlanListChanged :many
SELECT id FROM policy_log WHERE version > @version AND kind = 'plan';

-- name: MarkWakeByPlan :exec
UPDATE alert_marks SET due_at = least(due_at, @now::timestamptz) WHERE plan_id = ANY (@plans::bigint[]) AND period > @oldest_period;

-- The newest first, so that a backlog from moving in holds up no fresh alert.
-- name: MarkListDue :many
SELECT m.account_id, m.quiet, m.period, m.given, m.used, m.reached, m.forewarned, m.armings, m.refusals,
       (m.period = 0 AND EXISTS (SELECT FROM usage_recordings r WHERE r.account_id = m.account_id AND r.id = 'move-in'))::boolean AS moved_in
FROM alert_marks m WHERE m.due_at <= @now::timestamptz ORDER BY m.due_at DESC LIMIT sqlc.arg(most)::bigint;

-- name: GrantSumShared :many
SELECT account_id, sum(extra_units)::bigint AS units FROM grants
WHERE account_id = ANY (@accounts::bigint[]) AND key_id IS NULL AND starts_at <= @now AND coalesce(revoked_at >= starts_at, true)
GROUP BY account_id;

-- A due time of 0 is none.
-- name: MarkSave :exec
UPDATE alert_marks m
SET due_at = to_timestamp(nullif(n.due, 0)), wake_units = n.wake_units, plan_id = n.plan_id, quiet = false, period = n.period,
    given = n.given, used = n.used, reached = n.reached, forewarned = n.forewarned, armings = n.armings, refusals = n.refusals
FROM (
    SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@dues::bigint[]) AS due, unnest(@wake_units::bigint[]) AS wake_units,
           unnest(@plans::bigint[]) AS plan_id, unnest(@periods::bigint[]) AS period, unnest(@given::bigint[]) AS given,
           unnest(@used::bigint[]) AS used, unnest(@reached::integer[]) AS reached,
           unnest(@forewarned::boolean[]) AS forewarned, unnest(@armings::integer[]) AS armings, unnest(@refusals::bigint[]) AS refusals
) n
WHERE m.account_id = n.account_id;

-- Kind 11 with ref 7 counts a period's refusals by rate limits. Returns the
-- spells that have grown.
-- name: SpellAdvance :many
INSERT INTO alert_spells AS s (account_id, period, seen, refused, first_at, last_at)
SELECT DISTINCT ON (u.account_id) u.account_id, u.period, u.calls, u.calls, u.updated_at, u.updated_at
FROM usage_counters u
WHERE u.kind = 11 AND u.ref = 7 AND u.period > @oldest_period::bigint AND u.updated_at >= @since::timestamptz
  AND NOT EXISTS (SELECT FROM alert_spells k WHERE k.account_id = u.account_id AND (k.period, k.seen) >= (u.period, u.calls))
ORDER BY u.account_id, u.period DESC
ON CONFLICT (account_id) DO UPDATE SET
    period = excluded.period, seen = excluded.seen, last_at = excluded.last_at,
    first_at = CASE WHEN excluded.last_at - s.last_at > make_interval(secs => @pause_seconds::float8) THEN excluded.first_at ELSE s.first_at END,
    refused = CASE WHEN excluded.last_at - s.last_at > make_interval(secs => @pause_seconds::float8) THEN 0 ELSE s.refused END
        + excluded.seen - CASE WHEN excluded.period = s.period THEN s.seen ELSE 0 END
RETURNING account_id, refused, first_at, last_at, raised_at;

-- name: SpellMarkRaised :exec
UPDATE alert_spells SET raised_at = last_at WHERE account_id = ANY (@accounts::bigint[]);

-- The queries below leave out what is already raised only to save work. Their keys
-- are those that the events get.

-- name: GrantListNews :many
WITH news AS (
    SELECT 'grant.started' AS type, s.id FROM grants s
    WHERE (s.starts_at BETWEEN @since::timestamptz AND @now::timestamptz OR s.created_at >= @since::timestamptz AND s.starts_at <= @now::timestamptz)
      AND s.revoked_at IS NULL AND coalesce(s.ends_at > @now::timestamptz, true)
      AND (SELECT NOT a.suspended AND coalesce(a.ends_at > @now::timestamptz, true) FROM accounts a WHERE a.id = s.account_id)
    UNION ALL
    SELECT 'grant.ending', r.id FROM grants_running_out r
    WHERE r.ends_at > @now::timestamptz AND r.ends_at <= @soon::timestamptz AND r.halfway_at <= @now::timestamptz AND r.open_until > r.ends_at
      AND (r.halfway_at >= @began_at::timestamptz OR r.ends_at >= @soon_at_first::timestamptz)
)
SELECT news.type::text AS type, g.id, g.account_id, g.key_id, g.tier_name, g.burst_tokens, g.extra_units, g.starts_at, g.ends_at
FROM news JOIN grants g ON g.id = news.id
WHERE NOT EXISTS (SELECT FROM alert_events e WHERE e.account_id = g.account_id AND e.type = news.type AND e.key = g.id::text OFFSET 0)
ORDER BY g.id LIMIT sqlc.arg(most)::bigint;

-- A key is about to expire once half of its life is over, so making or adopting one raises nothing.
-- name: KeyListExpiring :many
SELECT k.id, k.account_id, k.name, k.expires_at::timestamptz AS expires_at, n.key::text AS key
FROM keys k, LATERAL (SELECT k.id::text || '@' || extract(epoch FROM k.expires_at)::bigint::text AS key,
                             k.created_at + (k.expires_at - k.created_at) / 2 AS halfway_at) n
WHERE k.revoked_at IS NULL AND k.expires_at > @now::timestamptz AND k.expires_at <= @soon::timestamptz AND n.halfway_at <= @now::timestamptz
  AND (n.halfway_at >= @began_at::timestamptz OR k.expires_at >= @soon_at_first::timestamptz)
  AND NOT EXISTS (SELECT FROM alert_events e WHERE e.account_id = k.account_id AND e.type = 'key.expiring' AND e.key = n.key OFFSET 0)
  AND (SELECT NOT a.suspended AND coalesce(a.ends_at > k.expires_at, true) FROM accounts a WHERE a.id = k.account_id)
ORDER BY k.expires_at LIMIT sqlc.arg(most)::bigint;

-- name: RequestListNews :many
SELECT r.id, r.account_id, r.tier_name, r.state, r.reply, r.grant_id, r.created_at FROM grant_requests r
WHERE r.cause = 'partner_asked' AND r.state <> 'withdrawn' AND (r.created_at >= @since::timestamptz OR r.answered_at >= @since::timestamptz)
ORDER BY r.id;
