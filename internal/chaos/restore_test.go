package chaos

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

func TestRestoringADumpUnderARunningRedisDoublesNothing(t *testing.T) {
	t.Parallel()
	const plan = `{"name":"Pro","quota":{"units":100}}`
	tool := func(name string, args ...string) {
		output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
		require.NoError(t, err, string(output))
	}
	admit := func(node *apptest.Process, key string, calls int) (left string) {
		for range calls {
			reply := node.Ping(t, key)
			require.Equal(t, http.StatusOK, reply.Status)
			left = reply.Header.Get(client.HeaderQuotaRemaining)
		}
		return left
	}
	stores, dump := apptest.NewStores(t), filepath.Join(t.TempDir(), "headroom.dump")
	node := stores.Serve(t)
	key := node.Partner(t, "acme", plan).Secret
	admit(node, key, 20)
	node.AwaitUnits(t, "acme", 20)
	tool("pg_dump", "--format=custom", "--file="+dump, stores.DatabaseURL)
	admit(node, key, 50)
	later := node.Partner(t, "later", plan).Secret
	admit(node, later, 5)
	require.Zero(t, node.Stop(t, syscall.SIGTERM))

	stores.Pool, stores.DatabaseURL = testenv.EmptyDatabase(t)
	tool("pg_restore", "--exit-on-error", "--dbname="+stores.DatabaseURL, dump)
	node = stores.Serve(t)
	assert.Contains(t, node.Stderr.String(), "as after a restore")
	assert.Equal(t, http.StatusUnauthorized, node.Ping(t, later).Status)
	assert.Equal(t, "73", admit(node, key, 7))
	node.AwaitUnits(t, "acme", 27)
	assert.Equal(t, "99", admit(node, node.Partner(t, "heir-to-its-id", plan).Secret, 1))
}
