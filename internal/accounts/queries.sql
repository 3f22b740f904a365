-- name: AccountLoad :many
SELECT a.*, p.ids::bigint[] AS plan_ids, p.times::timestamptz[] AS plan_times,
       c.times::timestamptz[] AS calendar_times, c.anchors::timestamptz[] AS anchors, c.zones::text[] AS zones
FROM accounts a,
LATERAL (
    SELECT array_agg(plan_id ORDER BY effective_at, id) AS ids, array_agg(effective_at ORDER BY effective_at, id) AS times
    FROM plan_changes WHERE account_id = a.id AND cancelled_at IS NULL
) p,
LATERAL (
    SELECT array_agg(effective_at ORDER BY effective_at) AS times, array_agg(anchor ORDER BY effective_at) AS anchors,
           array_agg(zone ORDER BY effective_at) AS zones
    FROM calendar_changes WHERE account_id = a.id
) c
WHERE a.id = ANY (@ids::bigint[])
ORDER BY a.slug;

-- name: AccountFind :one
SELECT id FROM accounts WHERE slug = @slug;

-- name: AccountList :many
SELECT id FROM accounts
WHERE slug > @after AND (archived_at IS NULL OR @archived::boolean)
  AND (sqlc.narg(only_ids)::bigint[] IS NULL OR id = ANY (sqlc.narg(only_ids)::bigint[]))
  AND (@manager_id::bigint = 0 OR manager_id = @manager_id::bigint)
  AND (sqlc.narg(existed_by)::timestamptz IS NULL OR least(starts_at, created_at) <= sqlc.narg(existed_by)::timestamptz)
  AND (@pattern::text = '%%' OR search_text LIKE lower(@pattern::text))
ORDER BY slug LIMIT @most::bigint;

-- Waits for the account's other writers. Those of keys and grants, which only
-- refer to the row, are not held up.
-- name: AccountLock :one
SELECT id FROM accounts WHERE slug = @slug FOR NO KEY UPDATE;

-- Returns no row if the slug is taken, after waiting for whoever is taking it.
-- name: AccountInsert :one
INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, manager_id,
                      starts_at, ends_at, suspended, observe, created_at)
VALUES (@slug, @name, @plan_id, @anchor, @zone, @manager_id, @starts_at, @ends_at, @suspended, @observe, @created_at)
ON CONFLICT (slug) DO NOTHING
RETURNING id;

-- name: AccountUpdate :exec
UPDATE accounts
SET name = @name, manager_id = @manager_id, starts_at = @starts_at, ends_at = @ends_at,
    suspended = @suspended, observe = @observe
WHERE id = @id;

-- name: AccountArchive :exec
UPDATE accounts SET archived_at = @now::timestamptz WHERE id = @id;

-- name: AccountCurrencies :many
SELECT DISTINCT currency FROM account_currencies WHERE account_id = @account_id::bigint ORDER BY currency;

-- name: CalendarChangeDelete :exec
DELETE FROM calendar_changes WHERE account_id = @account_id;

-- name: CalendarChangeInsert :exec
INSERT INTO calendar_changes (account_id, effective_at, anchor, zone)
SELECT @account_id, unnest(@times::timestamptz[]), unnest(@anchors::timestamptz[]), unnest(@zones::text[]);

-- name: PlanNames :many
SELECT id, slug, name FROM plans WHERE id = ANY (@ids::bigint[]);

-- name: PlanChangeInsert :one
INSERT INTO plan_changes (account_id, plan_id, effective_at, created_at)
VALUES (@account_id, @plan_id, @effective_at, @created_at)
RETURNING id;

-- name: PlanChangeCountScheduled :one
SELECT count(*) FROM plan_changes WHERE account_id = @account_id AND cancelled_at IS NULL AND effective_at > @now;

-- name: PlanChangeList :many
SELECT c.id, p.slug AS plan, p.name AS plan_name, c.effective_at, c.created_at, c.cancelled_at
FROM plan_changes c JOIN plans p ON p.id = c.plan_id
WHERE c.account_id = @account_id AND c.id <= @highest_id
ORDER BY c.id DESC LIMIT @most::bigint;

-- name: PlanChangeCancel :exec
UPDATE plan_changes SET cancelled_at = @now::timestamptz WHERE id = @id;

-- name: UserRole :one
SELECT role FROM users WHERE id = @id AND deactivated_at IS NULL FOR SHARE;

-- name: AccountPlansAfter :many
SELECT plan_id FROM account_stints WHERE account_id = @account_id::bigint AND until > @now::timestamptz;

-- Rows are locked in order of id, so that two of these never deadlock.
-- name: AccountReassign :many
UPDATE accounts SET manager_id = sqlc.narg(to_id)
WHERE id IN (SELECT m.id FROM accounts m WHERE m.manager_id = @from_id::bigint ORDER BY m.id FOR NO KEY UPDATE)
RETURNING id, slug;

-- name: PlanListOpenTo :many
SELECT p.id FROM plans p
WHERE p.archived_at IS NULL AND (p.private_to IS NULL OR p.private_to = (SELECT a.id FROM accounts a WHERE a.slug = @slug));

-- The start of Unix time for an account that has no statement.
-- name: AccountFrozenUntil :one
SELECT coalesce(max(period_end), 'epoch')::timestamptz FROM statements WHERE account_id = @account_id AND kind = 'period';
