-- name: UserInsert :one
INSERT INTO users (email, name, role, password_hash, created_at)
VALUES (@email, @name, @role, @password_hash, @created_at)
ON CONFLICT (lower(email)) WHERE erased_at IS NULL DO NOTHING
RETURNING *;

-- name: UserGet :one
SELECT * FROM users WHERE id = @id;

-- name: UserLock :one
SELECT * FROM users WHERE id = @id FOR NO KEY UPDATE;

-- name: UserLockTable :exec
LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE;

-- name: UserGetByEmail :one
SELECT * FROM users WHERE lower(email) = lower(@email) AND erased_at IS NULL;

-- name: UserGetBySession :one
SELECT users.* FROM sessions JOIN users ON users.id = sessions.user_id
WHERE sessions.hash = @hash AND sessions.expires_at > @now;

-- name: UserGetByLink :one
SELECT users.* FROM links JOIN users ON users.id = links.user_id
WHERE links.hash = @hash AND links.purpose = @purpose AND links.expires_at > @now;

-- name: UserExists :one
SELECT EXISTS (SELECT FROM users);

-- name: UserList :many
SELECT * FROM users
WHERE id > @after AND (@roles::text[] IS NULL OR role = ANY (@roles::text[]))
  AND erased_at IS NULL AND (@deactivated::boolean OR deactivated_at IS NULL)
ORDER BY id LIMIT @most::bigint;

-- name: UserListNames :many
SELECT id, name FROM users WHERE id = ANY (@ids::bigint[]);

-- name: UserSetPassword :exec
UPDATE users SET password_hash = @password_hash WHERE id = @id;

-- name: MembershipInsertMany :many
WITH found AS (
    SELECT accounts.id, accounts.slug, wanted.role
    FROM (SELECT unnest(@slugs::text[]) AS slug, unnest(@roles::text[]) AS role) AS wanted
    JOIN accounts ON accounts.slug = wanted.slug
), inserted AS (
    INSERT INTO memberships (user_id, account_id, role) SELECT @user_id::bigint, id, role FROM found
)
SELECT slug FROM found;

-- name: MembershipListByUser :many
SELECT account_id, role FROM memberships WHERE user_id = @user_id;

-- name: SessionInsert :exec
INSERT INTO sessions (hash, user_id, expires_at) VALUES (@hash, @user_id, @expires_at);

-- name: SessionDelete :exec
DELETE FROM sessions WHERE hash = @hash;

-- name: SessionDeleteByUser :exec
DELETE FROM sessions WHERE user_id = @user_id;

-- name: LinkInsert :exec
INSERT INTO links (hash, purpose, user_id, expires_at) VALUES (@hash, @purpose, @user_id, @expires_at);

-- name: LinkIsLiveSetup :one
SELECT EXISTS (
    SELECT FROM links
    WHERE hash = @hash AND purpose = 'setup' AND expires_at > @now AND NOT EXISTS (SELECT FROM users)
);

-- name: LinkDeletePassword :exec
DELETE FROM links WHERE user_id = @user_id AND purpose = 'password';

-- name: AttemptCount :one
-- The email is folded as in UserGetByEmail, so no spelling of it gets more tries.
INSERT INTO sign_in_attempts AS old (source, attempts, expires_at)
VALUES (sha256(convert_to(@network::text || ' ' || lower(@email::text), 'UTF8')), 1, @expires_at)
ON CONFLICT (source) DO UPDATE SET
    attempts   = CASE WHEN old.expires_at > @now THEN old.attempts + 1 ELSE 1 END,
    expires_at = CASE WHEN old.expires_at > @now THEN least(old.expires_at, excluded.expires_at) ELSE excluded.expires_at END
RETURNING *;

-- name: AttemptDelete :exec
DELETE FROM sign_in_attempts WHERE source = @source;

-- name: ExpiredDelete :exec
WITH ended_sessions AS (
    DELETE FROM sessions WHERE sessions.expires_at <= @now
), ended_links AS (
    DELETE FROM links WHERE links.expires_at <= @now
)
DELETE FROM sign_in_attempts WHERE sign_in_attempts.expires_at <= @now;

-- name: InstallIsDemo :one
SELECT demo FROM install;

-- name: TokenInsert :one
INSERT INTO api_tokens (name, hash, prefix, role, owner_id, created_at)
VALUES (@name, @hash, @prefix, @role, @owner_id, @created_at)
RETURNING *;

-- name: TokenGetLive :one
SELECT id, role, owner_id FROM api_tokens WHERE hash = @hash AND revoked_at IS NULL;

-- name: TokenLock :one
SELECT * FROM api_tokens WHERE id = @id FOR NO KEY UPDATE;

-- name: TokenRevoke :exec
UPDATE api_tokens SET revoked_at = @revoked_at WHERE id = @id;

-- name: TokenList :many
SELECT * FROM api_tokens WHERE id > @after ORDER BY id LIMIT @most::bigint;

-- name: MemberList :many
SELECT sqlc.embed(users), memberships.role FROM memberships JOIN users ON users.id = memberships.user_id
WHERE memberships.account_id = @account_id AND users.id > @after
ORDER BY users.id LIMIT @most::bigint;
