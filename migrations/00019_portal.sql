-- +goose Up

-- How the portal looks. There is no row until an admin sets something.
CREATE TABLE brand (
    singleton    boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    name         text NOT NULL DEFAULT '',
    accent       text NOT NULL DEFAULT '',
    -- Where partners call the API, for the portal's examples.
    api_url      text NOT NULL DEFAULT '',
    -- A PNG that Headroom encoded itself, and a digest of it; empty without a logo.
    logo         bytea,
    logo_version text NOT NULL DEFAULT ''
);

-- When a member of staff's view of a partner's portal was last audited.
CREATE TABLE portal_visits (
    user_id    bigint NOT NULL REFERENCES users,
    account_id bigint NOT NULL REFERENCES accounts,
    audited_at timestamptz NOT NULL,
    PRIMARY KEY (user_id, account_id)
);

-- The last minute, as Unix time over 60, in which each key made a call. The rollup writes it.
CREATE TABLE key_activity (
    key_id bigint PRIMARY KEY,
    minute bigint NOT NULL
) WITH (fillfactor = 50);

-- An invitation to an account's team. It refers to no user, so that making one
-- tells nothing about who has the email.
CREATE TABLE invitations (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts,
    email      text   NOT NULL,
    role       text   NOT NULL CHECK (role IN ('owner', 'reader')),
    -- The SHA-256 of the link's secret.
    hash       bytea  NOT NULL UNIQUE,
    -- Whether the link went only to the email, so that using it proves the address.
    mailed     boolean NOT NULL,
    -- The owner who made it; null if staff did.
    invited_by bigint REFERENCES users,
    expires_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX invitations_account ON invitations (account_id, lower(email));
