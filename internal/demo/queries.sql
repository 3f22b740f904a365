-- name: InstallLock :one
SELECT demo FROM install FOR UPDATE;

-- name: InstallMarkDemo :exec
UPDATE install SET demo = true;

-- name: TableList :many
SELECT tablename::text FROM pg_catalog.pg_tables WHERE schemaname = current_schema() ORDER BY tablename;

-- name: UsageLastWritten :one
SELECT coalesce(max(updated_at), 'epoch')::timestamptz FROM usage_counters;
