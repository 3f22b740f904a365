-- name: BrandGet :one
SELECT name, accent, api_url, logo_version FROM brand;

-- name: BrandLock :one
INSERT INTO brand DEFAULT VALUES
ON CONFLICT (singleton) DO UPDATE SET singleton = true
RETURNING name, accent, api_url, logo_version;

-- name: BrandUpdate :exec
UPDATE brand SET name = @name, accent = @accent, api_url = @api_url;

-- name: LogoGet :one
SELECT logo, logo_version FROM brand WHERE logo IS NOT NULL;

-- name: LogoUpdate :exec
UPDATE brand SET logo = @logo, logo_version = @logo_version;

-- name: VisitRenew :execrows
INSERT INTO portal_visits (user_id, account_id, audited_at) VALUES (@user_id, @account_id, @now)
ON CONFLICT (user_id, account_id) DO UPDATE SET audited_at = excluded.audited_at
WHERE portal_visits.audited_at <= @stale;
