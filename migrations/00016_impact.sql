-- +goose Up

-- Ranks accounts for the results of shadow limits. Few rows are in it.
CREATE INDEX usage_series_shadowed ON usage_series (bucket) INCLUDE (account_id, shadowed) WHERE grain = 2 AND shadowed <> 0;
