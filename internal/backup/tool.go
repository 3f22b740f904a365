package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/headroom/headroom/internal/localdb"
)

// run runs a client program on the pool's database. The password goes by the
// environment, since other users of the machine can read arguments.
func run(ctx context.Context, pool *pgxpool.Pool, address string, in io.Reader, out io.Writer, name string, args ...string) error {
	address, err := forLibpq(address)
	if err != nil {
		return err
	}
	var major string
	if err := pool.QueryRow(ctx, "SELECT (current_setting('server_version_num')::int / 10000)::text").Scan(&major); err != nil {
		return fmt.Errorf("read the version of Postgres: %w", err)
	}
	tool, err := localdb.PostgresTool(ctx, name, major)
	if err != nil {
		return err
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, tool, append(args, "--no-password", "--dbname="+address)...)
	cmd.Env = append(os.Environ(), "PGPASSWORD="+pool.Config().ConnConfig.Password)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s failed (%w), and nothing was changed: %.1000s", name, err, strings.TrimSpace(complaint.String()))
	}
	return nil
}

// forLibpq returns a URL without its password, and without the options that only pgx knows.
func forLibpq(address string) (string, error) {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") {
		return "", errors.New("write the Postgres URL as postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	options := u.Query()
	if options.Has("sslpassword") {
		return "", errors.New("sslpassword would show on the command line of Postgres's tools: use a client key without a passphrase, or a service file")
	}
	maps.DeleteFunc(options, func(name string, _ []string) bool {
		return name == "password" || name == "default_query_exec_mode" || strings.HasPrefix(name, "pool_") || strings.HasSuffix(name, "_cache_capacity")
	})
	// To libpq, a plus is a plus.
	u.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20")
	return u.String(), nil
}
