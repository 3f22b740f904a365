-- name: InstallAdoptSecret :one
UPDATE install SET secret_check = coalesce(secret_check, @secret_check) RETURNING secret_check;

-- name: InstallIsDemo :one
SELECT demo FROM install;
