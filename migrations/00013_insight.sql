-- +goose Up

-- These tables only save work. Emptied, they fill again by themselves.

-- What the last review of each account in usage_activity had seen.
CREATE TABLE account_reviews (
    account_id     bigint PRIMARY KEY,
    rollups        bigint NOT NULL,
    refused_minute bigint NOT NULL,
    policy_version bigint NOT NULL,
    reviewed_at    timestamptz NOT NULL,
    -- When the passing of time alone calls for another.
    due_at         timestamptz NOT NULL
) WITH (fillfactor = 50);

-- What those reviews found. Within a kind, the lowest rank is the most urgent.
CREATE TABLE account_concerns (
    account_id bigint NOT NULL,
    kind       text   NOT NULL,
    rank       bigint NOT NULL,
    PRIMARY KEY (account_id, kind)
);
