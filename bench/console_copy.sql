-- Gives each other active account the usage of its model. Rows go in by time,
-- as they do in use, so that those of one account lie far apart.
INSERT INTO usage_counters (account_id, period, kind, ref, since, total, calls, gen, gen_units, dirty, updated_at)
SELECT generate_series(account_id + 500, 100000, 500), period, kind, ref, since, total, calls, gen, gen_units, dirty, updated_at
FROM (SELECT * FROM usage_counters ORDER BY period) AS models;

INSERT INTO usage_series (account_id, grain, bucket, period, requests, refused, observed, shadowed, included, granted, overage, unbilled, breakdown)
SELECT generate_series(account_id + 500, 100000, 500), grain, bucket, period, requests, refused, observed, shadowed, included, granted, overage, unbilled, breakdown
FROM (SELECT * FROM usage_series ORDER BY grain, bucket) AS models;

INSERT INTO usage_activity (account_id, rollups, refused_minute, throttled_minute)
SELECT generate_series(account_id + 500, 100000, 500), rollups, refused_minute, throttled_minute FROM usage_activity;
