package change_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/access"
	"github.com/headroom/headroom/internal/accounts"
	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/grants"
	"github.com/headroom/headroom/internal/keys"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const crowd = `
INSERT INTO plans (slug, name) VALUES ('pro', 'Pro');
INSERT INTO accounts (slug, name, first_plan_id, first_anchor, first_zone, starts_at, created_at)
SELECT 'a' || n, 'A', 1, '2027-01-01', 'UTC', '2027-01-01', '2027-01-01' FROM generate_series(1, 4000) n;
INSERT INTO keys (account_id, name, prefix, ever_capped, created_at) SELECT id, 'K', '', false, created_at FROM accounts;
INSERT INTO key_secrets (hash, key_id) SELECT sha256(int8send(id)), id FROM keys;
INSERT INTO grants (account_id, reason, burst_tokens, refill_milli, lifts, extra_units, starts_at, created_at)
SELECT id, 'G', 0, 0, 'short', 1, created_at, created_at FROM accounts;
INSERT INTO policy_log (kind, id, version) SELECT 'key', id, (id = 7)::int FROM keys;
ANALYZE accounts, keys, key_secrets, grants, policy_log`

// Postgres may settle on one plan for a prepared query, whatever its arguments.
func TestAnEditAndItsReloadReadOnlyTheirOwnRows(t *testing.T) {
	t.Parallel()
	store, _ := testenv.Store(t)
	_, err := store.Pool.Exec(t.Context(), crowd)
	require.NoError(t, err)
	require.NoError(t, store.Do(t.Context(), access.System(), func(ctx context.Context, tx *change.Tx) error {
		rowsRead := func() (n int64) {
			require.NoError(t, tx.QueryRow(ctx, "SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_xact_user_tables").Scan(&n))
			return n
		}
		_, err := tx.Exec(ctx, "SET LOCAL plan_cache_mode = force_generic_plan")
		require.NoError(t, err)
		before := rowsRead()

		key, err := keys.New(store).Revoke(ctx, access.System(), 7)
		require.NoError(t, err)
		changed, err := change.Since(ctx, tx, 0)
		require.NoError(t, err)
		var reloaded []keys.Key
		require.NoError(t, keys.Load(ctx, tx, changed[change.Key], func(k keys.Key, _ []keys.Secret) { reloaded = append(reloaded, k) }))
		assert.Equal(t, []keys.Key{key}, reloaded)
		owners, err := accounts.Load(ctx, tx, []int64{key.AccountID})
		require.NoError(t, err)
		assert.Len(t, owners, 1)
		given, err := grants.Load(ctx, tx, []int64{key.AccountID}, tx.Now)
		require.NoError(t, err)
		assert.Len(t, given, 1)

		assert.Less(t, rowsRead()-before, int64(50))
		return nil
	}))
}
