-- name: PlanLoad :many
SELECT p.id, p.slug, p.name, p.limits, p.quota, p.revision, p.archived_at,
       coalesce(a.slug, '')::text AS private_to,
       (SELECT jsonb_agg(d.price || jsonb_build_object('id', d.id::text, 'set_at', d.set_at) ORDER BY d.id)
        FROM plan_prices d WHERE d.plan_id = p.id)::jsonb AS prices,
       (SELECT coalesce(jsonb_agg(jsonb_build_object(
                   'id', e.id, 'method', e.method, 'path', e.path, 'cost', o.cost, 'blocked', o.cost IS NULL
               ) ORDER BY e.id), '[]')
        FROM plan_overrides o JOIN endpoints e ON e.id = o.endpoint_id WHERE o.plan_id = p.id)::jsonb AS overrides
FROM plans p
LEFT JOIN accounts a ON a.id = p.private_to
WHERE p.id = ANY (coalesce(sqlc.narg(ids)::bigint[], ARRAY(SELECT every.id FROM plans every)))
ORDER BY p.slug;

-- name: PlanFind :one
SELECT id FROM plans WHERE slug = @slug;

-- name: PlanList :many
SELECT id FROM plans
WHERE slug > @after AND (archived_at IS NULL OR @archived::boolean)
ORDER BY slug LIMIT @most::bigint;

-- Counts accounts under their first plan, and then moves those that have
-- changed plan. Indexes answer both without an account's row. As one UNION the
-- two would run in parallel workers, which take longer to start than to count.
-- name: PlanCountAccounts :many
WITH firsts AS MATERIALIZED (
    SELECT f.first_plan_id AS plan_id, count(*) AS accounts FROM accounts f
    WHERE f.first_plan_id = ANY (@ids::bigint[]) AND (f.ends_at IS NULL OR f.ends_at > @now::timestamptz)
    GROUP BY f.first_plan_id
), moves AS MATERIALIZED (
    SELECT a.first_plan_id AS from_id, latest.plan_id AS to_id, count(*) AS accounts
    FROM (
        SELECT DISTINCT ON (p.account_id) p.account_id, p.plan_id FROM plan_changes p
        WHERE p.cancelled_at IS NULL AND p.effective_at <= @now::timestamptz
        ORDER BY p.account_id DESC, p.effective_at DESC, p.id DESC
    ) latest
    JOIN accounts a ON a.id = latest.account_id
    WHERE a.ends_at IS NULL OR a.ends_at > @now::timestamptz
    GROUP BY a.first_plan_id, latest.plan_id
)
SELECT c.plan_id::bigint AS plan_id, sum(c.accounts)::bigint AS accounts
FROM (
    SELECT firsts.plan_id, firsts.accounts FROM firsts
    UNION ALL SELECT moves.to_id, moves.accounts FROM moves
    UNION ALL SELECT moves.from_id, -moves.accounts FROM moves
) c
WHERE c.plan_id = ANY (@ids::bigint[])
GROUP BY c.plan_id;

-- name: PlanLock :exec
SELECT pg_advisory_xact_lock(hashtextextended('headroom plans', 0));

-- name: PlanLockShared :exec
SELECT pg_advisory_xact_lock_shared(hashtextextended('headroom plans', 0));

-- name: PlanUpsert :one
INSERT INTO plans (slug, name, limits, quota, private_to)
VALUES (@slug, @name, @limits, @quota, nullif(@private_to::bigint, 0))
ON CONFLICT (slug) DO UPDATE
SET name = excluded.name, limits = excluded.limits, quota = excluded.quota,
    private_to = excluded.private_to, revision = plans.revision + 1
RETURNING id;

-- name: PlanArchive :exec
UPDATE plans SET archived_at = @now::timestamptz, revision = revision + 1 WHERE id = @id;

-- name: PriceInsert :exec
INSERT INTO plan_prices (plan_id, set_at, price) VALUES (@plan_id, @set_at, @price);

-- name: PriceRespell :exec
UPDATE plan_prices SET price = @price WHERE id = @id;

-- name: OverrideDelete :exec
DELETE FROM plan_overrides WHERE plan_id = @plan_id;

-- name: OverrideInsert :exec
INSERT INTO plan_overrides (plan_id, endpoint_id, cost)
SELECT @plan_id, unnest(@endpoint_ids::bigint[]), nullif(unnest(@costs::bigint[]), -1);

-- name: AccountFind :one
SELECT id FROM accounts WHERE slug = @slug;

-- Some open accounts that are on the plan or scheduled to be. Given a currency,
-- only those that have another.
-- As a join, the LIMIT would lead Postgres to scan the stints once per account.
-- name: AccountListOnPlan :many
SELECT a.slug FROM accounts a
WHERE a.id = ANY (ARRAY(
        SELECT s.account_id FROM account_stints s WHERE s.plan_id = @plan_id::bigint AND s.until > @now::timestamptz
        INTERSECT (
            SELECT c.account_id FROM account_currencies c WHERE @currency::text NOT IN ('', c.currency)
            UNION ALL
            SELECT every.id FROM accounts every WHERE @currency::text = ''
        )
    ))
  AND (a.ends_at IS NULL OR a.ends_at > @now::timestamptz) AND a.id <> @except_id::bigint
ORDER BY a.slug LIMIT @most::bigint;

-- name: EndpointListByShape :many
SELECT id, method, path, shape, archived FROM endpoints WHERE shape = ANY (@shapes::text[]);

-- name: BackendGet :one
SELECT units_per_second FROM backend_capacity;

-- name: BackendSet :exec
INSERT INTO backend_capacity (units_per_second) VALUES (sqlc.narg(units_per_second))
ON CONFLICT (singleton) DO UPDATE SET units_per_second = excluded.units_per_second;
