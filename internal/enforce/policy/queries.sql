-- name: TokenListLive :many
SELECT hash, role FROM api_tokens WHERE revoked_at IS NULL;

-- name: AccountListIDs :many
SELECT id FROM accounts ORDER BY id;
