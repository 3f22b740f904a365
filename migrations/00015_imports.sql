-- +goose Up

-- What was read from a file, between its preview and its confirmation. It holds
-- hashes of secrets, never a secret. A newer preview replaces a person's older one.
CREATE TABLE import_previews (
    user_id    bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    kind       text   NOT NULL,
    id         bytea  NOT NULL,
    content    bytea  NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (user_id, kind)
);
