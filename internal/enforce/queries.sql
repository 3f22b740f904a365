-- name: InstallJoin :one
UPDATE install SET shards = coalesce(shards, @shards::integer) RETURNING id, shards::integer, hold_key;
