-- name: AccountExists :one
SELECT EXISTS (SELECT FROM accounts WHERE id = @id);

-- name: KeyInsert :one
INSERT INTO keys (account_id, name, prefix, expires_at, cap, ever_capped, created_at)
VALUES (@account_id, @name, @prefix, @expires_at, @cap, @ever_capped, @created_at)
RETURNING *;

-- name: KeyGet :one
SELECT * FROM keys WHERE id = @id;

-- name: KeyLock :one
SELECT * FROM keys WHERE id = @id FOR NO KEY UPDATE;

-- name: KeyUpdate :exec
UPDATE keys
SET name = @name, prefix = @prefix, expires_at = @expires_at, cap = @cap,
    ever_capped = @ever_capped, revoked_at = @revoked_at
WHERE id = @id;

-- name: KeyListByAccount :many
SELECT * FROM keys
WHERE account_id = @account_id AND (@after::bigint = 0 OR id < @after)
ORDER BY id DESC
LIMIT @most::bigint;

-- name: KeyListNames :many
SELECT id, name FROM keys WHERE id = ANY(@ids::bigint[]);

-- name: SecretInsert :execrows
INSERT INTO key_secrets (hash, key_id) VALUES (@hash, @key_id) ON CONFLICT DO NOTHING;

-- name: SecretEndAll :exec
UPDATE key_secrets SET valid_until = @until::timestamptz
WHERE key_id = @key_id AND (valid_until IS NULL OR valid_until > @until);

-- name: SecretListOwners :many
SELECT s.hash, k.account_id, k.expires_at, k.cap FROM key_secrets s JOIN keys k ON k.id = s.key_id WHERE s.hash = ANY(@hashes::bytea[]);
