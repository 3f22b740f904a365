-- name: AuditList :many
-- One branch for each index; the value of account_id switches the other off.
SELECT entry.id, entry.at, entry.user_id, entry.token_id, entry.action, entry.subject,
       entry.before, entry.after, accounts.slug AS account
FROM audit_log AS entry
LEFT JOIN accounts ON accounts.id = entry.account_id
WHERE entry.id IN (
    (SELECT a.id FROM audit_log AS a WHERE @account_id::bigint = 0 AND a.id < @below::bigint
     ORDER BY a.id DESC LIMIT @most::bigint)
    UNION ALL
    (SELECT b.id FROM audit_log AS b WHERE b.account_id = @account_id::bigint AND b.id < @below::bigint
     ORDER BY b.id DESC LIMIT @most::bigint)
)
ORDER BY entry.id DESC;
