-- +goose Up

CREATE EXTENSION IF NOT EXISTS pg_trgm;
CREATE INDEX users_search ON users USING gin (lower(name || ' ' || email) gin_trgm_ops);
CREATE INDEX keys_prefix ON keys (prefix COLLATE "C", id);
