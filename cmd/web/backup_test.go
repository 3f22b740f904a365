package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

func TestABackupOfAServerRestoresToPrivateStoresAndBack(t *testing.T) {
	t.Parallel()
	run := func(args ...string) *apptest.Process { return apptest.Exec(t, nil, args...) }
	succeed := func(args ...string) {
		t.Helper()
		p := run(args...)
		require.Zero(t, p.Wait(t))
		assert.Contains(t, p.Stdout.String(), "HEADROOM_SECRET_KEY")
	}
	files, dir := t.TempDir(), filepath.Join(t.TempDir(), "my data")
	first, second, cut := filepath.Join(files, "first.dump"), filepath.Join(files, "second.dump"), filepath.Join(files, "cut.dump")
	stores := apptest.NewStores(t)
	node := stores.Serve(t)
	token, key := node.Token, node.Partner(t, "acme", roomyPlan).Secret
	admit(t, node, key, 30)
	node.AwaitUnits(t, "acme", 30)
	succeed("backup", first, "--database-url="+stores.DatabaseURL+"&pool_max_conns=2")
	assert.Contains(t, refusal(t, run("backup", first, "--database-url="+stores.DatabaseURL)), "exists already")
	assert.Contains(t, refusal(t, run("restore", first, "--database-url="+stores.DatabaseURL)), "not empty")
	require.Zero(t, node.Stop(t, syscall.SIGTERM))
	info, err := os.Stat(first)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	succeed("restore", first, "--data-dir="+dir)
	assert.Contains(t, refusal(t, apptest.Launch(t, "--data-dir="+dir)), "is not the one that this database was set up with")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "secret.key"), []byte(strings.Repeat("test", 8)), 0o600))
	node = serveIn(t, dir, token)
	assert.Equal(t, "969", node.Ping(t, key).Header.Get("X-Quota-Remaining"))
	node.AwaitUnits(t, "acme", 31)
	succeed("backup", second, "--data-dir="+dir)
	require.Zero(t, node.Stop(t, syscall.SIGTERM))

	stores.Pool, stores.DatabaseURL = testenv.EmptyDatabase(t)
	assert.Contains(t, refusal(t, run("backup", cut, "--database-url="+stores.DatabaseURL)), "no Headroom tables")
	whole, err := os.ReadFile(second)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(cut, whole[:len(whole)-500], 0o600))
	assert.Contains(t, refusal(t, run("restore", cut, "--database-url="+stores.DatabaseURL)), "nothing was changed")
	succeed("restore", second, "--database-url="+stores.DatabaseURL)
	stores.Redis = testenv.NewRedis(t)
	node = stores.Serve(t)
	assert.Equal(t, "968", node.Ping(t, key).Header.Get("X-Quota-Remaining"))
	node.Partner(t, "newcomer", roomyPlan)
	var id int64
	require.NoError(t, stores.Pool.QueryRow(t.Context(), "SELECT id FROM accounts WHERE slug = 'newcomer'").Scan(&id))
	assert.Greater(t, id, int64(1e9), "an account from after the backup may have had a lower id")
}
