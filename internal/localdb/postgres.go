package localdb

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Durability says whether data must survive a crash of the machine.
type Durability bool

// The durabilities.
const (
	Durable   Durability = true
	Throwaway Durability = false
)

const (
	postgresUser = "headroom"
	versionFile  = "data/PG_VERSION"
)

// StartPostgres starts the Postgres in a folder, creating it if need be.
func StartPostgres(ctx context.Context, path string, durability Durability) (*Server, error) {
	return start(ctx, path, func(dir *folder) (*Server, error) { return launchPostgres(ctx, dir, durability) })
}

func launchPostgres(ctx context.Context, dir *folder, durability Durability) (*Server, error) {
	version, err := os.ReadFile(dir.path(versionFile))
	isNew := errors.Is(err, os.ErrNotExist)
	if err != nil && !isNew {
		return nil, err
	}
	bin, err := findPostgres(ctx, strings.TrimSpace(string(version)))
	if err != nil {
		return nil, err
	}
	postgres, home := program{name: "Postgres", dir: dir, workDir: "/"}, dir.Name()
	if os.Geteuid() == 0 {
		if postgres.user, home, err = leaveRoot(dir); err != nil {
			return nil, err
		}
	}
	if isNew {
		if err := createCluster(ctx, postgres, bin, home, durability); err != nil {
			return nil, err
		}
	}
	// The folder's lock proves these stale, though after a reboot the process
	// that they name may exist.
	for _, name := range []string{"data/postmaster.pid", ".s.PGSQL.5432.lock"} {
		if err := os.RemoveAll(dir.path(name)); err != nil {
			return nil, err
		}
	}
	postgres.argv = []string{
		filepath.Join(bin, "postgres"), "-D", filepath.Join(home, "data"), "--port=5432",
		"--listen_addresses=", "--unix_socket_directories=..", "--unix_socket_permissions=0700",
		"--timezone=UTC", "--log_checkpoints=off", "--jit=off",
	}
	if durability == Throwaway {
		postgres.argv = append(postgres.argv, "--fsync=off", "--full_page_writes=off", "--max_connections=500")
	}
	server := &Server{URL: postgresURL(dir)}
	server.answers = func(ctx context.Context) bool { return postgresAnswers(ctx, server.URL) }
	server.process, err = postgres.serve(ctx, server.answers)
	return server, err
}

// createCluster makes the data folder appear whole or not at all.
func createCluster(ctx context.Context, initdb program, bin, home string, durability Durability) error {
	const draft = "data.new"
	if err := os.RemoveAll(initdb.dir.path(draft)); err != nil {
		return err
	}
	initdb.argv = []string{
		filepath.Join(bin, "initdb"), "--pgdata", filepath.Join(home, draft), "--username", postgresUser,
		"--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=" + locale,
	}
	if durability == Throwaway {
		initdb.argv = append(initdb.argv, "--no-sync")
	}
	if err := initdb.run(ctx); err != nil {
		return err
	}
	return os.Rename(initdb.dir.path(draft), initdb.dir.path("data"))
}

// postgresURL names everything that a PG* variable could otherwise redirect.
func postgresURL(dir *folder) string {
	host := strings.ReplaceAll(url.QueryEscape(dir.socketPath), "+", "%20")
	return "postgres://" + postgresUser + "@/postgres?port=5432&sslmode=disable&host=" + host
}

func postgresAnswers(ctx context.Context, url string) bool {
	conn, err := pgconn.Connect(ctx, url)
	return err == nil && conn.Close(ctx) == nil
}
