-- Amounts are read as text, which keeps their decimals even when they are zero.

-- Planned for its own arguments, this keeps one ORDER BY term and one index.
-- name: StatementFind :many
SELECT id FROM statements
WHERE id > @above AND id < @below
  AND (@account_id::bigint = 0 OR account_id = @account_id::bigint)
  AND (@month::text = '' OR month = @month::text)
  AND (@currency::text = '' OR currency = @currency::text)
  AND (NOT @big_change::boolean OR big_change)
  AND (NOT @unbilled::boolean OR unbilled <> 0)
ORDER BY CASE WHEN @newest_first::boolean THEN id END DESC, id
LIMIT @most::bigint;

-- name: StatementLoad :many
SELECT s.id, s.kind, s.account_id, (SELECT a.slug FROM accounts a WHERE a.id = s.account_id)::text AS account, s.account_name,
       s.plan_id, (SELECT p.slug FROM plans p WHERE p.id = s.plan_id)::text AS plan, s.plan_name,
       s.period_start, s.period_end, s.time_zone, s.month, s.frozen_at,
       s.requests, s.included, s.granted, s.overage, s.unbilled, s.currency,
       s.base_amount::text AS base_amount, s.grants_amount::text AS grants_amount, s.overage_amount::text AS overage_amount,
       s.adjustments_amount::text AS adjustments_amount, s.total_amount::text AS total_amount,
       coalesce(s.previous_total::text, '')::text AS previous_total, s.big_change, s.line_count
FROM (SELECT unnest(@ids::bigint[]) AS id, generate_series(1, cardinality(@ids::bigint[])) AS place) w
JOIN statements s ON s.id = w.id
ORDER BY w.place;

-- name: LineLoad :many
SELECT statement_id, position, kind, description, covers_from, covers_to, quantity::text AS quantity,
       coalesce(price::text, '')::text AS price, amount::text AS amount, grant_id, adjustment_id
FROM statement_lines WHERE statement_id = ANY (@ids::bigint[])
ORDER BY statement_id, position;
