-- name: AuditList :many
SELECT entry.id, entry.at, entry.user_id, entry.token_id, entry.action, entry.subject,
       accounts.slug AS account, users.name AS user_name, api_tokens.name AS token_name, person.name AS subject_name,
       (CASE WHEN NOT size.abridged THEN entry.before END)::jsonb AS before,
       (CASE WHEN NOT size.abridged THEN entry.after END)::jsonb AS after,
       size.abridged::boolean AS abridged
FROM audit_log AS entry
LEFT JOIN accounts ON accounts.id = entry.account_id
LEFT JOIN users ON users.id = entry.user_id
LEFT JOIN users AS person
    ON person.id = CASE WHEN split_part(entry.action, '.', 1) IN ('user', 'member') THEN entry.subject::bigint END
LEFT JOIN api_tokens ON api_tokens.id = entry.token_id,
LATERAL (
    SELECT @brief::boolean AND greatest(pg_column_size(entry.before), pg_column_size(entry.after), 0) > 4000 AS abridged
) AS size
WHERE entry.id IN (
    SELECT page.id FROM audit_log AS page
    WHERE (@id::bigint = 0 OR page.id = @id::bigint)
      AND (@account_id::bigint = 0 OR page.account_id = @account_id::bigint)
      AND (@user_id::bigint = 0 OR page.user_id = @user_id::bigint)
      AND (@action::text = '' OR page.action = @action::text)
      AND (sqlc.narg(since)::timestamptz IS NULL OR page.at >= sqlc.narg(since)::timestamptz)
      AND (sqlc.narg(until)::timestamptz IS NULL OR page.at < sqlc.narg(until)::timestamptz)
      AND (@below::bigint = 0 OR (page.at, page.id) < ((SELECT last.at FROM audit_log AS last WHERE last.id = @below::bigint), @below::bigint))
    ORDER BY page.at DESC, page.id DESC LIMIT @most::bigint
)
ORDER BY entry.at DESC, entry.id DESC;

-- name: ActionList :many
-- Hops through the index from one action to the next.
WITH RECURSIVE seen AS (
    SELECT min(first.action) AS name FROM audit_log AS first
    UNION ALL
    SELECT (SELECT min(later.action) FROM audit_log AS later WHERE later.action > seen.name) FROM seen WHERE seen.name IS NOT NULL
)
SELECT name::text FROM seen WHERE name IS NOT NULL;

-- name: NameList :many
SELECT 'user'::text AS kind, id, name FROM users WHERE id = ANY (@users::bigint[])
UNION ALL SELECT 'key', id, name FROM keys WHERE id = ANY (@keys::bigint[])
UNION ALL SELECT 'token', id, name FROM api_tokens WHERE id = ANY (@tokens::bigint[]);
