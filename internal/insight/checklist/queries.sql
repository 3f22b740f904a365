-- name: ProgressGet :one
SELECT EXISTS (SELECT FROM endpoints)::boolean AS endpoints,
       EXISTS (SELECT FROM plans WHERE archived_at IS NULL)::boolean AS plan,
       coalesce((SELECT slug FROM accounts WHERE archived_at IS NULL ORDER BY id LIMIT 1), '')::text AS account,
       EXISTS (SELECT FROM keys)::boolean AS key,
       EXISTS (SELECT FROM usage_counters WHERE kind = @allowed_calls AND calls > 0)::boolean AS metered;
