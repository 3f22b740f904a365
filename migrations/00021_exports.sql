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
