-- +goose Up

-- The replies to POSTs that carried an Idempotency-Key. No column holds a
-- secret: the reply is stored without it, and the key and the request as HMACs
-- under the API token, which the database does not know.
CREATE TABLE idempotent_requests (
    token_id   bigint NOT NULL REFERENCES api_tokens,
    key        bytea  NOT NULL,
    request    bytea  NOT NULL,
    -- Both are empty only inside the transaction that makes the write.
    status     integer NOT NULL DEFAULT 0,
    reply      bytea   NOT NULL DEFAULT '',
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (token_id, key)
);
CREATE INDEX idempotent_requests_expiry ON idempotent_requests (expires_at);
