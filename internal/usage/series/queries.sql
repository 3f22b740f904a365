-- name: SeriesLock :exec
SELECT pg_advisory_xact_lock(hashtext('headroom usage series'));

-- name: DetailBacklog :one
SELECT coalesce((SELECT min(id) FROM usage_details), 0)::bigint AS first_id,
       coalesce((SELECT max(id) FROM usage_details), 0)::bigint AS last_id,
       (SELECT coalesce(sum(octet_length(lines)), 0) FROM (SELECT lines FROM usage_details ORDER BY id LIMIT @most) d)::bigint AS bytes;

-- Takes the oldest rows until they reach most_bytes, and always at least one.
-- name: DetailTake :many
DELETE FROM usage_details WHERE id = ANY (ARRAY(
    SELECT w.id FROM (
        SELECT d.id, sum(d.size) OVER (ORDER BY d.id) - d.size AS bytes_before
        FROM (SELECT u.id, octet_length(u.lines) AS size FROM usage_details u
              WHERE u.id <= @last_id ORDER BY u.id LIMIT @most) d
    ) w WHERE w.bytes_before < @most_bytes::bigint))
RETURNING id, lines;

-- name: PartitionAdd :exec
SELECT usage_series_add_partition(@grain::smallint, @first_bucket::bigint, @end_bucket::bigint);

-- name: PartitionDrop :exec
SELECT usage_series_drop_partitions(@grain::smallint, @before_bucket::bigint);

-- The LIMIT keeps this one index probe for each row, whatever the statistics
-- of a new partition say.
-- name: BreakdownList :many
SELECT s.account_id, s.bucket, s.period, s.breakdown
FROM (SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@buckets::bigint[]) AS bucket,
             unnest(@periods::bigint[]) AS period) w
CROSS JOIN LATERAL (
    SELECT u.account_id, u.bucket, u.period, u.breakdown FROM usage_series u
    WHERE u.account_id = w.account_id AND u.grain = @grain AND u.bucket = w.bucket AND u.period = w.period LIMIT 1
) s;

-- name: SeriesAdd :exec
INSERT INTO usage_series AS s (account_id, grain, bucket, period, requests, refused, observed, shadowed,
                               included, granted, overage, unbilled, breakdown)
SELECT unnest(@accounts::bigint[]), @grain, unnest(@buckets::bigint[]), unnest(@periods::bigint[]),
       unnest(@requests::bigint[]), unnest(@refused::bigint[]), unnest(@observed::bigint[]), unnest(@shadowed::bigint[]),
       unnest(@included::bigint[]), unnest(@granted::bigint[]), unnest(@overage::bigint[]), unnest(@unbilled::bigint[]),
       unnest(@breakdowns::bytea[])
ON CONFLICT (account_id, grain, bucket, period) DO UPDATE SET
    requests  = s.requests + excluded.requests,
    refused   = s.refused + excluded.refused,
    observed  = s.observed + excluded.observed,
    shadowed  = s.shadowed + excluded.shadowed,
    included  = s.included + excluded.included,
    granted   = s.granted + excluded.granted,
    overage   = s.overage + excluded.overage,
    unbilled  = s.unbilled + excluded.unbilled,
    breakdown = excluded.breakdown;

-- name: SeriesList :many
SELECT bucket, period, requests, refused, observed, shadowed, included, granted, overage, unbilled,
       (CASE WHEN @with_breakdown::boolean THEN breakdown END)::bytea AS breakdown
FROM usage_series
WHERE account_id = @account_id AND grain = @grain AND bucket BETWEEN @first_bucket AND @last_bucket
  AND (sqlc.narg(period)::bigint IS NULL OR period = sqlc.narg(period)::bigint);

-- name: SeriesListRefused :many
SELECT account_id, breakdown FROM usage_series
WHERE account_id = ANY (@accounts::bigint[]) AND grain = @grain AND bucket BETWEEN @first_bucket AND @last_bucket
  AND (refused <> 0 OR observed <> 0 OR shadowed <> 0);

-- name: SeriesListDays :many
SELECT account_id, bucket, requests, refused, (included + granted + overage + unbilled)::bigint AS units
FROM usage_series
WHERE account_id = ANY (@accounts::bigint[]) AND grain = @grain AND bucket BETWEEN @first_bucket AND @last_bucket;

-- name: ActivityAdd :exec
INSERT INTO usage_activity AS a (account_id, rollups, refused_minute, throttled_minute)
SELECT unnest(@accounts::bigint[]), 1, unnest(@refused::bigint[]), unnest(@throttled::bigint[])
ON CONFLICT (account_id) DO UPDATE SET
    rollups          = a.rollups + 1,
    refused_minute   = greatest(a.refused_minute, excluded.refused_minute),
    throttled_minute = greatest(a.throttled_minute, excluded.throttled_minute);

-- name: ActivityListThrottled :many
SELECT account_id, throttled_minute FROM usage_activity WHERE account_id = ANY (@accounts::bigint[]) AND throttled_minute > 0;

-- name: DetailSetAside :exec
INSERT INTO usage_details_corrupt (id, lines, found_at) VALUES (@id, @lines, @now);

-- name: DetailListCorrupt :many
SELECT id FROM usage_details_corrupt ORDER BY id;

-- name: DetailList :many
SELECT id, lines FROM usage_details WHERE id > @after ORDER BY id LIMIT @most;

-- name: SeriesListWhole :many
SELECT account_id, bucket, period, requests, refused, observed, shadowed, included, granted, overage, unbilled, breakdown
FROM usage_series
WHERE account_id = ANY (@accounts::bigint[]) AND grain = @grain AND bucket BETWEEN @first_bucket AND @last_bucket;

-- name: SeriesSumMonths :many
SELECT account_id, to_char(to_timestamp(max(bucket)) AT TIME ZONE 'UTC', 'YYYY-MM')::text AS month,
       sum(requests)::bigint AS requests, sum(refused)::bigint AS refused,
       sum(observed)::bigint AS observed, sum(shadowed)::bigint AS shadowed,
       sum(included)::bigint AS included, sum(granted)::bigint AS granted,
       sum(overage)::bigint AS overage, sum(unbilled)::bigint AS unbilled
FROM usage_series
WHERE account_id = ANY (@accounts::bigint[]) AND grain = @grain AND bucket >= @first_bucket AND bucket < @end_bucket
GROUP BY account_id, width_bucket(bucket, @month_starts::bigint[]);

-- name: KeyActivityAdd :exec
INSERT INTO key_activity AS a (key_id, minute) SELECT unnest(@keys::bigint[]), unnest(@minutes::bigint[])
ON CONFLICT (key_id) DO UPDATE SET minute = excluded.minute WHERE a.minute < excluded.minute;

-- name: KeyActivityList :many
SELECT key_id, minute FROM key_activity WHERE key_id = ANY (@keys::bigint[]);
