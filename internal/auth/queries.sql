-- name: UserInsert :one
INSERT INTO users (email, name, role, password_hash, guest_of, created_at)
VALUES (@email, @name, @role, @password_hash, @guest_of, @created_at)
ON CONFLICT (lower(email), guest_of) WHERE erased_at IS NULL DO NOTHING
RETURNING *;

-- name: UserGet :one
SELECT * FROM users WHERE id = @id;

-- name: UserLock :one
SELECT * FROM users WHERE id = @id FOR NO KEY UPDATE;

-- name: UserLockTable :exec
LOCK TABLE users IN SHARE ROW EXCLUSIVE MODE;

-- name: UserGetByEmail :one
SELECT * FROM users WHERE lower(email) = lower(@email) AND guest_of = 0 AND erased_at IS NULL;

-- name: UserListByEmail :many
-- Whoever has the email comes before the guests who go by it.
SELECT * FROM users WHERE lower(email) = lower(@email) AND erased_at IS NULL ORDER BY guest_of <> 0, id DESC;

-- name: UserGuestExists :one
SELECT EXISTS (SELECT FROM users WHERE guest_of <> 0);

-- name: UserGetBySession :one
SELECT users.* FROM sessions JOIN users ON users.id = sessions.user_id
WHERE sessions.hash = @hash AND sessions.expires_at > @now;

-- name: UserGetByLink :one
SELECT users.* FROM links JOIN users ON users.id = links.user_id
WHERE links.hash = @hash AND links.purpose = @purpose AND links.expires_at > @now AND users.deactivated_at IS NULL;

-- name: UserExists :one
SELECT EXISTS (SELECT FROM users);

-- name: UserList :many
SELECT * FROM users
WHERE id > @after AND (@roles::text[] IS NULL OR role = ANY (@roles::text[]))
  AND erased_at IS NULL AND (@deactivated::boolean OR deactivated_at IS NULL)
  AND (@pattern::text = '' OR lower(name || ' ' || email) LIKE lower(@pattern::text))
ORDER BY id LIMIT @most::bigint;

-- name: UserListNames :many
SELECT id, name FROM users WHERE id = ANY (@ids::bigint[]);

-- name: UserSetPassword :exec
UPDATE users SET password_hash = @password_hash WHERE id = @id;

-- name: UserConfirmByLink :exec
-- A guest stays one while another user has the email.
UPDATE users u SET guest_of = 0 FROM links l
WHERE l.hash = @hash AND l.mailed AND u.id = l.user_id AND u.guest_of <> 0
  AND NOT EXISTS (SELECT FROM users o WHERE lower(o.email) = lower(u.email) AND o.guest_of = 0 AND o.erased_at IS NULL);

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

-- name: SessionStart :one
-- Locks the person, so a session either is ended by their deactivation or never starts.
WITH person AS (
    UPDATE users SET signed_in_at = @now::timestamptz WHERE users.id = @user_id AND deactivated_at IS NULL RETURNING users.id
)
INSERT INTO sessions (hash, user_id, expires_at) SELECT @hash, person.id, @expires_at FROM person RETURNING user_id;

-- name: SessionDelete :exec
DELETE FROM sessions WHERE hash = @hash;

-- name: SessionDeleteByUser :exec
DELETE FROM sessions WHERE user_id = @user_id;

-- name: LinkInsert :exec
INSERT INTO links (hash, purpose, user_id, issued_by, mailed, expires_at)
VALUES (@hash, @purpose, @user_id, nullif(@issued_by::bigint, 0), @mailed, @expires_at);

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

-- name: AttemptUncount :exec
UPDATE sign_in_attempts SET attempts = greatest(attempts - 1, 0) WHERE source = @source;

-- name: AttemptDelete :exec
DELETE FROM sign_in_attempts WHERE source = @source;

-- name: ExpiredDelete :exec
WITH ended_sessions AS (
    DELETE FROM sessions WHERE sessions.expires_at <= @now
), ended_links AS (
    DELETE FROM links WHERE links.expires_at <= @now
), ended_invitations AS (
    DELETE FROM invitations WHERE invitations.expires_at <= @now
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

-- name: UserSerializeEdits :exec
SELECT pg_advisory_xact_lock(hashtext('headroom people'));

-- name: UserOtherAdminExists :one
SELECT EXISTS (
    SELECT FROM users
    WHERE role = 'admin' AND id <> @id AND deactivated_at IS NULL AND (signed_in_at IS NOT NULL OR @invited_too::boolean)
);

-- name: UserUpdate :one
UPDATE users SET email = @email, name = @name, role = @role, password_hash = @password_hash, signed_in_at = @signed_in_at,
    deactivated_at = @deactivated_at, erased_at = @erased_at, sso_issuer = @sso_issuer, sso_subject = @sso_subject, guest_of = @guest_of
WHERE id = @id RETURNING *;

-- name: UserLockForSSO :one
-- Whoever is bound to the identity, or else whoever has the email and no identity at this issuer.
SELECT * FROM users
WHERE (sso_issuer = @issuer::text AND sso_subject = @subject::text)
   OR (lower(email) = lower(@email::text) AND guest_of = 0 AND erased_at IS NULL AND sso_issuer IS DISTINCT FROM @issuer::text)
ORDER BY sso_issuer IS DISTINCT FROM @issuer::text LIMIT 1
FOR NO KEY UPDATE;

-- name: UserScrub :exec
-- The other places that may spell a person out: the names of their tokens, and
-- the stored replies of the management API.
WITH renamed AS (
    UPDATE api_tokens SET name = @token_name::text WHERE owner_id = @id::bigint RETURNING api_tokens.id
), logged AS (
    UPDATE audit_log SET before = before - 'name', after = after - 'name'
    WHERE action IN ('token.create', 'token.revoke') AND subject IN (SELECT renamed.id::text FROM renamed)
), replies AS (
    SELECT token_id, key, nullif(convert_from(reply, 'UTF8'), '')::jsonb AS body FROM idempotent_requests
)
UPDATE idempotent_requests AS stored
SET reply = convert_to((replies.body || CASE WHEN replies.body->'email' IS NULL
    THEN jsonb_build_object('name', @token_name::text) ELSE jsonb_build_object('name', @name::text, 'email', '') END)::text, 'UTF8')
FROM replies
WHERE replies.token_id = stored.token_id AND replies.key = stored.key
  AND replies.body->>(CASE WHEN replies.body->'email' IS NULL THEN 'owner_id' ELSE 'id' END) = (@id::bigint)::text;

-- name: UserCountAccounts :one
SELECT count(*) FROM accounts WHERE manager_id = @id::bigint;

-- name: LinkDeleteByUser :exec
DELETE FROM links WHERE user_id = @user_id::bigint;

-- name: LinkDeleteByIssuer :exec
DELETE FROM links WHERE issued_by = @issued_by::bigint;

-- name: TokenRevokeOwned :many
UPDATE api_tokens SET revoked_at = @now::timestamptz
WHERE owner_id = @owner_id::bigint AND revoked_at IS NULL AND role = ANY (@roles::text[])
RETURNING id;

-- name: MembershipListNamed :many
SELECT accounts.id, accounts.slug, accounts.name, memberships.role
FROM memberships JOIN accounts ON accounts.id = memberships.account_id
WHERE memberships.user_id = @user_id ORDER BY accounts.slug;

-- name: MembershipPut :exec
INSERT INTO memberships (user_id, account_id, role) VALUES (@user_id, @account_id, @role)
ON CONFLICT (user_id, account_id) DO UPDATE SET role = excluded.role;

-- name: MembershipDelete :exec
DELETE FROM memberships WHERE user_id = @user_id AND account_id = @account_id;

-- name: MembershipDeleteByUser :exec
DELETE FROM memberships WHERE user_id = @user_id;

-- name: TokenGet :one
SELECT * FROM api_tokens WHERE id = @id;

-- name: TeamLock :exec
SELECT pg_advisory_xact_lock(hashtextextended('headroom team', @account_id::bigint));

-- name: TeamCensus :one
SELECT count(*) AS members,
       count(*) FILTER (WHERE m.role = 'owner' AND u.deactivated_at IS NULL AND u.id <> @user_id::bigint) AS other_owners,
       count(*) FILTER (WHERE lower(u.email) = lower(@email::text)) AS with_email,
       coalesce(min(m.role) FILTER (WHERE u.id = @user_id::bigint), '')::text AS role
FROM memberships m JOIN users u ON u.id = m.user_id WHERE m.account_id = @account_id;

-- name: InvitationPut :one
INSERT INTO invitations (account_id, email, role, hash, mailed, invited_by, expires_at)
VALUES (@account_id, @email, @role, @hash, @mailed, @invited_by, @expires_at)
ON CONFLICT (account_id, lower(email)) DO UPDATE SET
    email = excluded.email, role = excluded.role, hash = excluded.hash, mailed = excluded.mailed,
    invited_by = excluded.invited_by, expires_at = excluded.expires_at
RETURNING *;

-- name: InvitationList :many
-- Only the live ones: an invitation ends when the partner who made it stops being an owner.
SELECT sqlc.embed(i), a.slug, a.name
FROM invitations i
JOIN accounts a ON a.id = i.account_id
WHERE (i.account_id = @account_id OR i.hash = @hash) AND i.expires_at > @now
  AND (i.invited_by IS NULL OR EXISTS (
      SELECT FROM memberships m JOIN users u ON u.id = m.user_id
      WHERE m.user_id = i.invited_by AND m.account_id = i.account_id AND m.role = 'owner' AND u.deactivated_at IS NULL))
ORDER BY i.id;

-- name: InvitationDelete :one
DELETE FROM invitations WHERE id = @id AND account_id = @account_id RETURNING role;

-- name: InvitationDeleteByEmail :exec
-- A guest's are only those of the account that vouched for them.
DELETE FROM invitations WHERE lower(email) = lower(@email) AND @guest_of::bigint IN (0, account_id);

-- name: MembershipMove :exec
-- Of two roles in one account, the owner's stays.
WITH moved AS (
    DELETE FROM memberships WHERE memberships.user_id = @from_id::bigint RETURNING account_id, role
)
INSERT INTO memberships (user_id, account_id, role) SELECT @to_id::bigint, moved.account_id, moved.role FROM moved
ON CONFLICT (user_id, account_id) DO UPDATE SET role = excluded.role WHERE excluded.role = 'owner';
