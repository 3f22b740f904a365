-- name: AccountList :many
SELECT id FROM accounts
WHERE slug > @after AND (strpos(lower(name), lower(@search::text)) > 0 OR strpos(slug, lower(@search::text)) > 0)
ORDER BY slug LIMIT @most::bigint;

-- name: AccountCurrencies :many
SELECT account_id, min(currency)::text AS currency FROM account_currencies
WHERE account_id = ANY (@ids::bigint[]) GROUP BY account_id;

-- name: PlanListByPrice :many
SELECT DISTINCT plan_id FROM plan_prices WHERE id = ANY (@price_ids::bigint[]);
