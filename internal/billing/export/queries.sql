-- name: InstallID :one
SELECT id FROM install;

-- name: CustomerGet :one
SELECT coalesce((SELECT customer_id FROM stripe_customers WHERE account_id = @account_id), '')::text;

-- name: CustomerSet :exec
INSERT INTO stripe_customers (account_id, customer_id) VALUES (@account_id, @customer_id)
ON CONFLICT (account_id) DO UPDATE SET customer_id = excluded.customer_id;

-- name: CustomerDelete :exec
DELETE FROM stripe_customers WHERE account_id = @account_id;

-- name: CustomerList :many
SELECT c.account_id, a.slug, a.name, c.customer_id
FROM stripe_customers c JOIN accounts a ON a.id = c.account_id
WHERE c.account_id > @after ORDER BY c.account_id LIMIT @most::bigint;

-- name: StatementListOfMonth :many
SELECT id FROM statements WHERE month = @month AND id <= @through ORDER BY id;

-- Returns those that now wait for Stripe. Rows are locked in order of id.
-- name: ExportQueue :many
INSERT INTO statement_exports AS e (statement_id, month, state, customers, updated_at)
SELECT s.id, s.month, 'sending', ARRAY[c.customer_id], @now
FROM statements s JOIN stripe_customers c ON c.account_id = s.account_id
WHERE s.id = ANY (@ids::bigint[]) ORDER BY s.id
ON CONFLICT (statement_id) DO UPDATE SET
    state = 'sending', error = '', updated_at = excluded.updated_at,
    customers = array_remove(e.customers, excluded.customers[1]) || excluded.customers
WHERE e.state IN ('failed', 'retrying') OR (e.state = 'sending' AND e.updated_at < @stalled_before)
RETURNING statement_id;

-- name: ExportMark :execrows
INSERT INTO statement_exports AS e (statement_id, month, state, updated_at)
SELECT s.id, s.month, 'marked', @now FROM statements s WHERE s.id = ANY (@ids::bigint[]) ORDER BY s.id
ON CONFLICT (statement_id) DO UPDATE SET state = 'marked', updated_at = excluded.updated_at
WHERE e.state IN ('failed', 'retrying') AND @failed_too::boolean;

-- One that Stripe had refused goes back to that, since it may be there in part.
-- name: ExportUnmark :one
WITH refused AS (
    UPDATE statement_exports e SET state = 'failed', updated_at = @now
    WHERE e.statement_id = ANY (@ids::bigint[]) AND e.state = 'marked' AND e.customers <> '{}' RETURNING 1
), others AS (
    DELETE FROM statement_exports e
    WHERE e.statement_id = ANY (@ids::bigint[]) AND e.state = 'marked' AND e.customers = '{}' RETURNING 1
)
SELECT ((SELECT count(*) FROM refused) + (SELECT count(*) FROM others))::bigint;

-- name: ExportGet :one
SELECT * FROM statement_exports WHERE statement_id = @statement_id;

-- name: ExportLock :one
SELECT * FROM statement_exports WHERE statement_id = @statement_id FOR UPDATE;

-- name: ExportStop :exec
UPDATE statement_exports SET state = 'failed', error = @error, updated_at = @now
WHERE state IN ('sending', 'retrying') AND statement_id = ANY (ARRAY(SELECT s.id FROM statements s WHERE s.account_id = @account_id));

-- name: AdjustmentListOfStatement :many
SELECT a.id, a.created_at FROM statement_lines l JOIN adjustments a ON a.id = l.adjustment_id WHERE l.statement_id = @statement_id;

-- name: ExportAdvance :exec
UPDATE statement_exports SET sent_through = greatest(sent_through, @position::integer) WHERE statement_id = @statement_id;

-- name: ExportEndAttempt :exec
UPDATE statement_exports SET state = @state, error = @error, updated_at = @now
WHERE statement_id = @statement_id
  AND (@state = 'sent' OR (state IN ('sending', 'retrying') AND customers = @customers::text[]));

-- name: ExportListFailing :many
SELECT sqlc.embed(e), a.slug, s.account_name
FROM statement_exports e JOIN statements s ON s.id = e.statement_id JOIN accounts a ON a.id = s.account_id
WHERE e.state IN ('retrying', 'failed') AND e.statement_id > @after
ORDER BY e.statement_id LIMIT @most::bigint;

-- name: ExportProgress :one
SELECT (SELECT coalesce(sum(t.statements), 0) FROM statement_totals t WHERE t.month = @month)::bigint AS statements,
       coalesce((SELECT s.id FROM statements s WHERE s.month >= @month AND s.month <= @month ORDER BY s.month DESC, s.id DESC LIMIT 1), 0)::bigint AS last,
       count(*) FILTER (WHERE e.state IN ('sent', 'marked')) AS sent,
       count(*) FILTER (WHERE e.state = 'marked') AS marked,
       count(*) FILTER (WHERE e.state = 'sending') AS sending,
       count(*) FILTER (WHERE e.state IN ('retrying', 'failed')) AS failing
FROM statement_exports e WHERE e.month = @month;

-- name: MonthList :many
SELECT DISTINCT month::text FROM statement_totals ORDER BY 1 DESC;
