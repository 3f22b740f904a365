-- +goose Up

-- Counts the open accounts of each plan without reading their rows.
CREATE INDEX accounts_first_plan_open ON accounts (first_plan_id, ends_at);

-- Ranks accounts for the results of shadow limits. Few rows are in it.
CREATE INDEX usage_series_shadowed ON usage_series (bucket) INCLUDE (account_id, shadowed) WHERE grain = 2 AND shadowed <> 0;
