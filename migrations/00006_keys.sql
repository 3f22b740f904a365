-- +goose Up

CREATE TABLE keys (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id  bigint NOT NULL REFERENCES accounts,
    name        text   NOT NULL,
    -- The first characters of the current secret. Empty if they are unknown
    -- or would give too much of it away.
    prefix      text   NOT NULL,
    expires_at  timestamptz,
    cap         bigint CHECK (cap >= 0),
    -- The cap that staff set. A partner may only set cap at or below it.
    staff_cap   bigint CHECK (staff_cap IS NULL OR cap IS NOT NULL AND cap <= staff_cap),
    -- The key's units are counted from its first cap on, so that taking the
    -- cap off and putting it back refills nothing.
    ever_capped boolean NOT NULL,
    created_at  timestamptz NOT NULL,
    revoked_at  timestamptz
);
CREATE INDEX keys_account ON keys (account_id, id);

-- Rows are never deleted, so an old secret is told that it has expired, and
-- can never become another account's.
CREATE TABLE key_secrets (
    -- The SHA-256 of the whole secret.
    hash        bytea  PRIMARY KEY CHECK (length(hash) = 32),
    key_id      bigint NOT NULL REFERENCES keys,
    -- Null for the current secret.
    valid_until timestamptz
);
CREATE INDEX key_secrets_key ON key_secrets (key_id);
