-- name: TokenListLive :many
SELECT hash, role FROM api_tokens WHERE revoked_at IS NULL;
