-- Asking the view about one account at a time keeps it from reading every plan change.
-- name: AccountCurrencies :many
SELECT w.id::bigint AS account_id,
       coalesce((SELECT c.currency FROM account_currencies c WHERE c.account_id = w.id ORDER BY c.since LIMIT 1), '')::text AS currency
FROM (SELECT unnest(@ids::bigint[]) AS id) w;

-- name: PlanListByPrice :many
SELECT DISTINCT plan_id FROM plan_prices WHERE id = ANY (@price_ids::bigint[]);
