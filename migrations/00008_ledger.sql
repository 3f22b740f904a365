-- +goose Up

-- The ledger's totals. usage.Kind says what each kind counts. There is no
-- foreign key, because it would lock the account's row on every flush.
CREATE TABLE usage_counters (
    account_id bigint   NOT NULL,
    -- The period's start in Unix seconds; 0 for a grant's lifetime counters.
    period     bigint   NOT NULL,
    kind       smallint NOT NULL,
    ref        bigint   NOT NULL,
    since      bigint   NOT NULL,
    total      bigint   NOT NULL,
    calls      bigint   NOT NULL,
    -- The newest generation of this counter in Redis, and the part of total
    -- that it counted itself. Redis takes the rest as its base.
    gen        bigint   NOT NULL,
    gen_units  bigint   NOT NULL,
    version    bigint   NOT NULL DEFAULT 1,
    -- The base in Redis is out of date.
    dirty      boolean  NOT NULL,
    updated_at timestamptz NOT NULL,
    -- When Redis last caught up. Until then it may have let the counter be overdrawn.
    cleaned_at timestamptz,
    PRIMARY KEY (account_id, period, kind, ref, since)
) WITH (fillfactor = 70);
CREATE INDEX usage_counters_dirty ON usage_counters (account_id) WHERE dirty;

-- How far each lane's journal has been applied. Rows are never deleted: a
-- journal can come back with any old snapshot of Redis.
CREATE TABLE usage_lanes (
    id         bigint  PRIMARY KEY,
    shard      integer NOT NULL,
    -- 0 for a lane that exists only in a node's memory.
    epoch      bigint  NOT NULL,
    watermark  bigint  NOT NULL DEFAULT 0,
    last_batch bytea,
    -- The latest batch that does not count, as its callers were answered without it.
    disowned   bigint  NOT NULL DEFAULT 0,
    applied_at timestamptz NOT NULL
);
CREATE INDEX usage_lanes_epoch ON usage_lanes (shard, epoch);

-- One packed row of usage.Line per flush, until it is rolled up.
CREATE TABLE usage_details (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    lines      bytea NOT NULL,
    created_at timestamptz NOT NULL
);
ALTER TABLE usage_details ALTER COLUMN lines SET STORAGE EXTERNAL;

-- Settlements and idempotent checks that were counted. Redis turns repeats
-- away first; this table does so when Redis is down or has lost its data.
CREATE TABLE usage_marks (
    id         uuid   NOT NULL,
    at_ms      bigint NOT NULL,
    expires_ms bigint NOT NULL,
    value      bigint NOT NULL,
    PRIMARY KEY (id, at_ms)
);
CREATE INDEX usage_marks_expiry ON usage_marks USING brin (expires_ms) WITH (autosummarize = on);

CREATE TABLE usage_recordings (
    account_id  bigint NOT NULL REFERENCES accounts,
    id          text   NOT NULL,
    units       bigint NOT NULL,
    reason      text   NOT NULL,
    recorded_at timestamptz NOT NULL,
    PRIMARY KEY (account_id, id)
);
