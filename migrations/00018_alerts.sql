-- +goose Up

-- Percentages of the allowance, ascending. Without a row: 80 and 100.
CREATE TABLE alert_thresholds (
    account_id bigint PRIMARY KEY REFERENCES accounts,
    percents   integer[] NOT NULL
);

-- How far the search for causes of alerts has come. Its first pass adds the row.
CREATE TABLE alert_watch (
    singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    -- What happened earlier is never announced.
    began_at       timestamptz NOT NULL,
    swept_at       timestamptz NOT NULL,
    policy_version bigint NOT NULL
);

-- What the last look at each account's allowance found, and what calls for another.
CREATE TABLE alert_marks (
    account_id bigint PRIMARY KEY,
    -- Null while only more usage or a change of policy does.
    due_at     timestamptz,
    wake_units bigint  NOT NULL DEFAULT 0,
    plan_id    bigint  NOT NULL DEFAULT 0,
    -- The next look raises nothing: the usage is from before the watch.
    quiet      boolean NOT NULL DEFAULT false,
    -- The period's start in Unix seconds; 0 before the first look.
    period     bigint  NOT NULL DEFAULT 0,
    -- The quota and every shared grant so far. A rise arms the alerts again.
    given      bigint  NOT NULL DEFAULT 0,
    used       bigint  NOT NULL DEFAULT 0,
    -- The highest percentage reached since the last arming.
    reached    integer NOT NULL DEFAULT 0,
    forewarned boolean NOT NULL DEFAULT false,
    armings    integer NOT NULL DEFAULT 0,
    -- More refusals by the quota than this call for a look.
    refusals   bigint  NOT NULL DEFAULT 0
);
CREATE INDEX alert_marks_due ON alert_marks (due_at) WHERE due_at IS NOT NULL;

-- Each account's latest spell of refusals by rate limits.
CREATE TABLE alert_spells (
    account_id bigint PRIMARY KEY,
    -- The ledger's count of such refusals in that period, as last seen.
    period     bigint NOT NULL,
    seen       bigint NOT NULL,
    refused    bigint NOT NULL,
    first_at   timestamptz NOT NULL,
    last_at    timestamptz NOT NULL,
    raised_at  timestamptz
) WITH (fillfactor = 70);

-- Finds the counters of the accounts that are active now. An index on updated_at
-- would be rewritten by every flush; this one's columns never change. The kinds
-- are usage.Included, Overage, granted and refused.
CREATE INDEX usage_counters_watched ON usage_counters (period) WHERE kind IN (1, 2, 8, 11);

CREATE INDEX grants_starting ON grants (starts_at);
CREATE INDEX grants_created ON grants (created_at);
CREATE INDEX grant_requests_asked ON grant_requests (created_at) WHERE cause = 'partner_asked';
CREATE INDEX grant_requests_answered ON grant_requests (answered_at) WHERE cause = 'partner_asked';
CREATE INDEX keys_expiring ON keys (expires_at) WHERE expires_at IS NOT NULL AND revoked_at IS NULL;

-- The grants whose end will be felt: they are unspent, and no newer one takes
-- over. halfway_at is the earliest to warn of that. open_until is null while the
-- account is suspended.
CREATE VIEW grants_running_out AS
SELECT g.id, g.account_id, g.ends_at, (g.starts_at + (g.ends_at - g.starts_at) / 2)::timestamptz AS halfway_at,
       (SELECT coalesce(a.ends_at, 'infinity') FROM accounts a WHERE a.id = g.account_id AND NOT a.suspended)::timestamptz AS open_until
FROM grants g
WHERE g.revoked_at IS NULL AND g.spent_at IS NULL AND NOT EXISTS (
    SELECT FROM grants later
    WHERE later.account_id = g.account_id AND later.id > g.id AND later.revoked_at IS NULL
      AND later.starts_at <= g.ends_at AND coalesce(later.ends_at, 'infinity') > g.ends_at
      AND (later.key_id IS NULL OR later.key_id = g.key_id)
      AND (later.burst_tokens > 0 AND g.burst_tokens > 0 OR later.extra_units > 0 AND g.extra_units > 0));
