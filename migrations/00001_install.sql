-- +goose Up

-- One row: what every node of this installation must agree on.
CREATE TABLE install (
    singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    -- Part of every Redis key, so that two databases never share counters.
    id             text    NOT NULL DEFAULT left(replace(gen_random_uuid()::text, '-', ''), 12),
    -- Set by the first node to start, and never again.
    shards         integer CHECK (shards > 0),
    secret_check   bytea,
    -- Signs hold ids. It is here so that embedded nodes need no secret key.
    hold_key       bytea   NOT NULL DEFAULT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()),
    -- Raised inside each transaction that changes policy. The row lock puts
    -- versions in commit order, which a sequence would not.
    policy_version bigint  NOT NULL DEFAULT 0,
    demo           boolean NOT NULL DEFAULT false
);
INSERT INTO install DEFAULT VALUES;

-- The version at which each cached record last changed.
CREATE TABLE policy_log (
    kind    text   NOT NULL,
    id      bigint NOT NULL,
    version bigint NOT NULL,
    PRIMARY KEY (kind, id)
);
CREATE INDEX policy_log_version ON policy_log (version);

CREATE TABLE audit_log (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at         timestamptz NOT NULL,
    -- Both are null for the command line and for Headroom's own jobs.
    user_id    bigint,
    token_id   bigint,
    action     text NOT NULL,
    subject    text NOT NULL,
    account_id bigint,
    before     jsonb,
    after      jsonb
);
