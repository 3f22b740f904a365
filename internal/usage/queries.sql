-- name: LaneLock :one
INSERT INTO usage_lanes (id, shard, epoch, applied_at) VALUES (@id, @shard, @epoch, @now)
ON CONFLICT (id) DO UPDATE SET applied_at = excluded.applied_at
RETURNING watermark, disowned;

-- name: LaneAdvance :exec
UPDATE usage_lanes SET watermark = @watermark, last_batch = @last_batch WHERE id = @id;

-- name: LaneDisown :exec
UPDATE usage_lanes SET disowned = @disowned WHERE id = @id;

-- name: LaneCountReached :one
SELECT count(*) FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@seqs::bigint[]) AS seq) w
JOIN usage_lanes l ON l.id = w.id AND l.watermark >= w.seq;

-- name: LaneLastBatch :one
SELECT last_batch FROM usage_lanes WHERE id = @id;

-- name: LaneListNewest :many
SELECT l.id, l.shard, l.epoch, l.watermark, l.applied_at
FROM generate_series(0, sqlc.arg(shards)::int - 1) AS s(shard)
CROSS JOIN LATERAL (
    SELECT * FROM usage_lanes n
    WHERE n.shard = s.shard AND n.epoch > 0
      AND n.epoch = (SELECT max(m.epoch) FROM usage_lanes m WHERE m.shard = s.shard)
    ORDER BY n.applied_at DESC LIMIT 256
) l
ORDER BY l.shard, l.applied_at DESC;

-- name: CounterAdd :many
-- Rows are locked in the order of the arrays. Returns those whose base in Redis
-- has been out of date since stale_since.
WITH added AS (
    INSERT INTO usage_counters AS c (account_id, period, kind, ref, since, total, calls, gen, gen_units, dirty, updated_at)
    SELECT unnest(@accounts::bigint[]), unnest(@periods::bigint[]), unnest(@kinds::smallint[]), unnest(@refs::bigint[]),
           unnest(@sinces::bigint[]), unnest(@totals::bigint[]), unnest(@calls::bigint[]), unnest(@gens::bigint[]),
           unnest(@gen_units::bigint[]), unnest(@dirty::boolean[]), @now
    ON CONFLICT (account_id, period, kind, ref, since) DO UPDATE SET
        total      = c.total + excluded.total,
        calls      = c.calls + excluded.calls,
        gen        = greatest(c.gen, excluded.gen),
        gen_units  = CASE WHEN excluded.gen > c.gen THEN excluded.gen_units
                          WHEN excluded.gen = c.gen THEN c.gen_units + excluded.gen_units
                          ELSE c.gen_units END,
        dirty      = c.dirty OR excluded.dirty OR excluded.gen NOT IN (0, c.gen),
        version    = c.version + 1,
        updated_at = excluded.updated_at
    RETURNING c.account_id, c.period, c.kind, c.ref, c.total, c.dirty, c.cleaned_at
)
SELECT account_id, period, kind, ref, total FROM added WHERE dirty OR cleaned_at >= @stale_since::timestamptz;

-- name: CounterList :many
SELECT c.account_id, c.period, c.kind, c.ref, c.total, c.gen, c.gen_units, c.version
FROM (SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@periods::bigint[]) AS period,
             unnest(@kinds::smallint[]) AS kind, unnest(@refs::bigint[]) AS ref) w
JOIN usage_counters c USING (account_id, period, kind, ref);

-- name: CounterListDirty :many
SELECT account_id, period, kind, ref, total, gen, gen_units, version
FROM usage_counters WHERE dirty AND account_id >= @from_account ORDER BY account_id LIMIT @most;

-- name: CounterClean :exec
-- A row that a flush has locked is about to change, and stays dirty.
UPDATE usage_counters u SET dirty = false, cleaned_at = @now::timestamptz
FROM (
    SELECT c.account_id, c.period, c.kind, c.ref, c.since
    FROM (SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@periods::bigint[]) AS period,
                 unnest(@kinds::smallint[]) AS kind, unnest(@refs::bigint[]) AS ref,
                 unnest(@versions::bigint[]) AS version) w
    JOIN usage_counters c USING (account_id, period, kind, ref, version)
    FOR UPDATE OF c SKIP LOCKED
) l
WHERE (u.account_id, u.period, u.kind, u.ref, u.since) = (l.account_id, l.period, l.kind, l.ref, l.since);

-- name: CounterListByPeriod :many
SELECT c.account_id, c.period, c.kind, c.ref, c.since, c.total, c.calls
FROM (SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@periods::bigint[]) AS period) w
JOIN usage_counters c USING (account_id, period)
ORDER BY c.account_id, c.period, c.since, c.ref;

-- name: DetailInsert :exec
INSERT INTO usage_details (lines, created_at) VALUES (@lines, @now);

-- name: MarkLock :exec
SELECT pg_advisory_xact_lock(hashtext('headroom usage marks'));

-- name: MarkList :many
SELECT id, at_ms, expires_ms, value FROM usage_marks WHERE id = ANY (@ids::uuid[]);

-- name: MarkInsert :exec
INSERT INTO usage_marks (id, at_ms, expires_ms, value)
SELECT unnest(@ids::uuid[]), unnest(@ats::bigint[]), unnest(@expires::bigint[]), unnest(@vals::bigint[]);

-- name: MarkDeleteExpired :execrows
DELETE FROM usage_marks WHERE ctid = ANY (ARRAY(
    SELECT m.ctid FROM usage_marks m WHERE m.expires_ms < @before_ms LIMIT @most FOR UPDATE SKIP LOCKED));

-- name: RecordingInsert :execrows
INSERT INTO usage_recordings (account_id, id, units, reason, recorded_at)
VALUES (@account_id, @id, @units, @reason, @now) ON CONFLICT DO NOTHING;

-- name: RecordingGet :one
SELECT units, reason, recorded_at FROM usage_recordings WHERE account_id = @account_id AND id = @id;
