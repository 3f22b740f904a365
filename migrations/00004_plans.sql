-- +goose Up

CREATE TABLE plans (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    slug        text COLLATE "C" NOT NULL UNIQUE,
    name        text        NOT NULL,
    limits      jsonb       NOT NULL DEFAULT '[]',
    -- JSON null means unlimited.
    quota       jsonb       NOT NULL DEFAULT 'null',
    -- The only account that may use the plan.
    private_to  bigint,
    revision    bigint      NOT NULL DEFAULT 1,
    archived_at timestamptz
);

-- Every price that a plan has had. A plan has at least one: free is a price
-- with no currency. Within a plan, set_at never falls as id rises.
CREATE TABLE plan_prices (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    plan_id  bigint      NOT NULL REFERENCES plans,
    set_at   timestamptz NOT NULL,
    price    jsonb       NOT NULL,
    currency text        NOT NULL GENERATED ALWAYS AS (coalesce(price ->> 'currency', '')) STORED
);
CREATE INDEX plan_prices_plan ON plan_prices (plan_id, id);

CREATE TABLE plan_overrides (
    plan_id     bigint NOT NULL REFERENCES plans,
    endpoint_id bigint NOT NULL REFERENCES endpoints,
    -- Null means that the endpoint is blocked.
    cost        bigint CHECK (cost >= 0),
    PRIMARY KEY (plan_id, endpoint_id)
);

-- At most one row: the units a second that the backend can take from one
-- account. Only the advisor reads it.
CREATE TABLE backend_capacity (
    singleton        boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    units_per_second bigint CHECK (units_per_second > 0)
);
