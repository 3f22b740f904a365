-- +goose Up

-- How the portal looks. There is no row until an admin sets something.
CREATE TABLE brand (
    singleton    boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    name         text NOT NULL DEFAULT '',
    accent       text NOT NULL DEFAULT '',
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
