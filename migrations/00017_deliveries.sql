-- +goose Up

-- In these tables, a null account_id is the company. River keeps the jobs that
-- make the deliveries, in tables that it migrates itself.

CREATE TABLE alert_events (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The webhook-id. It tells a receiver nothing of how many others there are.
    public_id  uuid   NOT NULL DEFAULT gen_random_uuid(),
    account_id bigint REFERENCES accounts,
    type       text   NOT NULL,
    -- Names the cause, so that it is raised once.
    key        text   NOT NULL,
    data       jsonb  NOT NULL,
    raised_at  timestamptz NOT NULL,
    UNIQUE (account_id, type, key)
);
CREATE INDEX alert_events_raised ON alert_events (raised_at);

CREATE TABLE webhooks (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id  bigint REFERENCES accounts,
    url         text    NOT NULL,
    description text    NOT NULL,
    -- Empty for every type.
    events      text[]  NOT NULL,
    enabled     boolean NOT NULL,
    -- Both are sealed with the installation's secret key.
    secret      bytea   NOT NULL,
    old_secret  bytea,
    old_secret_until timestamptz,
    created_at  timestamptz NOT NULL,
    -- A removed webhook keeps only its host, for the log.
    removed_at  timestamptz
);
CREATE INDEX webhooks_account ON webhooks (account_id) WHERE removed_at IS NULL;

-- Without a row, an account's owners and its manager get every email, and its readers none.
CREATE TABLE alert_subscriptions (
    account_id bigint NOT NULL REFERENCES accounts,
    user_id    bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    events     text[] NOT NULL,
    PRIMARY KEY (account_id, user_id)
);

-- Who may get an account's email, and which types; null events means all. A
-- partner who never signed in, or is a guest, is not confirmed: anyone can invite any address.
CREATE VIEW alert_recipients AS
SELECT p.account_id, u.id AS user_id, u.name, u.email, p.role,
       (p.role = 'manager' OR u.signed_in_at IS NOT NULL AND u.guest_of = 0)::boolean AS confirmed,
       coalesce(s.events, CASE WHEN p.role = 'reader' THEN '{}'::text[] END)::text[] AS events
FROM (
    SELECT m.account_id, m.user_id, m.role FROM memberships m
    UNION ALL
    SELECT a.id, a.manager_id, 'manager' FROM accounts a
) p
JOIN users u ON u.id = p.user_id AND u.deactivated_at IS NULL AND (u.role = 'partner') = (p.role <> 'manager')
LEFT JOIN alert_subscriptions s ON s.account_id = p.account_id AND s.user_id = u.id;

CREATE TABLE alert_deliveries (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    event_id     bigint NOT NULL REFERENCES alert_events ON DELETE CASCADE,
    -- Whose log it is in. That of a company's webhook is null, whatever the event.
    account_id   bigint,
    webhook_id   bigint REFERENCES webhooks,
    user_id      bigint REFERENCES users ON DELETE CASCADE,
    -- A test or a redelivery.
    manual       boolean NOT NULL DEFAULT false,
    state        text    NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'delivered', 'failed')),
    attempts     integer NOT NULL DEFAULT 0,
    -- Of the last attempt. Only staff see the detail.
    outcome      text    NOT NULL DEFAULT '',
    status       integer NOT NULL DEFAULT 0,
    detail       text    NOT NULL DEFAULT '',
    created_at   timestamptz NOT NULL,
    attempted_at timestamptz,
    CHECK ((webhook_id IS NULL) <> (user_id IS NULL))
);
CREATE INDEX alert_deliveries_log ON alert_deliveries ((coalesce(account_id, 0)), id);
CREATE INDEX alert_deliveries_event ON alert_deliveries (event_id);
CREATE INDEX alert_deliveries_manual ON alert_deliveries (account_id, created_at) WHERE manual;
