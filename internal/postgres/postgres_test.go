package postgres_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestErrorsAreOneLineWithAdviceAndNoPassword(t *testing.T) {
	t.Parallel()
	_, url := testenv.EmptyDatabase(t)
	url = strings.Replace(url, "@", ":hunter2@", 1)
	for name, c := range map[string]struct{ url, want string }{
		"no server":    {"postgres://me:hunter2@/db?host=" + t.TempDir(), "start it, or correct the URL"},
		"malformed":    {"postgres://me:hunter2%zz@/db", "percent-encode"},
		"not a URL":    {"me:hunter2", "postgres://USER:PASSWORD@HOST"},
		"bad option":   {url + "&pool_max_conns=none", "check the options"},
		"no such user": {strings.Replace(url, "//headroom", "//stranger", 1), "check the user and password"},
		"no database":  {strings.Replace(url, "/test_", "/absent_", 1), "create the database"},
	} {
		_, err := postgres.Open(t.Context(), c.url)
		require.ErrorContains(t, err, c.want, name)
		assert.NotContains(t, err.Error(), "hunter2", name)
		assert.NotContains(t, err.Error(), "\n", name)
	}
}

func TestTimesAreReadInUTC(t *testing.T) {
	t.Parallel()
	pool, _ := testenv.EmptyDatabase(t)
	var at time.Time
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT '2027-03-10 13:00+01'::timestamptz").Scan(&at))
	assert.Equal(t, time.Date(2027, time.March, 10, 12, 0, 0, 0, time.UTC), at)
}

func TestAQueryThatIsPlannedAfreshLeavesNoPlanToReuse(t *testing.T) {
	t.Parallel()
	pool, _ := testenv.EmptyDatabase(t)
	conn, err := pool.Acquire(t.Context())
	require.NoError(t, err)
	defer conn.Release()
	prepared := func(db postgres.Querier) int {
		rows, _ := db.Query(t.Context(), "SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE $1", postgres.Containing("pg_prepared"))
		count, err := pgx.CollectExactlyOneRow(rows, pgx.RowTo[int])
		require.NoError(t, err)
		return count
	}
	assert.Zero(t, prepared(postgres.PlanAfresh(conn)))
	assert.Equal(t, 1, prepared(conn))
}
