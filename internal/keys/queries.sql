-- name: AccountExists :one
SELECT EXISTS (SELECT FROM accounts WHERE id = @id);

-- name: KeyInsert :one
INSERT INTO keys (account_id, name, prefix, expires_at, cap, staff_cap, ever_capped, created_at)
VALUES (@account_id, @name, @prefix, @expires_at, @cap, @staff_cap, @ever_capped, @created_at)
RETURNING *;

-- name: KeyGet :one
SELECT * FROM keys WHERE id = @id;

-- name: KeyLock :one
SELECT * FROM keys WHERE id = @id FOR NO KEY UPDATE;

-- name: KeyUpdate :exec
UPDATE keys
SET name = @name, prefix = @prefix, expires_at = @expires_at, cap = @cap, staff_cap = @staff_cap,
    ever_capped = @ever_capped, revoked_at = @revoked_at
WHERE id = @id;

-- name: KeyListByAccount :many
SELECT * FROM keys
WHERE account_id = @account_id AND (@after::bigint = 0 OR id < @after)
  AND (@search::text = '' OR strpos(lower(name || ' ' || prefix), lower(@search::text)) > 0)
ORDER BY id DESC
LIMIT @most::bigint;

-- name: KeyListByID :many
SELECT * FROM keys WHERE account_id = @account_id AND id = ANY(@ids::bigint[]);

-- name: KeyCensus :one
SELECT count(*) FILTER (WHERE revoked_at IS NULL) AS unrevoked, count(staff_cap) AS staff_capped
FROM keys WHERE account_id = @account_id;

-- name: KeyListNames :many
SELECT id, name FROM keys WHERE id = ANY(@ids::bigint[]);

-- name: SecretInsert :execrows
INSERT INTO key_secrets (hash, key_id) VALUES (@hash, @key_id) ON CONFLICT DO NOTHING;

-- name: SecretEndAll :exec
UPDATE key_secrets SET valid_until = @until::timestamptz
WHERE key_id = @key_id AND (valid_until IS NULL OR valid_until > @until);

-- name: SecretListOwners :many
SELECT s.hash, k.account_id, k.expires_at, k.cap FROM key_secrets s JOIN keys k ON k.id = s.key_id WHERE s.hash = ANY(@hashes::bytea[]);

-- name: KeyCountPartnerChanges :one
SELECT count(*) AS changes, count(*) FILTER (WHERE l.action = 'key.rotate' AND l.subject = @subject::text) AS rotations
FROM audit_log l JOIN users u ON u.id = l.user_id AND u.role = 'partner'
WHERE l.account_id = @account_id::bigint AND l.at > @since AND l.action LIKE 'key.%';
