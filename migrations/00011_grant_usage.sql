-- +goose Up

-- What the ledger shows of each grant. Kinds 3 and 4 are usage.GrantUnits and
-- usage.GrantTokens. A bucket that refills is never used up.
CREATE VIEW grant_usage AS
SELECT g.id,
       coalesce(u.total, 0)::bigint AS units,
       coalesce(t.total, 0)::bigint AS tokens,
       coalesce(t.calls, 0)::bigint AS calls_saved,
       coalesce(u.calls, 0)::bigint AS calls_served,
       (g.refill_milli = 0 AND coalesce(u.total, 0) >= g.extra_units
                           AND coalesce(t.total, 0) >= g.burst_tokens)::boolean AS used_up,
       greatest(u.updated_at, t.updated_at)::timestamptz AS used_at
FROM grants g
LEFT JOIN usage_counters u ON (u.account_id, u.period, u.kind, u.ref, u.since) = (g.account_id, 0, 3, g.id, 0)
LEFT JOIN usage_counters t ON (t.account_id, t.period, t.kind, t.ref, t.since) = (g.account_id, 0, 4, g.id, 0);
