-- +goose Up

-- Presets for grants. A grant copies its tier's numbers, so an edit changes no grant.
CREATE TABLE burst_tiers (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    slug             text COLLATE "C" NOT NULL UNIQUE,
    name             text    NOT NULL,
    description      text    NOT NULL,
    burst_tokens     bigint  NOT NULL,
    refill_milli     bigint  NOT NULL,
    lifts            text    NOT NULL DEFAULT 'short',
    extra_units      bigint  NOT NULL,
    -- 0: it lasts until it is used up.
    duration_seconds bigint  NOT NULL,
    price            numeric,
    currency         text    NOT NULL DEFAULT '',
    needs_approval   boolean NOT NULL DEFAULT false,
    -- Whether partners may ask for it.
    offered          boolean NOT NULL DEFAULT false,
    archived         boolean NOT NULL DEFAULT false,
    revision         bigint  NOT NULL DEFAULT 1
);
INSERT INTO burst_tiers (slug, name, description, burst_tokens, refill_milli, extra_units, duration_seconds) VALUES
    ('quick-boost', 'Quick boost', 'For a partner who is being throttled right now.', 200, 2000, 0, 4 * 3600),
    ('launch-day', 'Launch day', 'For a launch, a sale or a campaign.', 500, 5000, 100000, 86400),
    ('busy-week', 'Busy week', 'For a migration or a seasonal peak.', 500, 5000, 250000, 7 * 86400),
    ('top-up', 'Top-up', 'For a partner who is about to run out.', 0, 0, 50000, 30 * 86400);
UPDATE burst_tiers SET offered = true;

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
    -- Null for a custom grant. The name is as it was then.
    tier         text COLLATE "C" REFERENCES burst_tiers (slug),
    tier_name    text   NOT NULL DEFAULT '',
    -- What it took from its author's budget, in the month of created_at.
    budget_units bigint NOT NULL DEFAULT 0,
    CHECK (burst_tokens > 0 OR extra_units > 0)
);
CREATE INDEX grants_account ON grants (account_id, id);
CREATE INDEX grants_ending ON grants (ends_at) WHERE revoked_at IS NULL;
CREATE INDEX grants_budget ON grants (author_id, created_at) WHERE budget_units > 0;

-- Grants that were asked for. Nothing that enforces or bills reads this table:
-- approving a request inserts a row in grants.
CREATE TABLE grant_requests (
    -- From the grants' sequence, so that a request's id is never taken for a grant's.
    id           bigint PRIMARY KEY DEFAULT nextval('grants_id_seq'),
    account_id   bigint NOT NULL REFERENCES accounts,
    -- A grants.Input, with its tier's numbers filled in.
    terms        jsonb  NOT NULL,
    tier_name    text   NOT NULL,
    budget_units bigint NOT NULL,
    -- partner_asked for a partner's request, and otherwise why it needs an admin.
    cause        text   NOT NULL,
    author_id    bigint REFERENCES users,
    token_id     bigint REFERENCES api_tokens,
    created_at   timestamptz NOT NULL,
    -- The end of a request with fixed dates.
    expires_at   timestamptz,
    state        text   NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'approved', 'declined', 'withdrawn')),
    answered_by  bigint REFERENCES users,
    answered_at  timestamptz,
    -- Only staff see the note. The reply is for the partner who asked.
    note         text   NOT NULL DEFAULT '',
    reply        text   NOT NULL DEFAULT '',
    -- The manager who approved a partner's request that needs an admin too, and why it does.
    referred_by  bigint REFERENCES users,
    referral     text   NOT NULL DEFAULT '',
    grant_id     bigint REFERENCES grants,
    CHECK ((state = 'approved') = (grant_id IS NOT NULL))
);
CREATE INDEX grant_requests_account ON grant_requests (account_id, id);
CREATE INDEX grant_requests_waiting ON grant_requests (id) WHERE state = 'waiting';

-- Free extra units a month, for a manager who has no row in grant_budgets.
CREATE TABLE grant_settings (
    singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    default_budget bigint  NOT NULL DEFAULT 1000000 CHECK (default_budget >= 0)
);
INSERT INTO grant_settings DEFAULT VALUES;

CREATE TABLE grant_budgets (
    user_id bigint PRIMARY KEY REFERENCES users,
    units   bigint NOT NULL CHECK (units >= 0)
);
