-- name: TokenList :many
SELECT hash, role, (revoked_at IS NOT NULL)::boolean AS revoked FROM api_tokens
WHERE sqlc.narg(ids)::bigint[] IS NULL OR id = ANY (sqlc.narg(ids)::bigint[]);
