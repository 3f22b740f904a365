-- name: MoveInLock :exec
SELECT pg_advisory_xact_lock(hashtext('headroom move in'));

-- A guest may go by the email of a member of staff.
-- name: UserListByEmail :many
SELECT id, lower(email)::text AS email FROM users WHERE lower(email) = ANY (@emails::text[]) AND guest_of = 0 AND erased_at IS NULL;

-- name: AccountListBySlug :many
SELECT a.id, coalesce(r.units, 0)::bigint AS recorded
FROM accounts a LEFT JOIN usage_recordings r ON r.account_id = a.id AND r.id = @recording_id
WHERE a.slug = ANY (@slugs::text[]);
