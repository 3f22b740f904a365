package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/alerts/webhook/webhooktest"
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
	assert.Contains(t, refusal(t, apptest.Launch(t, "--data-dir="+dir)), "there is none in "+filepath.Join(dir, "secret.key"))
	assert.NoFileExists(t, filepath.Join(dir, "secret.key"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "secret.key"), []byte(strings.Repeat("test", 8)), 0o600))
	node = serveIn(t, dir, token)
	assert.Equal(t, "969", node.Ping(t, key).Header.Get("X-Quota-Remaining"))
	node.AwaitUnits(t, "acme", 31)
	success(t, nil, "backup", second, "--data-dir="+dir)
	require.Zero(t, node.Stop(t, syscall.SIGTERM))
	success(t, nil, "backup", filepath.Join(files, "stopped.dump"), "--data-dir="+dir)
	assert.Zero(t, runningStores(t, dir))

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

func TestABackupHoldsTheUsageThatWaitsInRedisOrWarns(t *testing.T) {
	t.Parallel()
	stores, files := apptest.NewStores(t), t.TempDir()
	node := stores.Serve(t)
	key := node.Partner(t, "acme", roomyPlan).Secret
	admit(t, node, key, 1)
	node.AwaitUnits(t, "acme", 1)
	// The lock keeps the node from flushing until it is dead.
	require.NoError(t, pgx.BeginFunc(t.Context(), stores.Pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), "LOCK usage_counters IN EXCLUSIVE MODE")
		admit(t, node, key, 29)
		node.Stop(t, syscall.SIGKILL)
		return err
	}))
	calls := func(pool *pgxpool.Pool) (n int) {
		require.NoError(t, pool.QueryRow(t.Context(), "SELECT calls FROM usage_counters WHERE kind = 1").Scan(&n))
		return n
	}
	database := "HEADROOM_DATABASE_URL=" + stores.DatabaseURL

	for name, redisURL := range map[string]string{"HEADROOM_REDIS_URL": "", "cannot reach Redis": "unix://" + files + "/none"} {
		p := apptest.Exec(t, []string{database, "HEADROOM_REDIS_URL=" + redisURL}, "backup", filepath.Join(files, name))
		require.Zero(t, p.Wait(t))
		assert.Regexp(t, "^headroom: warning: the backup lacks any usage that still waits in Redis: .*"+name+".*\n$", p.Stderr.String())
		assert.FileExists(t, filepath.Join(files, name))
	}
	require.Equal(t, 1, calls(stores.Pool))

	whole := filepath.Join(files, "whole.dump")
	success(t, []string{database, "HEADROOM_REDIS_URL=" + stores.Redis.URL}, "backup", whole)
	restored, url := testenv.EmptyDatabase(t)
	success(t, nil, "restore", whole, "--database-url="+url)
	assert.Equal(t, 30, calls(restored))
}

func TestACommandOnAMistypedFolderLeavesNothing(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	file := filepath.Join(parent, "file")
	for _, c := range []struct {
		want string
		args []string
	}{
		{"has no database", []string{"backup", file}},
		{"has no database", []string{"export", "statements", "-o", file}},
		{"has no database", []string{"export", "report", "overage"}},
		{"has no database", []string{"reconcile"}},
		{"has no database", []string{"admin", "recover", "--email=admin@example.com"}},
		{"has no database", []string{"secret-key", "reset"}},
		{"no demo here", []string{"token", "create", "--demo", "--name=ci", "--role=admin"}},
		{"cannot read the backup", []string{"restore", file}},
	} {
		assert.Contains(t, refusal(t, apptest.Exec(t, []string{"HEADROOM_DATA_DIR=" + parent + "/typo"}, c.args...)), c.want)
		left, err := os.ReadDir(parent)
		require.NoError(t, err)
		require.Empty(t, left, c.args)
	}
}

func TestALostSecretKeyIsResetAndOneThatTurnsUpIsTakenBack(t *testing.T) {
	t.Parallel()
	stores, receiver, dir := apptest.NewStores(t), webhooktest.Start(t), filepath.Join(t.TempDir(), "data")
	env := []string{"HEADROOM_DATABASE_URL=" + stores.DatabaseURL, "HEADROOM_DATA_DIR=" + dir}
	assert.Contains(t, refusal(t, apptest.Exec(t, env, "secret-key", "reset")), "no secret key yet")
	node := stores.Serve(t, "--webhook-allow", receiver.Address)
	node.Post(t, "/webhooks", `{"url":"`+receiver.URL+`"}`)
	require.Zero(t, node.Stop(t, syscall.SIGTERM))

	keyless := []string{"--secret-key=", "--data-dir=" + dir}
	assert.Contains(t, refusal(t, apptest.Launch(t, stores.Flags(keyless...)...)), "headroom secret-key reset")
	assert.NoDirExists(t, dir)

	assert.Contains(t, success(t, env, "secret-key", "reset"), "(up to 1) must be removed and added again")
	assert.Contains(t, refusal(t, apptest.Exec(t, env, "secret-key", "reset")), "nothing was changed")
	assert.Contains(t, refusal(t, apptest.Launch(t, stores.Flags()...)), "HEADROOM_SECRET_KEY is not the one")
	node = stores.Serve(t, keyless...)
	assert.Contains(t, node.API(t, http.MethodGet, "/audit", "").Body, `"secret_key.replace"`)
	require.Zero(t, node.Stop(t, syscall.SIGTERM))

	success(t, append(env, "HEADROOM_SECRET_KEY="+strings.Repeat("test", 8)), "secret-key", "reset")
	stores.Serve(t)
}
