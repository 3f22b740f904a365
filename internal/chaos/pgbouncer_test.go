package chaos

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/testenv"
)

// behindPgBouncer is what the manual says to add to the URL.
const behindPgBouncer = "default_query_exec_mode=cache_describe"

// startPgBouncer pools a database at a TCP address by transaction, and returns the URL for nodes.
func startPgBouncer(t *testing.T, address, database string) string {
	t.Helper()
	host, port, _ := strings.Cut(address, ":")
	listen, config := testenv.Port(), filepath.Join(t.TempDir(), "pgbouncer.ini")
	// Round robin gives each transaction another connection, as load would.
	settings := fmt.Sprintf("[databases]\nheadroom = host=%s port=%s dbname=%s user=headroom\n[pgbouncer]\n"+
		"listen_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n"+
		"server_round_robin = 1\nserver_login_retry = 1\nserver_check_delay = 1\nlog_connections = 0\nlog_disconnections = 0\n", host, port, database, listen)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n"
	}
	require.NoError(t, os.WriteFile(config, []byte(settings), 0o600))

	// It ends when its input closes, as that does however the test binary ends.
	cmd := exec.CommandContext(context.Background(), "sh", "-c", `pgbouncer "$1" & read -r _; kill -KILL $!; wait`, "sh", config)
	output := new(apptest.Output)
	cmd.Stderr = output
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_, _ = input.Close(), cmd.Wait()
		if t.Failed() {
			t.Logf("The output of pgbouncer:\n%s", output)
		}
	})
	url := "postgres://headroom@127.0.0.1:" + listen + "/headroom?sslmode=disable"
	require.Eventually(t, func() bool {
		conn, err := pgconn.Connect(t.Context(), url)
		return err == nil && conn.Close(t.Context()) == nil
	}, apptest.Patience, apptest.Tick)
	return url + "&" + behindPgBouncer
}

func TestNodesMigrateAndShareChangesBehindPgBouncer(t *testing.T) {
	t.Parallel()
	_, direct := testenv.EmptyDatabase(t)
	database, socket := postgresSocket(t, direct)
	address, err := testenv.NewRelay(t).Listen(func() (string, string) { return "unix", socket })
	require.NoError(t, err)
	stores := &apptest.Stores{DatabaseURL: startPgBouncer(t, address, database), Redis: testenv.NewRedis(t)}
	one, two := apptest.Launch(t, stores.Flags()...), apptest.Launch(t, stores.Flags()...)
	one.Ready(t).Token = stores.Token(t, "admin")
	two.Ready(t)

	key := one.Partner(t, "acme", `{"name":"Pro","limits":[{"name":"hourly","limit":100000,"window_seconds":3600}],"quota":{"units":100000}}`)
	one.Post(t, "/accounts/acme/grants", `{"reason":"launch","extra_units":10}`)
	one.Post(t, "/accounts/acme/usage", `{"id":"cutover","units":40,"reason":"counted before"}`)
	allowed := int64(0)
	answers := func(status int) func() bool {
		return func() bool {
			got := two.Ping(t, key.Secret).Status
			if got == http.StatusOK {
				allowed++
			}
			return got == status
		}
	}
	require.Eventually(t, answers(http.StatusOK), apptest.Patience, apptest.Tick)
	one.Post(t, "/keys/"+key.ID+"/revoke", "")
	require.Eventually(t, answers(http.StatusUnauthorized), apptest.Patience, apptest.Tick)
	one.AwaitUnits(t, "acme", 40+allowed)

	for _, node := range []*apptest.Process{one, two} {
		assert.Zero(t, node.Stop(t, syscall.SIGTERM))
		assert.NotContains(t, node.Stderr.String(), "SQLSTATE")
	}
}
