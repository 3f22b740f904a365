-- name: InstallLockSecret :one
SELECT secret_check FROM install FOR UPDATE;

-- name: InstallSetSecret :exec
UPDATE install SET secret_check = @secret_check;

-- name: InstallIsDemo :one
SELECT demo FROM install;

-- name: WebhookCount :one
SELECT count(*) FROM webhooks WHERE removed_at IS NULL;
