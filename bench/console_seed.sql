-- The console's installation, less its catalogue, plans and usage. Account n
-- has the id n + 1 and the keys 3n + 1 to 3n + 3. Every tenth account is active,
-- and has the plan, the calendar and the usage of one of the first 50 of them.
-- The idle ones have been billed for a month or two.
CREATE TEMPORARY TABLE numbers ON COMMIT DROP AS
SELECT n, n % 10 = 0 AS active, n / 10 % 50 AS model,
       date_trunc('day', now()) - interval '14 months' - n / 10 % 50 * interval '1 day' AS since
FROM generate_series(0, 99999) AS n;

-- Person 1 is the admin, 2 to 51 are managers, and the rest own the active accounts.
INSERT INTO users (email, name, role, created_at)
SELECT format('person-%s@example.com', n), format('Person %s', n),
       CASE WHEN n = 1 THEN 'admin' WHEN n <= 51 THEN 'manager' ELSE 'partner' END, now() - interval '16 months'
FROM generate_series(1, 10051) AS n;

INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, manager_id, starts_at, suspended, created_at)
SELECT format('partner-%s', n),
       format('%s %s %s', (ARRAY['Amber', 'Birch', 'Cobalt', 'Delta', 'Ember', 'Fjord', 'Granite'])[n % 7 + 1],
              (ARRAY['Labs', 'Freight', 'Pay'])[n % 3 + 1], n),
       model % 5 + 1, since, (ARRAY['UTC', 'Europe/Berlin', 'America/New_York'])[model % 3 + 1],
       n / 500 % 50 + 2, CASE WHEN active THEN since ELSE since + interval '13 months' END, n % 1000 = 999, since
FROM numbers ORDER BY n;

INSERT INTO memberships (user_id, account_id, role) SELECT n / 10 + 52, n + 1, 'owner' FROM numbers WHERE active;

INSERT INTO plan_changes (account_id, plan_id, effective_at, created_at)
SELECT n + 1, (model + 1) % 5 + 1, now() + (n % 400 - 370) * interval '1 day', since FROM numbers WHERE n % 10 = 5;

INSERT INTO keys (account_id, name, prefix, ever_capped, created_at)
SELECT n + 1, (ARRAY['Production', 'Staging', 'Reports'])[k], 'hr_' || left(md5((3 * n + k)::text), 8), false, since
FROM numbers, generate_series(1, 3) AS k ORDER BY n, k;

INSERT INTO key_secrets (hash, key_id) SELECT sha256(int8send(id)), id FROM keys;

-- An active account had a grant each quarter, and one in ten has one now.
INSERT INTO grants (account_id, reason, author_id, burst_tokens, refill_milli, lifts, extra_units, budget_units, starts_at, ends_at, created_at)
SELECT n + 1, 'Launch', n / 500 % 50 + 2, 500, 5000, 'short', 1000, 1000, starts, starts + interval '7 days', starts
FROM numbers, generate_series(0, 4) AS quarter,
     LATERAL (SELECT date_trunc('second', now()) - quarter * interval '85 days' - n / 100 % 160 * interval '1 hour' AS starts) AS s
WHERE active AND (quarter > 0 OR n % 100 = 0) ORDER BY starts;

INSERT INTO grant_requests (account_id, terms, tier_name, budget_units, cause, author_id, created_at)
SELECT n + 1, '{"reason": "Migration", "extra_units": 5000000}', '', 5000000, 'over_budget', n / 500 % 50 + 2, now() - n * interval '1 second'
FROM numbers WHERE n % 500 = 0;

INSERT INTO audit_log (at, user_id, action, subject, account_id, after)
SELECT created_at, 1, 'user.create', id::text, NULL, jsonb_build_object('role', role) FROM users
UNION ALL
SELECT created_at, manager_id, 'account.create', slug, id, to_jsonb(accounts) FROM accounts
UNION ALL
SELECT created_at, account_id / 500 % 50 + 2, 'key.create', id::text, account_id, to_jsonb(keys) || jsonb_build_object('id', id::text) FROM keys
UNION ALL
SELECT created_at, author_id, 'grant.create', id::text, account_id, to_jsonb(grants) || jsonb_build_object('id', id::text) FROM grants
ORDER BY 1;
