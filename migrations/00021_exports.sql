-- +goose Up

-- Reports that are too large to work out while a page waits. These two tables
-- only save work: emptied, they fill again by themselves.
CREATE TABLE report_runs (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text  NOT NULL,
    filter     jsonb NOT NULL,
    wanted_at  timestamptz NOT NULL,
    claimed_at timestamptz,
    made_at    timestamptz,
    groups     bytea,
    row_count  bigint NOT NULL DEFAULT 0,
    UNIQUE (name, filter)
);

CREATE TABLE report_rows (
    run_id   bigint NOT NULL,
    position bigint NOT NULL,
    data     bytea  NOT NULL,
    PRIMARY KEY (run_id, position)
);

CREATE TABLE stripe_customers (
    account_id  bigint PRIMARY KEY REFERENCES accounts,
    customer_id text NOT NULL
);

-- How far each statement has been passed on. One without a row has not been.
CREATE TABLE statement_exports (
    -- No foreign key: statements are never deleted.
    statement_id bigint PRIMARY KEY,
    -- The statement's, so that a month is counted from one index.
    month        text COLLATE "C" NOT NULL,
    state        text NOT NULL CHECK (state IN ('sending', 'retrying', 'failed', 'sent', 'marked')),
    -- Every Stripe customer that it was meant for, the current one last. Any of
    -- them may have some of its lines.
    customers    text[]  NOT NULL DEFAULT '{}',
    -- The lines up to this position are known to be in Stripe.
    sent_through integer NOT NULL DEFAULT 0,
    error        text    NOT NULL DEFAULT '',
    updated_at   timestamptz NOT NULL
);
CREATE INDEX statement_exports_month ON statement_exports (month, state);
CREATE INDEX statement_exports_failing ON statement_exports (statement_id) WHERE state IN ('retrying', 'failed');

CREATE TABLE reconciliations (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    requested_at timestamptz NOT NULL,
    started_at   timestamptz,
    finished_at  timestamptz,
    -- A reconcile.Result, once it has finished.
    result       jsonb,
    differences  bigint GENERATED ALWAYS AS ((result #>> '{counters,different}')::bigint
        + (result #>> '{breakdowns,different}')::bigint + (result #>> '{statements,different}')::bigint) STORED,
    failed       boolean GENERATED ALWAYS AS (jsonb_path_exists(result, '$.*.failure ? (@ != "")')) STORED
);
-- At most one waits or runs.
CREATE UNIQUE INDEX reconciliations_unfinished ON reconciliations ((true)) WHERE finished_at IS NULL;
