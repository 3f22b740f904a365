-- name: DefaultCostLock :exec
SELECT FROM endpoint_settings FOR UPDATE;

-- name: DefaultCostSet :exec
UPDATE endpoint_settings SET default_cost = @default_cost;

-- name: EndpointList :many
-- One statement, so that the default cost and the rules are of one moment.
-- The default cost is the row with id 0, which comes first.
SELECT 0::bigint AS id, ''::text AS method, ''::text AS path, default_cost AS cost, false AS public
FROM endpoint_settings
UNION ALL
SELECT id, method, path, cost, public FROM endpoints WHERE NOT archived
ORDER BY id;

-- name: EndpointListByID :many
SELECT id, method, path FROM endpoints WHERE id = ANY(@ids::bigint[]);

-- name: EndpointUpsert :many
INSERT INTO endpoints (method, path, shape, cost, public)
SELECT unnest(@methods::text[]), unnest(@paths::text[]), unnest(@shapes::text[]),
       unnest(@costs::bigint[]), unnest(@publics::boolean[])
ON CONFLICT (shape) DO UPDATE
SET path = excluded.path, cost = excluded.cost, public = excluded.public, archived = false
RETURNING id, method, path, cost, public;

-- name: EndpointArchive :exec
UPDATE endpoints SET archived = true WHERE id = ANY(@ids::bigint[]);

-- name: EndpointListOverridden :many
SELECT DISTINCT endpoint_id FROM plan_overrides;
