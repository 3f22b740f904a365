-- name: AccountLock :exec
SELECT id FROM accounts WHERE id = @id FOR NO KEY UPDATE;

-- name: AccountEnd :one
SELECT ends_at FROM accounts WHERE id = @id;

-- name: AccountCurrency :one
SELECT coalesce(min(currency), '')::text FROM account_currencies WHERE account_id = @account_id::bigint;

-- name: KeyGetRevoked :one
SELECT revoked_at FROM keys WHERE id = @id AND account_id = @account_id;

-- name: GrantInsert :one
INSERT INTO grants (account_id, key_id, reason, author_id, burst_tokens, refill_milli, lifts,
                    extra_units, price, starts_at, ends_at, created_at, tier, tier_name, budget_units)
VALUES (@account_id, @key_id, @reason, @author_id, @burst_tokens, @refill_milli, @lifts,
        @extra_units, @price, @starts_at, @ends_at, @created_at, @tier, @tier_name, @budget_units)
RETURNING *;

-- name: GrantGet :one
SELECT sqlc.embed(g), u.units, u.tokens, u.calls_saved, u.calls_served, u.used_up
FROM grants g JOIN grant_usage u USING (id)
WHERE g.id = @id;

-- name: GrantListByAccount :many
SELECT sqlc.embed(g), u.units, u.tokens, u.calls_saved, u.calls_served, u.used_up
FROM grants g JOIN grant_usage u USING (id)
WHERE g.account_id = @account_id AND (@after::bigint = 0 OR g.id < @after)
ORDER BY g.id DESC
LIMIT @most::bigint;

-- name: GrantListUnspent :many
SELECT sqlc.embed(g), u.units, u.tokens, u.calls_saved, u.calls_served, u.used_up
FROM grants g JOIN grant_usage u USING (id)
WHERE g.account_id = @account_id AND g.revoked_at IS NULL AND g.spent_at IS NULL AND NOT u.used_up
  AND (g.ends_at IS NULL OR g.ends_at > @after::timestamptz)
ORDER BY g.id;

-- name: GrantListCurrent :many
SELECT * FROM grants
WHERE account_id = ANY(@account_ids::bigint[])
  AND coalesce(least(ends_at, revoked_at), 'infinity') > @ended_after::timestamptz
  AND coalesce(spent_at, 'infinity') > @spent_after::timestamptz
ORDER BY account_id, id;

-- name: GrantRevoke :execrows
UPDATE grants SET revoked_at = @now::timestamptz
WHERE id = @id AND revoked_at IS NULL AND (ends_at IS NULL OR ends_at > @now);

-- name: GrantMarkSpent :many
UPDATE grants g SET spent_at = @now::timestamptz
WHERE g.spent_at IS NULL AND g.id IN (
    SELECT id FROM grants JOIN grant_usage USING (id)
    WHERE spent_at IS NULL AND revoked_at IS NULL AND (ends_at IS NULL OR ends_at > @now)
      AND used_up AND used_at <= @quiet_since::timestamptz
)
RETURNING g.account_id;

-- name: TierList :many
SELECT * FROM burst_tiers WHERE @with_archived::boolean OR NOT archived ORDER BY archived, id;

-- name: TierGet :one
SELECT * FROM burst_tiers WHERE slug = @slug;

-- name: TierLockAll :exec
LOCK TABLE burst_tiers IN SHARE ROW EXCLUSIVE MODE;

-- name: TierPut :one
INSERT INTO burst_tiers (slug, name, description, burst_tokens, refill_milli, lifts, extra_units,
                         duration_seconds, price, currency, needs_approval, offered, archived)
VALUES (@slug, @name, @description, @burst_tokens, @refill_milli, @lifts, @extra_units,
        @duration_seconds, @price, @currency, @needs_approval, @offered, @archived)
ON CONFLICT (slug) DO UPDATE SET
    name = excluded.name, description = excluded.description, burst_tokens = excluded.burst_tokens,
    refill_milli = excluded.refill_milli, lifts = excluded.lifts, extra_units = excluded.extra_units,
    duration_seconds = excluded.duration_seconds, price = excluded.price, currency = excluded.currency,
    needs_approval = excluded.needs_approval, offered = excluded.offered, archived = excluded.archived, revision = burst_tiers.revision + 1
RETURNING *;

-- name: RequestInsert :one
INSERT INTO grant_requests (account_id, terms, tier_name, budget_units, cause, author_id, token_id, created_at, expires_at)
VALUES (@account_id, @terms, @tier_name, @budget_units, @cause, @author_id, @token_id, @created_at, @expires_at)
RETURNING id;

-- name: RequestLock :exec
SELECT id FROM grant_requests WHERE id = @id FOR NO KEY UPDATE;

-- name: RequestGet :one
SELECT sqlc.embed(r), a.slug, a.name
FROM grant_requests r JOIN accounts a ON a.id = r.account_id
WHERE r.id = @id;

-- name: RequestListWaiting :many
SELECT sqlc.embed(r), a.slug, a.name
FROM grant_requests r JOIN accounts a ON a.id = r.account_id
WHERE r.state = 'waiting' AND coalesce(r.expires_at, 'infinity') > @now::timestamptz
  AND r.account_id = ANY(@account_ids::bigint[])
ORDER BY r.id;

-- name: RequestList :many
SELECT sqlc.embed(r), a.slug, a.name
FROM grant_requests r JOIN accounts a ON a.id = r.account_id
WHERE (@account_id::bigint = 0 OR r.account_id = @account_id)
  AND (@cause::text = '' OR r.cause = @cause::text)
  AND (sqlc.narg(waiting)::boolean IS NULL
       OR sqlc.narg(waiting) = (r.state = 'waiting' AND coalesce(r.expires_at, 'infinity') > @now::timestamptz))
  AND (@after::bigint = 0 OR r.id < @after)
ORDER BY r.id DESC
LIMIT @most::bigint;

-- name: RequestAnswer :exec
UPDATE grant_requests
SET state = @state, answered_by = @answered_by, answered_at = @now::timestamptz, note = @note, reply = @reply, grant_id = @grant_id
WHERE id = @id;

-- name: RequestRefer :exec
UPDATE grant_requests SET referred_by = @referred_by, referral = @referral, note = @note, reply = @reply WHERE id = @id;

-- name: RequestCountAsked :one
SELECT count(*) FILTER (WHERE state = 'waiting' AND coalesce(expires_at, 'infinity') > @now::timestamptz) AS waiting,
       count(*) FILTER (WHERE created_at > @since::timestamptz) AS recent
FROM grant_requests WHERE account_id = @account_id AND cause = 'partner_asked';

-- name: BudgetLock :exec
SELECT pg_advisory_xact_lock(hashtextextended('grant budget', @user_id::bigint));

-- name: BudgetList :many
-- One member of staff's budget, or with a user_id of 0 every manager's. A grant
-- that was revoked before it started has given nothing.
SELECT u.id, u.name, b.units AS own_units, s.default_budget,
       (SELECT coalesce(sum(g.budget_units), 0) FROM grants g
        WHERE g.author_id = u.id AND g.budget_units > 0
          AND g.created_at >= @month_start::timestamptz AND g.created_at < @month_end::timestamptz
          AND coalesce(g.revoked_at, 'infinity') >= g.starts_at)::bigint AS spent
FROM users u
CROSS JOIN grant_settings s
LEFT JOIN grant_budgets b ON b.user_id = u.id
WHERE (u.id = @user_id::bigint AND u.role <> 'partner') OR (@user_id = 0 AND u.role = 'manager' AND u.deactivated_at IS NULL)
ORDER BY lower(u.name), u.id;

-- name: BudgetSet :exec
INSERT INTO grant_budgets (user_id, units) VALUES (@user_id, @units)
ON CONFLICT (user_id) DO UPDATE SET units = excluded.units;

-- name: BudgetClear :exec
DELETE FROM grant_budgets WHERE user_id = @user_id;

-- name: BudgetDefault :one
SELECT default_budget FROM grant_settings;

-- name: BudgetSetDefault :exec
UPDATE grant_settings SET default_budget = @units;
