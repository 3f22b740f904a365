-- +goose Up

CREATE TABLE users (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email         text NOT NULL,
    name          text NOT NULL,
    role          text NOT NULL CHECK (role IN ('admin', 'manager', 'billing', 'viewer', 'partner')),
    -- Argon2id in the PHC string format; null until the person sets a password.
    password_hash text,
    created_at    timestamptz NOT NULL,
    -- Null for someone who is only invited.
    signed_in_at   timestamptz,
    deactivated_at timestamptz,
    -- The row of an erased person stays, without name or email, for the records that refer to it.
    erased_at      timestamptz CHECK (erased_at IS NULL OR deactivated_at IS NOT NULL),
    -- Who the person is to the provider of single sign-on, from their first use of it.
    sso_issuer     text,
    sso_subject    text,
    -- The account whose owner vouched for the email, by passing on an invitation
    -- themselves; 0 for anyone else. Such a guest has not proved the address, so
    -- they keep nobody else from having it, and only signing in and resetting a
    -- password find them by it.
    guest_of       bigint NOT NULL DEFAULT 0 CHECK (guest_of = 0 OR role = 'partner'),
    UNIQUE (sso_issuer, sso_subject)
);
CREATE UNIQUE INDEX users_email ON users (lower(email), guest_of) WHERE erased_at IS NULL;
CREATE INDEX users_guests ON users (guest_of) WHERE guest_of <> 0;
CREATE INDEX users_role ON users (role, id);

-- In this table and those below, hash is the SHA-256 of the whole secret.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    user_id    bigint NOT NULL REFERENCES users,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_user ON sessions (user_id);

CREATE TABLE links (
    hash       bytea PRIMARY KEY,
    purpose    text NOT NULL CHECK (purpose IN ('setup', 'password', 'demo')),
    user_id    bigint REFERENCES users,
    issued_by  bigint REFERENCES users,
    -- Whether it went only to the user's email, so that using it proves the address.
    mailed     boolean NOT NULL DEFAULT false,
    expires_at timestamptz NOT NULL,
    CHECK ((purpose = 'setup') = (user_id IS NULL))
);
CREATE INDEX links_user ON links (user_id);
CREATE INDEX links_issuer ON links (issued_by);

-- Recent attempts to sign in. The source is a digest of the email and the
-- client's network, since people sometimes type a password as their email.
CREATE TABLE sign_in_attempts (
    source     bytea PRIMARY KEY,
    attempts   integer NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE api_tokens (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text  NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    -- The first characters, by which a person tells one token from another.
    prefix     text  NOT NULL,
    role       text  NOT NULL CHECK (role IN ('admin', 'manager', 'billing', 'viewer', 'service')),
    owner_id   bigint REFERENCES users,
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
);

-- One for each filter of the audit log, in the order in which it is read.
CREATE INDEX audit_log_by_time ON audit_log (at, id);
CREATE INDEX audit_log_by_user ON audit_log (user_id, at, id) WHERE user_id IS NOT NULL;
CREATE INDEX audit_log_by_action ON audit_log (action, at, id);
CREATE INDEX audit_log_by_account ON audit_log (account_id, at, id) WHERE account_id IS NOT NULL;
