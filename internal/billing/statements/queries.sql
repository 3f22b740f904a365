-- Amounts are read as text, which keeps their decimals even when they are zero.

-- Planned for its own arguments, this keeps one ORDER BY term and one index.
-- name: StatementFind :many
SELECT id FROM statements
WHERE id > @above AND id < @below
  AND (@account_id::bigint = 0 OR account_id = @account_id::bigint)
  AND (@month::text = '' OR month = @month::text)
  AND (@currency::text = '' OR currency = @currency::text)
  AND (NOT @big_change::boolean OR big_change)
  AND (NOT @unbilled::boolean OR unbilled <> 0)
ORDER BY CASE WHEN @newest_first::boolean THEN id END DESC, id
LIMIT @most::bigint;

-- name: StatementLoad :many
SELECT s.id, s.kind, s.account_id, (SELECT a.slug FROM accounts a WHERE a.id = s.account_id)::text AS account, s.account_name,
       s.plan_id, (SELECT p.slug FROM plans p WHERE p.id = s.plan_id)::text AS plan, s.plan_name,
       s.period_start, s.period_end, s.time_zone, s.month, s.frozen_at,
       s.requests, s.included, s.granted, s.overage, s.unbilled, s.currency,
       s.base_amount::text AS base_amount, s.grants_amount::text AS grants_amount, s.overage_amount::text AS overage_amount,
       s.adjustments_amount::text AS adjustments_amount, s.total_amount::text AS total_amount,
       coalesce(s.previous_total::text, '')::text AS previous_total, s.big_change, s.line_count
FROM (SELECT unnest(@ids::bigint[]) AS id, generate_series(1, cardinality(@ids::bigint[])) AS place) w
JOIN statements s ON s.id = w.id
ORDER BY w.place;

-- name: LineLoad :many
SELECT statement_id, position, kind, description, covers_from, covers_to, quantity::text AS quantity,
       coalesce(price::text, '')::text AS price, amount::text AS amount, grant_id, adjustment_id
FROM statement_lines WHERE statement_id = ANY (@ids::bigint[])
ORDER BY statement_id, position;

-- name: FreezeLock :exec
SELECT pg_advisory_xact_lock(hashtext('headroom statements'));

-- name: ScheduleListDue :many
SELECT account_id FROM statement_schedule WHERE due_at <= @now::timestamptz ORDER BY due_at LIMIT @most::bigint;

-- An account that failed waits for its due time, whatever its hints. So does the
-- hint of a period that is still to be frozen.
-- name: HintListAccounts :many
SELECT DISTINCT h.account_id FROM late_usage_hints h
WHERE h.account_id > @after AND (
    SELECT s.failed_at IS NULL AND (s.period_start IS NULL OR h.period < date_part('epoch', s.period_start))
    FROM statement_schedule s WHERE s.account_id = h.account_id)
ORDER BY h.account_id LIMIT @most::bigint;

-- Leaves out those that another node has dealt with, and those being edited.
-- name: AccountLockDue :many
SELECT a.id FROM accounts a
WHERE a.id = ANY (ARRAY(
    SELECT s.account_id FROM statement_schedule s WHERE s.account_id = ANY (@ids::bigint[]) AND s.due_at <= @now::timestamptz
    UNION
    SELECT h.account_id FROM late_usage_hints h WHERE h.account_id = ANY (@ids::bigint[])))
FOR NO KEY UPDATE SKIP LOCKED;

-- name: AccountLock :exec
SELECT FROM accounts WHERE id = @id FOR NO KEY UPDATE;

-- A hint that a flush has locked stays for the next round.
-- name: HintTake :many
DELETE FROM late_usage_hints WHERE ctid = ANY (ARRAY(
    SELECT h.ctid FROM late_usage_hints h WHERE h.account_id = ANY (@ids::bigint[]) FOR UPDATE SKIP LOCKED))
RETURNING account_id, period;

-- name: HintAddStrays :exec
INSERT INTO late_usage_hints (account_id, period)
SELECT w.account_id, c.period
FROM (SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@starts::bigint[]) AS period_start, unnest(@ends::bigint[]) AS period_end) w
CROSS JOIN LATERAL (
    SELECT DISTINCT u.period FROM usage_counters u
    WHERE u.account_id = w.account_id AND u.period > w.period_start AND u.period < w.period_end AND u.kind = @included
) c
ON CONFLICT DO NOTHING;

-- name: StatementListLast :many
SELECT w.id::bigint AS account_id, s.period_end, s.total_amount::text AS total_amount
FROM (SELECT unnest(@ids::bigint[]) AS id) w
CROSS JOIN LATERAL (
    SELECT l.period_end, l.total_amount FROM statements l
    WHERE l.account_id = w.id AND l.kind = 'period' ORDER BY l.period_start DESC LIMIT 1
) s;

-- name: StatementLastID :one
SELECT coalesce(max(id), 0)::bigint FROM statements;

-- Each account's first period from a given one on that has units.
-- name: LedgerFirstUsed :many
SELECT w.account_id::bigint AS account_id, c.period
FROM (SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@periods::bigint[]) AS period) w
CROSS JOIN LATERAL (
    SELECT u.period FROM usage_counters u
    WHERE u.account_id = w.account_id AND u.period >= greatest(w.period, 1) AND u.kind = ANY (@unit_kinds::smallint[]) AND u.total <> 0
    ORDER BY u.period LIMIT 1
) c;

-- What statements and late usage have said of each period, in the same order.
-- name: StatedSum :many
SELECT coalesce(t.included, 0)::bigint AS included, coalesce(t.granted, 0)::bigint AS granted,
       coalesce(t.overage, 0)::bigint AS overage, coalesce(t.unbilled, 0)::bigint AS unbilled,
       coalesce(t.amount, 0)::text AS overage_amount
FROM (SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@starts::timestamptz[]) AS period_start,
             generate_series(1, cardinality(@accounts::bigint[])) AS place) w
CROSS JOIN LATERAL (
    SELECT sum(p.included) AS included, sum(p.granted) AS granted, sum(p.overage) AS overage,
           sum(p.unbilled) AS unbilled, sum(p.amount) AS amount
    FROM (
        SELECT s.included, s.granted, s.overage, s.unbilled, s.overage_amount AS amount FROM statements s
        WHERE s.account_id = w.account_id AND s.period_start = w.period_start AND s.kind = 'period'
        UNION ALL
        SELECT a.included, a.granted, a.overage, a.unbilled, a.amount FROM adjustments a
        WHERE a.account_id = w.account_id AND a.period_start = w.period_start AND a.kind = 'late_usage'
    ) p
) t
ORDER BY w.place;

-- An empty month stands for no next period.
-- name: ScheduleSave :exec
INSERT INTO statement_schedule AS s (account_id, period_start, period_end, month, due_at, currency)
SELECT w.account_id, CASE WHEN w.month <> '' THEN w.period_start END, CASE WHEN w.month <> '' THEN w.period_end END,
       nullif(w.month, ''), CASE WHEN w.month <> '' THEN w.due_at END, w.currency
FROM (SELECT unnest(@accounts::bigint[]) AS account_id, unnest(@starts::timestamptz[]) AS period_start,
             unnest(@ends::timestamptz[]) AS period_end, unnest(@months::text[]) AS month,
             unnest(@dues::timestamptz[]) AS due_at, unnest(@currencies::text[]) AS currency) w
ON CONFLICT (account_id) DO UPDATE SET
    period_start = excluded.period_start, period_end = excluded.period_end, month = excluded.month,
    due_at = excluded.due_at, failed_at = NULL, currency = coalesce(nullif(s.currency, ''), excluded.currency);

-- name: ScheduleFail :exec
UPDATE statement_schedule SET failed_at = coalesce(failed_at, @now::timestamptz), due_at = @retry_at::timestamptz
WHERE account_id = @account_id;

-- name: ScheduleWake :exec
UPDATE statement_schedule SET due_at = 'epoch', currency = coalesce(nullif(currency, ''), @currency::text) WHERE account_id = @account_id;

-- name: TotalsAdd :exec
INSERT INTO statement_totals AS t
SELECT s.month, s.currency, count(*), count(*) FILTER (WHERE s.big_change), count(*) FILTER (WHERE s.unbilled <> 0),
       sum(s.base_amount), sum(s.grants_amount), sum(s.overage_amount), sum(s.adjustments_amount), sum(s.total_amount)
FROM statements s WHERE s.id > @above GROUP BY s.month, s.currency
ON CONFLICT (month, currency) DO UPDATE SET
    statements = t.statements + excluded.statements, big_changes = t.big_changes + excluded.big_changes,
    with_unbilled = t.with_unbilled + excluded.with_unbilled, base_amount = t.base_amount + excluded.base_amount,
    grants_amount = t.grants_amount + excluded.grants_amount, overage_amount = t.overage_amount + excluded.overage_amount,
    adjustments_amount = t.adjustments_amount + excluded.adjustments_amount, total_amount = t.total_amount + excluded.total_amount;

-- name: TotalsList :many
SELECT currency, statements, big_changes, with_unbilled, base_amount::text AS base_amount, grants_amount::text AS grants_amount,
       overage_amount::text AS overage_amount, adjustments_amount::text AS adjustments_amount, total_amount::text AS total_amount
FROM statement_totals WHERE month = @month ORDER BY currency = '', currency;

-- name: ScheduleCount :one
SELECT count(*) FILTER (WHERE month = @month::text AND period_end > @now::timestamptz) AS open,
       count(*) FILTER (WHERE month = @month::text AND period_end <= @now::timestamptz) AS waiting,
       count(*) FILTER (WHERE month < @month::text) AS earlier
FROM statement_schedule WHERE month <= @month::text;

-- name: MonthInUse :one
SELECT (EXISTS (SELECT FROM statement_totals t WHERE t.month = @month::text)
     OR EXISTS (SELECT FROM statement_schedule s WHERE s.month = @month::text))::boolean;

-- name: ScheduleList :many
SELECT account_id, period_start::timestamptz AS period_start, period_end::timestamptz AS period_end FROM statement_schedule
WHERE month = @month::text AND (period_end, account_id) > (@after_end::timestamptz, @after_id::bigint)
ORDER BY period_end, account_id LIMIT @most::bigint;

-- name: ScheduleListFailed :many
SELECT a.slug AS account, a.name AS account_name, s.failed_at::timestamptz AS since
FROM statement_schedule s JOIN accounts a ON a.id = s.account_id
WHERE s.failed_at IS NOT NULL ORDER BY s.account_id LIMIT @most::bigint;

-- name: AdjustmentFind :many
SELECT j.id, j.kind, j.account_id, (SELECT a.slug FROM accounts a WHERE a.id = j.account_id)::text AS account,
       (SELECT a.name FROM accounts a WHERE a.id = j.account_id)::text AS account_name,
       j.period_start, j.period_end, j.time_zone, j.included, j.granted, j.overage, j.unbilled,
       j.currency, j.amount::text AS amount, j.reason, j.author_id, j.created_at,
       coalesce((SELECT u.name FROM users u WHERE u.id = j.author_id), '')::text AS author_name,
       coalesce((SELECT l.statement_id FROM statement_lines l WHERE l.adjustment_id = j.id), 0)::bigint AS statement_id
FROM adjustments j
WHERE j.id < @below
  AND (sqlc.narg(account_ids)::bigint[] IS NULL OR j.account_id = ANY (sqlc.narg(account_ids)::bigint[]))
  AND (sqlc.narg(period_start)::timestamptz IS NULL OR j.period_start = sqlc.narg(period_start)::timestamptz)
  AND (NOT @waiting::boolean OR j.id = ANY (ARRAY(
        SELECT w.adjustment_id FROM waiting_adjustments w
        WHERE sqlc.narg(account_ids)::bigint[] IS NULL OR w.account_id = ANY (sqlc.narg(account_ids)::bigint[]))))
ORDER BY j.id DESC LIMIT @most::bigint;

-- name: WaitingCount :one
SELECT count(*) FROM waiting_adjustments;

-- name: WaitingAdd :exec
INSERT INTO waiting_adjustments (account_id, adjustment_id) SELECT unnest(@accounts::bigint[]), unnest(@ids::bigint[]);

-- name: WaitingDelete :exec
DELETE FROM waiting_adjustments WHERE account_id = ANY (@accounts::bigint[]);
