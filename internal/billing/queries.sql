-- Asking the view about one account at a time keeps it from reading every plan change.
-- name: AccountCurrencies :many
SELECT w.id::bigint AS account_id,
       coalesce((SELECT c.currency FROM account_currencies c WHERE c.account_id = w.id ORDER BY c.since LIMIT 1), '')::text AS currency
FROM (SELECT unnest(@ids::bigint[]) AS id) w;

-- name: PlanListByPrice :many
SELECT DISTINCT plan_id FROM plan_prices WHERE id = ANY (@price_ids::bigint[]);

-- name: TotalsWant :one
INSERT INTO report_totals (month, search, wanted_at) VALUES (@month, @search, @now)
ON CONFLICT (month, search) DO UPDATE SET wanted_at = excluded.wanted_at
RETURNING totals, summed_at;

-- Takes the report that has waited longest, of those that were asked for after
-- their last sum had grown old. A node that dies holds one up only that long.
-- name: TotalsClaim :one
UPDATE report_totals SET claimed_at = @now::timestamptz
WHERE (month, search) = (
    SELECT t.month, t.search FROM report_totals t
    WHERE t.claimed_at IS NULL OR t.wanted_at > t.claimed_at + make_interval(secs => @fresh_seconds::float8)
    ORDER BY t.claimed_at NULLS FIRST, t.wanted_at DESC LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING month, search;

-- name: TotalsSave :exec
UPDATE report_totals SET totals = @totals, summed_at = @summed_at::timestamptz
WHERE month = @month AND search = @search AND (summed_at IS NULL OR summed_at < @summed_at::timestamptz);

-- name: TotalsDeleteUnwanted :exec
DELETE FROM report_totals WHERE wanted_at < @before;
