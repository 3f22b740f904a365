-- name: AuditInsert :exec
INSERT INTO audit_log (at, user_id, token_id, action, subject, account_id, before, after)
VALUES (@at, nullif(@user_id::bigint, 0), nullif(@token_id::bigint, 0), @action, @subject,
        nullif(@account_id::bigint, 0), @before, @after);

-- name: PolicyPublish :exec
WITH raised AS (
    UPDATE install SET policy_version = policy_version + 1 RETURNING policy_version
), logged AS (
    INSERT INTO policy_log (kind, id, version)
    SELECT unnest(@kinds::text[]), unnest(@ids::bigint[]), policy_version FROM raised
    ON CONFLICT (kind, id) DO UPDATE SET version = excluded.version
)
SELECT pg_notify(@channel::text, '') FROM raised;

-- name: PolicyVersion :one
SELECT policy_version FROM install;

-- The order keeps Postgres on the index, even if it expects many rows.
-- name: PolicyListSince :many
SELECT kind, id FROM policy_log WHERE version > @version ORDER BY version;
