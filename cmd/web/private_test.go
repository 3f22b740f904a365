package main

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
)

func createTokenIn(t *testing.T, dir string) string {
	t.Helper()
	p := apptest.Exec(t, []string{"HEADROOM_DATA_DIR=" + dir}, "token", "create", "--name", "test", "--role", "admin")
	require.Zero(t, p.Wait(t))
	require.Regexp(t, `^\w+\n$`, p.Stdout.String())
	return strings.TrimSpace(p.Stdout.String())
}

func serveIn(t *testing.T, dir, token string) *apptest.Process {
	t.Helper()
	node := apptest.Launch(t, "--data-dir="+dir).Ready(t)
	node.Token = token
	return node
}

// runningStores counts the private servers of which any process is left: each
// holds a lock on its folder.
func runningStores(t *testing.T, dir string) (running int) {
	t.Helper()
	for _, name := range []string{"postgres", "redis"} {
		folder, err := os.Open(filepath.Join(dir, name))
		if assert.NoError(t, err) && syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
			running++
		}
		_ = folder.Close()
	}
	return running
}

func TestPrivateStoresSurviveCtrlCAndSIGKILL(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my data")
	token := createTokenIn(t, dir)
	node := serveIn(t, dir, token)
	require.Equal(t, 2, runningStores(t, dir))
	key := node.Partner(t, "acme", roomyPlan).Secret

	assert.Contains(t, refusal(t, apptest.Launch(t, "--data-dir="+dir)), "another Headroom is already running")
	node.Token = createTokenIn(t, dir)
	assert.Zero(t, node.Usage(t, "acme").Units, "a token made while the node runs works")

	admit(t, node, key, 100)
	assert.Zero(t, node.Stop(t, syscall.SIGINT))
	assert.Zero(t, runningStores(t, dir))
	// Without Redis's journal, only the flush can have written the ledger.
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "redis")))
	node = serveIn(t, dir, token)
	assert.EqualValues(t, 100, node.Usage(t, "acme").Units)

	admit(t, node, key, 500)
	node.Stop(t, syscall.SIGKILL)
	node = serveIn(t, dir, token)
	node.AwaitUnits(t, "acme", 600)
	assert.Equal(t, "399", node.Ping(t, key).Header.Get("X-Quota-Remaining"))

	node.Stop(t, syscall.SIGKILL)
	require.Eventually(t, func() bool { return runningStores(t, dir) == 0 }, apptest.Patience, apptest.Tick)
}

func TestTheDemoHasItsOwnFolderAndPrintsACallThatWorks(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	node := apptest.Exec(t, []string{"XDG_DATA_HOME=" + home}, "serve", "--demo", "--listen=127.0.0.1:0", "--check-listen=127.0.0.1:0").Ready(t)
	curl := regexp.MustCompile(`curl -i -H '(.+): (.+)' (\S+)`)
	require.Eventually(t, func() bool { return curl.MatchString(node.Stdout.String()) }, apptest.Patience, apptest.Tick)
	call := curl.FindStringSubmatch(node.Stdout.String())
	assert.Equal(t, http.StatusOK, apptest.Send(t, http.MethodGet, call[3], "", call[1], call[2]).Status)
	assert.NotContains(t, node.Stderr.String(), call[2])

	assert.Zero(t, node.Stop(t, syscall.SIGTERM))
	assert.Zero(t, runningStores(t, filepath.Join(home, "headroom-demo")))
	assert.NoDirExists(t, filepath.Join(home, "headroom"))
}
