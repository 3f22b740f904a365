package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const roomyPlan = `{"name":"Roomy","quota":{"units":1000}}`

// refusal returns the one line with which the program fails.
func refusal(t *testing.T, p *apptest.Process) string {
	t.Helper()
	require.Positive(t, p.Wait(t))
	assert.Empty(t, p.Stdout.String())
	assert.Equal(t, 1, strings.Count(p.Stderr.String(), "\n"))
	return p.Stderr.String()
}

func admit(t *testing.T, node *apptest.Process, key string, calls int) {
	t.Helper()
	for range calls {
		require.Equal(t, http.StatusOK, node.Ping(t, key).Status)
	}
}

// success returns what the program prints when it succeeds.
func success(t *testing.T, env []string, args ...string) string {
	t.Helper()
	p := apptest.Exec(t, env, args...)
	require.Zero(t, p.Wait(t))
	assert.Empty(t, p.Stderr.String())
	return p.Stdout.String()
}

// settings returns the variable of every setting.
func settings() (variables []string) {
	for _, flag := range kong.Must(&app.Settings{}, kong.DefaultEnvars("HEADROOM"), kong.NoDefaultHelp()).Model.Flags {
		variables = append(variables, flag.Envs...)
	}
	return variables
}

func TestHelpShowsEverySettingWithItsVariable(t *testing.T) {
	t.Parallel()
	assert.Contains(t, success(t, nil), "token create")
	assert.NotContains(t, success(t, nil, "backup", "--help"), "($-)", "an argument has no variable")
	assert.Contains(t, refusal(t, apptest.Exec(t, nil, "bogus")), "unexpected argument bogus (see headroom --help)")
	require.NotEmpty(t, settings())
	for _, args := range [][]string{{"--help"}, {"serve", "--help"}} {
		help := success(t, []string{"HEADROOM_SECRET_KEY=hunter2"}, args...)
		for _, variable := range settings() {
			assert.Equal(t, 1, strings.Count(help, "($"+variable+")"), variable)
		}
		assert.NotContains(t, help, "hunter2")
	}
}

func TestVersion(t *testing.T) {
	t.Parallel()
	for _, arg := range []string{"version", "--version"} {
		assert.Regexp(t, `^headroom \(devel\) go1\.\S+ \w+/\w+\n$`, success(t, nil, arg))
	}
}

func TestHealthSaysWhetherTheNodeIsReady(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	node := stores.Serve(t, "--on-redis-failure=closed")
	key := node.Partner(t, "acme", roomyPlan).Secret
	env := []string{"HEADROOM_CHECK_LISTEN=" + strings.Replace(node.CheckURL, "http://127.0.0.1", "0.0.0.0", 1)}
	assert.Equal(t, "ready\n", success(t, env, "health"))

	stores.Redis.Kill()
	require.Equal(t, http.StatusServiceUnavailable, node.Ping(t, key).Status)
	assert.Regexp(t, "not ready: 503.*Redis is down", refusal(t, apptest.Exec(t, env, "health")))
	node.Stop(t, syscall.SIGKILL)
	assert.Contains(t, refusal(t, apptest.Exec(t, []string{"HEADROOM_CHECK_LISTEN=127.0.0.1:0"}, "health")), "no node answers")
	assert.Contains(t, refusal(t, apptest.Exec(t, nil, "health", "--check-listen=8081")), "must be HOST:PORT")
}

func TestAWrongVariableStopsTheStartWithOneLine(t *testing.T) {
	t.Parallel()
	for variable, want := range map[string]string{
		"HEADROOM_MODE=strict":                                             "HEADROOM_MODE",
		"HEADROOM_REDIS_TIMEOUT=soon":                                      "HEADROOM_REDIS_TIMEOUT",
		"HEADROOM_REDIS_URL=unix://:hunter2@" + t.TempDir() + "/none":      "cannot reach Redis",
		"HEADROOM_DATABASE_URL=postgres://:hunter2@/x?host=" + t.TempDir(): "cannot reach Postgres",
	} {
		stores := apptest.NewStores(t)
		line := refusal(t, apptest.Exec(t, []string{
			"HEADROOM_DATABASE_URL=" + stores.DatabaseURL, "HEADROOM_REDIS_URL=" + stores.Redis.URL,
			"HEADROOM_LISTEN=127.0.0.1:0", "HEADROOM_CHECK_LISTEN=127.0.0.1:0", "HEADROOM_KEY_SOURCES=", variable,
		}, "serve"))
		assert.Contains(t, line, want)
		assert.NotContains(t, line, "hunter2")
	}
}

func TestFiveNodesStartAtOnceOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	stores := &apptest.Stores{Redis: testenv.NewRedis(t)}
	stores.Pool, stores.DatabaseURL = testenv.EmptyDatabase(t)
	// They make the secret key at once too, in the folder that they share.
	flags := stores.Flags("--secret-key=", "--data-dir="+t.TempDir())
	var nodes []*apptest.Process
	for range 5 {
		nodes = append(nodes, apptest.Launch(t, flags...))
	}
	for _, node := range nodes {
		assert.Equal(t, http.StatusOK, apptest.Send(t, http.MethodGet, node.Ready(t).CheckURL+"/readyz", "").Status)
	}

	assert.Contains(t, refusal(t, apptest.Launch(t, stores.Flags()...)), "HEADROOM_SECRET_KEY is not the one")
	other := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(other, "secret.key"), []byte(strings.Repeat("other", 8)), 0o600))
	assert.Contains(t, refusal(t, apptest.Launch(t, stores.Flags("--secret-key=", "--data-dir="+other)...)), "secret.key is not the one")
}

func TestSIGTERMFlushesAndExitsZero(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	node := stores.Serve(t)
	admit(t, node, node.Partner(t, "acme", roomyPlan).Secret, 200)
	assert.Zero(t, node.Stop(t, syscall.SIGTERM))

	// Without Redis's journal, only the flush can have written the ledger.
	stores.Redis.Kill()
	stores.Redis.Start()
	assert.EqualValues(t, 200, stores.Start(t).Usage(t, "acme").Units)
}

func TestUsageOutlivesAKilledNode(t *testing.T) {
	t.Parallel()
	stores := apptest.NewStores(t)
	node, other := stores.Serve(t), stores.Serve(t)
	key := node.Partner(t, "acme", roomyPlan).Secret
	admit(t, node, key, 500)
	node.Stop(t, syscall.SIGKILL)

	assert.EqualValues(t, 500, other.AwaitUnits(t, "acme", 500).Requests)
	assert.Equal(t, "499", other.Ping(t, key).Header.Get("X-Quota-Remaining"))
}

func TestTokenCreateNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	_, url := testenv.Database(t)
	env := []string{"HEADROOM_DATABASE_URL=" + url}
	assert.Contains(t, refusal(t, apptest.Exec(t, env, "token", "create", "--name=ci", "--role=owner")), "role must be admin")
	assert.Contains(t, refusal(t, apptest.Exec(t, env, "token", "create", "--role=admin")), "--name")
}
