-- +goose Up

-- The replies to POSTs that carried an Idempotency-Key. Neither column holds a
-- secret: the reply is stored without it, and the request as an HMAC whose key
-- is the API token, which the database does not know.
CREATE TABLE idempotent_requests (
    token_id   bigint NOT NULL REFERENCES api_tokens,
    key        text   NOT NULL,
    request    bytea  NOT NULL,
    -- Null only inside the transaction that makes the write.
    status     integer,
    reply      bytea,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (token_id, key)
);
CREATE INDEX idempotent_requests_expiry ON idempotent_requests (expires_at);
