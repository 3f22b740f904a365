-- +goose Up

-- Only revoked_at and spent_at ever change.
CREATE TABLE grants (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id   bigint NOT NULL REFERENCES accounts,
    key_id       bigint REFERENCES keys,
    reason       text   NOT NULL,
    -- Null for a token without an owner.
    author_id    bigint REFERENCES users,
    burst_tokens bigint NOT NULL CHECK (burst_tokens >= 0),
    -- Thousandths of a token a second; 0 for a one-time pot.
    refill_milli bigint NOT NULL CHECK (refill_milli >= 0),
    lifts        text   NOT NULL CHECK (lifts IN ('short', 'all')),
    extra_units  bigint NOT NULL CHECK (extra_units >= 0),
    -- In the account's currency.
    price        numeric CHECK (price >= 0),
    starts_at    timestamptz NOT NULL,
    ends_at      timestamptz CHECK (ends_at > starts_at),
    created_at   timestamptz NOT NULL,
    revoked_at   timestamptz,
    -- When it was found used up for good.
    spent_at     timestamptz,
    CHECK (burst_tokens > 0 OR extra_units > 0)
);
CREATE INDEX grants_account ON grants (account_id, id);
