-- Where a query takes an owner, 0 is the company.

-- name: EventInsert :many
INSERT INTO alert_events (account_id, type, key, data, raised_at)
SELECT nullif(unnest(@accounts::bigint[]), 0), unnest(@types::text[]), unnest(@keys::text[]), unnest(@data::text[])::jsonb, @now
ON CONFLICT DO NOTHING RETURNING id;

-- name: EventDeleteOld :execrows
DELETE FROM alert_events WHERE id = ANY (ARRAY(
    SELECT e.id FROM alert_events e WHERE e.raised_at < @before LIMIT @most FOR UPDATE SKIP LOCKED));

-- Of a rationed type, an account's events past the ration are not mailed.
-- name: DeliveryFanOut :many
INSERT INTO alert_deliveries (event_id, account_id, webhook_id, user_id, created_at)
SELECT e.id, w.account_id, w.id, NULL::bigint, e.raised_at
FROM alert_events e
CROSS JOIN LATERAL (
    SELECT own.id, own.account_id, own.enabled, own.events FROM webhooks own WHERE own.account_id = e.account_id AND own.removed_at IS NULL
    UNION ALL
    SELECT c.id, c.account_id, c.enabled, c.events FROM webhooks c WHERE c.account_id IS NULL AND c.removed_at IS NULL
) w
WHERE e.id = ANY (@events::bigint[]) AND w.enabled AND (w.events = '{}' OR e.type = ANY (w.events))
UNION ALL
SELECT e.id, e.account_id, NULL, r.user_id, e.raised_at
FROM alert_events e
CROSS JOIN LATERAL (SELECT * FROM alert_recipients p WHERE p.account_id = e.account_id OFFSET 0) r
WHERE e.id = ANY (@events::bigint[]) AND e.type = ANY (@mailed::text[])
  AND r.confirmed AND (r.events IS NULL OR e.type = ANY (r.events))
  AND (e.type <> ALL (@rationed::text[]) OR NOT EXISTS (
      SELECT FROM alert_events p
      WHERE p.account_id = e.account_id AND p.type = e.type AND p.id < e.id AND p.raised_at > e.raised_at - interval '24 hours'
      OFFSET sqlc.arg(ration)::bigint - 1))
RETURNING id, account_id, webhook_id;

-- name: DeliveryInsertManual :one
INSERT INTO alert_deliveries (event_id, account_id, webhook_id, user_id, manual, created_at)
VALUES (@event_id, nullif(@owner::bigint, 0), @webhook_id, @user_id, true, @now) RETURNING id;

-- name: DeliveryCountManual :one
SELECT count(*) FROM alert_deliveries WHERE manual AND account_id = @owner::bigint AND created_at > @since;

-- Takes the newest from up_to down.
-- name: DeliveryList :many
SELECT d.id, d.event_id, d.webhook_id, d.user_id, d.manual, d.state, d.attempts, d.outcome, d.status, d.detail, d.created_at, d.attempted_at,
       e.public_id::text AS public_id, e.type, coalesce(e.data->>'threshold', '0')::integer AS threshold,
       coalesce(a.slug, '')::text AS account,
       coalesce(w.url, '')::text AS url, coalesce(u.email, '')::text AS email
FROM alert_deliveries d
JOIN alert_events e ON e.id = d.event_id
LEFT JOIN accounts a ON a.id = e.account_id
LEFT JOIN webhooks w ON w.id = d.webhook_id
LEFT JOIN users u ON u.id = d.user_id
WHERE coalesce(d.account_id, 0) = @owner::bigint AND d.id <= @up_to AND (@staff::boolean OR coalesce(u.role, 'partner') = 'partner')
ORDER BY d.id DESC LIMIT sqlc.arg(most)::bigint;

-- name: DeliveryGetToSend :one
SELECT d.state, d.manual, d.webhook_id, d.user_id, e.public_id::text AS public_id, e.account_id, e.type, e.data, e.raised_at,
       coalesce((SELECT b.name FROM brand b), '')::text AS company
FROM alert_deliveries d JOIN alert_events e ON e.id = d.event_id WHERE d.id = @id;

-- name: DeliveryRecord :exec
UPDATE alert_deliveries
SET state = @state, attempts = attempts + 1, outcome = @outcome, status = @status, detail = @detail, attempted_at = @now::timestamptz
WHERE id = @id AND state = 'pending';

-- name: OwnerLock :exec
SELECT pg_advisory_xact_lock(hashtext('headroom alerts'), hashint8(@owner::bigint));

-- name: WebhookList :many
SELECT * FROM webhooks WHERE account_id = @owner::bigint AND removed_at IS NULL
UNION ALL
SELECT * FROM webhooks WHERE account_id IS NULL AND @owner::bigint = 0 AND removed_at IS NULL
ORDER BY id;

-- name: WebhookGet :one
SELECT * FROM webhooks WHERE id = @id;

-- name: WebhookInsert :one
INSERT INTO webhooks (account_id, url, description, events, enabled, secret, created_at)
VALUES (nullif(@owner::bigint, 0), @url, @description, @events, @enabled, @secret, @now) RETURNING *;

-- name: WebhookUpdate :one
UPDATE webhooks SET url = @url, description = @description, events = @events, enabled = @enabled WHERE id = @id RETURNING *;

-- name: WebhookRotate :one
UPDATE webhooks SET old_secret = secret, old_secret_until = @until::timestamptz, secret = @secret WHERE id = @id RETURNING *;

-- name: WebhookRemove :exec
UPDATE webhooks SET removed_at = @now::timestamptz, url = @origin, description = '', enabled = false, secret = '', old_secret = NULL
WHERE id = @id;

-- name: RecipientList :many
SELECT r.user_id, r.name, r.email, r.role::text AS role, r.confirmed, r.events
FROM alert_recipients r WHERE r.account_id = @account_id ORDER BY r.role = 'manager', r.role, lower(r.name), r.user_id;

-- name: RecipientGet :one
SELECT r.user_id, r.name, r.email, r.role::text AS role, r.confirmed, r.events
FROM alert_recipients r WHERE r.account_id = @account_id AND r.user_id = @user_id;

-- name: SubscriptionPut :exec
INSERT INTO alert_subscriptions (account_id, user_id, events) VALUES (@account_id, @user_id, @events)
ON CONFLICT (account_id, user_id) DO UPDATE SET events = excluded.events;

-- name: ThresholdList :many
SELECT account_id, percents FROM alert_thresholds WHERE account_id = ANY (@accounts::bigint[]);

-- name: ThresholdPut :exec
INSERT INTO alert_thresholds (account_id, percents) VALUES (@account_id, @percents)
ON CONFLICT (account_id) DO UPDATE SET percents = excluded.percents;

-- name: DeliveryGetOwner :one
SELECT coalesce(account_id, 0)::bigint FROM alert_deliveries WHERE id = @id;

-- name: DeliveryFailAbandoned :exec
UPDATE alert_deliveries SET state = 'failed', outcome = @outcome, detail = 'its last attempt was cut short'
WHERE state = 'pending' AND attempts > 0 AND attempted_at < @before::timestamptz;
