package migrations_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/internal/testenv"
	"github.com/headroom/headroom/migrations"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestNodesThatMigrateAtOnceApplyEachFileOnce(t *testing.T) {
	t.Parallel()
	pool, url := testenv.EmptyDatabase(t)
	var nodes errgroup.Group
	for range 5 {
		nodes.Go(func() error {
			own, err := postgres.Open(t.Context(), url+"&pool_max_conns=1")
			if err != nil {
				return err
			}
			defer own.Close()
			return migrations.Up(t.Context(), own, queue.Migrate)
		})
	}
	require.NoError(t, nodes.Wait())

	files, err := filepath.Glob("*.sql")
	require.NoError(t, err)
	var applied int
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT count(*) FROM headroom_migrations WHERE version_id > 0").Scan(&applied))
	assert.Len(t, files, applied)
}

func TestCheckSaysWhatToDoAboutAnotherSchema(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	empty, _ := testenv.EmptyDatabase(t)
	require.ErrorContains(t, migrations.Check(ctx, empty), "no Headroom tables")

	pool, _ := testenv.Database(t)
	require.NoError(t, migrations.Check(ctx, pool))
	_, err := pool.Exec(ctx, "INSERT INTO headroom_migrations (version_id, is_applied) VALUES (99999, true)")
	require.NoError(t, err)
	require.ErrorContains(t, migrations.Check(ctx, pool), "schema 99999, newer")
	_, err = pool.Exec(ctx, "DELETE FROM headroom_migrations WHERE version_id > 1")
	require.NoError(t, err)
	require.ErrorContains(t, migrations.Check(ctx, pool), "schema 1, older")
}

// Goose refuses a migration whose number is below one that a database already has.
func TestNumbersLeaveNoGap(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob("*.sql")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for i, name := range names {
		assert.Equal(t, fmt.Sprintf("%05d_", i+1), name[:6])
	}
}
