-- +goose Up

CREATE EXTENSION IF NOT EXISTS pg_trgm;

-- The first_ columns are as the account was created; plan_changes and
-- calendar_changes hold what came after.
CREATE TABLE accounts (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    slug          text COLLATE "C" NOT NULL UNIQUE,
    name          text        NOT NULL,
    first_plan_id bigint      NOT NULL REFERENCES plans,
    first_anchor  timestamptz NOT NULL,
    first_zone    text        NOT NULL,
    manager_id    bigint REFERENCES users ON DELETE SET NULL,
    starts_at     timestamptz NOT NULL,
    ends_at       timestamptz CHECK (ends_at >= starts_at),
    suspended     boolean     NOT NULL DEFAULT false,
    observe       boolean     NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL,
    archived_at   timestamptz,
    search_text   text NOT NULL GENERATED ALWAYS AS (lower(name) || E'\n' || slug) STORED
);
CREATE INDEX accounts_search_text ON accounts USING gin (search_text gin_trgm_ops) WITH (gin_pending_list_limit = 256);
-- These two count the open accounts of each plan without reading their rows.
CREATE INDEX accounts_first_plan ON accounts (first_plan_id, ends_at);
CREATE INDEX accounts_first_plan_by_id ON accounts (id) INCLUDE (first_plan_id, ends_at);
-- Finds at once that a report on an early month has few accounts, or none.
CREATE INDEX accounts_existed ON accounts (least(starts_at, created_at));
CREATE INDEX accounts_manager ON accounts (manager_id, slug);

ALTER TABLE plans ADD FOREIGN KEY (private_to) REFERENCES accounts;

-- Of two changes with the same effective_at, the higher id wins.
CREATE TABLE plan_changes (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id   bigint      NOT NULL REFERENCES accounts,
    plan_id      bigint      NOT NULL REFERENCES plans,
    effective_at timestamptz NOT NULL,
    created_at   timestamptz NOT NULL,
    cancelled_at timestamptz
);
CREATE INDEX plan_changes_account ON plan_changes (account_id, effective_at, id);

CREATE TABLE calendar_changes (
    account_id   bigint      NOT NULL REFERENCES accounts,
    effective_at timestamptz NOT NULL,
    anchor       timestamptz NOT NULL,
    zone         text        NOT NULL,
    PRIMARY KEY (account_id, effective_at)
);

CREATE TABLE memberships (
    user_id    bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    account_id bigint NOT NULL REFERENCES accounts,
    role       text   NOT NULL CHECK (role IN ('owner', 'reader')),
    PRIMARY KEY (user_id, account_id)
);
CREATE INDEX memberships_account ON memberships (account_id);

-- Each stretch [since, until) that an account spends on a plan, whether or not
-- the account is open then. The last one runs until infinity.
CREATE VIEW account_stints AS
SELECT a.id AS account_id, a.first_plan_id AS plan_id, a.created_at AS since,
       coalesce(c.first_at, 'infinity')::timestamptz AS until
FROM accounts a
LEFT JOIN (
    SELECT account_id, min(effective_at) AS first_at
    FROM plan_changes WHERE cancelled_at IS NULL GROUP BY account_id
) c ON c.account_id = a.id
UNION ALL
SELECT account_id, plan_id, effective_at,
       lead(effective_at, 1, 'infinity') OVER (PARTITION BY account_id ORDER BY effective_at, id)
FROM plan_changes WHERE cancelled_at IS NULL;
