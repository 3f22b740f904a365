package localdb_test

import (
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/localdb"
)

const patience, tick = 30 * time.Second, 20 * time.Millisecond

var quiet = slog.New(slog.DiscardHandler)

// query returns the one value that a statement selects.
func query(t *testing.T, url, sql string) (value string, err error) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		return "", err
	}
	defer conn.Close(t.Context())
	return value, conn.QueryRow(t.Context(), sql).Scan(&value)
}

func mustQuery(t *testing.T, url, sql string) string {
	t.Helper()
	value, err := query(t, url, sql)
	require.NoError(t, err)
	return value
}

func open(t *testing.T, dir string) (stores *localdb.Stores, postgresURL string, client *redis.Client) {
	t.Helper()
	stores, err := localdb.Claim(t.Context(), dir, quiet)
	require.NoError(t, err)
	t.Cleanup(stores.Close)
	postgresURL, err = stores.Postgres(t.Context())
	require.NoError(t, err)
	redisURL, err := stores.Redis(t.Context())
	require.NoError(t, err)
	options, err := redis.ParseURL(redisURL)
	require.NoError(t, err)
	client = redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return stores, postgresURL, client
}

func mode(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode().Perm()
}

func TestStoresKeepTheirDataInAnAwkwardClosedFolder(t *testing.T) {
	t.Parallel()
	ctx, home := t.Context(), filepath.Join(t.TempDir(), "home")
	dir := filepath.Join(home, "Application Support", "it's 100%, größer", strings.Repeat("long", 30))
	require.NoError(t, os.MkdirAll(dir, 0o700))

	stores, url, client := open(t, dir)
	assert.Equal(t, "é", mustQuery(t, url, "SELECT lower('É')"))
	assert.Equal(t, "on", mustQuery(t, url, "SHOW fsync"))
	assert.Empty(t, mustQuery(t, url, "SHOW listen_addresses"))
	assert.Equal(t, "0", client.ConfigGet(ctx, "port").Val()["port"])
	assert.Equal(t, "noeviction", client.ConfigGet(ctx, "maxmemory-policy").Val()["maxmemory-policy"])
	for _, closed := range []string{home, dir, dir + "/postgres", dir + "/redis"} {
		assert.Equal(t, fs.FileMode(0o700), mode(t, closed), closed)
	}
	object := mustQuery(t, url, "SELECT lo_from_bytea(0, 'kept')::text")
	require.NoError(t, client.Set(ctx, "n", "kept", 0).Err())
	stores.Close()
	assert.NoFileExists(t, dir+"/postgres/data/postmaster.pid", "Postgres stops cleanly")

	_, url, client = open(t, dir)
	assert.Equal(t, "kept", mustQuery(t, url, "SELECT encode(lo_get("+object+"), 'escape')"))
	assert.Equal(t, "kept", client.Get(ctx, "n").Val())
}

func TestStoresThatDieAreStartedAgain(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "a b") //nolint:usetesting // t.TempDir is too long to be used without an alias.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	_, url, client := open(t, dir)
	const since = "SELECT pg_postmaster_start_time()::text"
	started := mustQuery(t, url, since)
	redisPID := func() string { return client.InfoMap(t.Context(), "server").Item("Server", "process_id") }
	pids := []string{redisPID(), mustQuery(t, url, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)`)}

	for _, text := range pids {
		pid, err := strconv.Atoi(text)
		require.NoError(t, err)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	}

	require.Eventually(t, func() bool {
		now, err := query(t, url, since)
		pid := redisPID()
		return err == nil && now != started && pid != "" && pid != pids[0]
	}, patience, tick)
}

func TestAFolderHasOneOwner(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, err := localdb.Claim(t.Context(), dir, quiet)
	require.NoError(t, err)
	_, err = localdb.Claim(t.Context(), dir, quiet)
	require.ErrorContains(t, err, "already running on the data folder "+dir)

	first.Close()
	second, err := localdb.Claim(t.Context(), dir, quiet)
	require.NoError(t, err)
	second.Close()
}

func TestDataOfAMissingPostgresVersionIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(dir+"/data", 0o700))
	require.NoError(t, os.WriteFile(dir+"/data/PG_VERSION", []byte("99\n"), 0o600))
	_, err := localdb.StartPostgres(t.Context(), dir, localdb.Throwaway)
	require.ErrorContains(t, err, "made by Postgres 99, which is not installed")
	assert.FileExists(t, dir+"/data/PG_VERSION")
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	_, err := localdb.StartRedis(t.Context(), t.TempDir(), "--maxmemory", "plenty")
	require.ErrorContains(t, err, "plenty")
	assert.NotContains(t, err.Error(), "\n")
}
