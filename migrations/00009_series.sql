-- +goose Up

-- Usage over time, rolled up from usage_details. The rollup adds each partition
-- when it first needs it, and retention drops them whole.
CREATE TABLE usage_series (
    account_id bigint   NOT NULL,
    -- 1: a quarter of an hour. 2: a day in the account's time zone.
    grain      smallint NOT NULL,
    -- In Unix seconds: the quarter's start, or midnight UTC of the day's date.
    bucket     bigint   NOT NULL,
    -- The period's start in Unix seconds. A bucket may span two periods.
    period     bigint   NOT NULL,
    requests   bigint   NOT NULL,
    refused    bigint   NOT NULL,
    observed   bigint   NOT NULL,
    shadowed   bigint   NOT NULL,
    included   bigint   NOT NULL,
    granted    bigint   NOT NULL,
    overage    bigint   NOT NULL,
    unbilled   bigint   NOT NULL,
    -- The same figures by key, by endpoint and by refusal, packed.
    breakdown  bytea    NOT NULL,
    PRIMARY KEY (account_id, grain, bucket, period)
) PARTITION BY RANGE (grain, bucket);

-- One row for each account that has ever made a call, so that those with news
-- can be found without reading the series. Minutes are Unix time over 60, or 0.
CREATE TABLE usage_activity (
    account_id       bigint PRIMARY KEY,
    -- How many rollups have added to the account.
    rollups          bigint NOT NULL,
    -- Its last refusal for any reason, and its last by a rate limit.
    refused_minute   bigint NOT NULL,
    throttled_minute bigint NOT NULL
) WITH (fillfactor = 50);

-- A partition is named after its grain and its end. Attaching it, unlike
-- CREATE TABLE ... PARTITION OF, neither waits for readers nor holds them up.
-- +goose StatementBegin
CREATE FUNCTION usage_series_add_partition(grain smallint, first_bucket bigint, end_bucket bigint)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    part text := format('usage_series_%s_%s', grain, end_bucket);
BEGIN
    IF to_regclass(part) IS NULL THEN
        EXECUTE format('CREATE TABLE %I (LIKE usage_series)', part);
        EXECUTE format('ALTER TABLE usage_series ATTACH PARTITION %I FOR VALUES FROM (%s, %s) TO (%s, %s)',
                       part, grain, first_bucket, grain, end_bucket);
    END IF;
END $$;
-- +goose StatementEnd

-- Readers queue behind a waiting DROP, so it gives up soon: behind a backup, say.
-- +goose StatementBegin
CREATE FUNCTION usage_series_drop_partitions(grain smallint, before_bucket bigint)
RETURNS void LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
DECLARE
    part text;
BEGIN
    FOR part IN
        SELECT c.relname FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid
        WHERE i.inhparent = 'usage_series'::regclass
          AND substring(c.relname::text FROM format('^usage_series_%s_([0-9]+)$', grain))::bigint <= before_bucket
    LOOP
        EXECUTE format('DROP TABLE %I', part);
    END LOOP;
END $$;
-- +goose StatementEnd

-- Detail that the rollup could not read. Totals have its usage, and breakdowns lack it.
CREATE TABLE usage_details_corrupt (
    id       bigint PRIMARY KEY,
    lines    bytea NOT NULL,
    found_at timestamptz NOT NULL
);
