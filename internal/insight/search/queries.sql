-- name: KeyFindByHash :one
SELECT key_id FROM key_secrets WHERE hash = @hash;

-- name: KeyListByPrefix :many
SELECT id FROM keys
WHERE prefix COLLATE "C" >= @prefix::text AND prefix COLLATE "C" < @prefix::text || @highest::text
ORDER BY prefix COLLATE "C", id LIMIT @most::bigint;

-- name: KeyListByExactPrefixes :many
SELECT id FROM keys WHERE prefix COLLATE "C" = ANY (@prefixes::text[])
ORDER BY prefix COLLATE "C" DESC, id DESC LIMIT @most::bigint;

-- name: KeyDescribe :many
SELECT keys.id, keys.name, keys.prefix, keys.expires_at, keys.revoked_at, accounts.slug, accounts.name AS account_name
FROM keys JOIN accounts ON accounts.id = keys.account_id
WHERE keys.id = ANY (@ids::bigint[]) ORDER BY keys.prefix, keys.id;
