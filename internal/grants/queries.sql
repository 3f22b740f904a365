-- name: AccountLock :one
SELECT ends_at FROM accounts WHERE id = @id FOR NO KEY UPDATE;

-- name: AccountCurrency :one
SELECT coalesce(min(currency), '')::text FROM account_currencies WHERE account_id = @account_id::bigint;

-- name: KeyGetRevoked :one
SELECT revoked_at FROM keys WHERE id = @id AND account_id = @account_id;

-- name: GrantInsert :one
INSERT INTO grants (account_id, key_id, reason, author_id, burst_tokens, refill_milli, lifts,
                    extra_units, price, starts_at, ends_at, created_at)
VALUES (@account_id, @key_id, @reason, @author_id, @burst_tokens, @refill_milli, @lifts,
        @extra_units, @price, @starts_at, @ends_at, @created_at)
RETURNING *;

-- name: GrantGet :one
SELECT sqlc.embed(g), u.units, u.tokens, u.calls_saved, u.used_up
FROM grants g JOIN grant_usage u USING (id)
WHERE g.id = @id;

-- name: GrantListByAccount :many
SELECT sqlc.embed(g), u.units, u.tokens, u.calls_saved, u.used_up
FROM grants g JOIN grant_usage u USING (id)
WHERE g.account_id = @account_id AND (@after::bigint = 0 OR g.id < @after)
ORDER BY g.id DESC
LIMIT @most::bigint;

-- name: GrantListUnspent :many
SELECT sqlc.embed(g), u.units, u.tokens, u.calls_saved, u.used_up
FROM grants g JOIN grant_usage u USING (id)
WHERE g.account_id = @account_id AND g.revoked_at IS NULL AND g.spent_at IS NULL AND NOT u.used_up
  AND (g.ends_at IS NULL OR g.ends_at > @after::timestamptz)
ORDER BY g.id;

-- name: GrantListCurrent :many
SELECT * FROM grants
WHERE (@account_ids::bigint[] IS NULL OR account_id = ANY(@account_ids::bigint[]))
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
