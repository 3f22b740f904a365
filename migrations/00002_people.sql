-- +goose Up

CREATE TABLE users (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email         text NOT NULL,
    name          text NOT NULL,
    role          text NOT NULL CHECK (role IN ('admin', 'manager', 'billing', 'viewer', 'partner')),
    -- Argon2id in the PHC string format; null until the person sets a password.
    password_hash text,
    created_at    timestamptz NOT NULL
);
CREATE UNIQUE INDEX users_email ON users (lower(email));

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
    expires_at timestamptz NOT NULL,
    CHECK ((purpose = 'setup') = (user_id IS NULL))
);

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
