-- +goose Up

-- Each running node's last report on itself. No decision rests on it.
CREATE TABLE nodes (
    id               bigint PRIMARY KEY,
    kind             text    NOT NULL CHECK (kind IN ('server', 'embedded')),
    name             text    NOT NULL,
    version          text    NOT NULL,
    observing        boolean NOT NULL,
    started_at       timestamptz NOT NULL,
    seen_at          timestamptz NOT NULL,
    policy_version   bigint  NOT NULL,
    ledger_lag_ms    bigint  NOT NULL,
    degraded         boolean NOT NULL,
    degraded_ms      bigint  NOT NULL
);

CREATE INDEX alert_deliveries_failing ON alert_deliveries (attempted_at) WHERE state <> 'delivered' AND attempts > 0;
