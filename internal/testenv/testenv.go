// Package testenv gives tests a real Postgres, a real Redis and a fake clock.
//
// A package's tests share one Postgres, started on first use, and each gets a
// database of its own. No server outlives the test binary, however that ends.
package testenv

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9/logging"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/change"
	"github.com/headroom/headroom/internal/localdb"
	"github.com/headroom/headroom/internal/postgres"
	"github.com/headroom/headroom/internal/queue"
	"github.com/headroom/headroom/migrations"
)

const template = "migrated"

// shared is the package's Postgres.
var shared struct {
	dir       string
	server    *localdb.Server
	admin     *pgxpool.Pool
	databases atomic.Int64
}

// Main runs a package's tests and then removes what they shared. Call it from TestMain.
func Main(m *testing.M) {
	logging.Disable()
	var err error
	if shared.dir, err = os.MkdirTemp("", "headroom-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared.dir)
	m.Run()
	if shared.admin != nil {
		shared.admin.Close()
	}
	if shared.server != nil {
		shared.server.Stop()
	}
}

// SharedDir returns a folder that lasts until the package's last test has ended.
func SharedDir(t testing.TB) string {
	t.Helper()
	require.NotEmpty(t, shared.dir, "add to the package: func TestMain(m *testing.M) { testenv.Main(m) }")
	return shared.dir
}

var startShared = sync.OnceValue(func() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	if shared.server, err = localdb.StartPostgres(ctx, shared.dir+"/postgres", localdb.Throwaway); err != nil {
		return err
	}
	if shared.admin, err = postgres.Open(ctx, shared.server.URL); err != nil {
		return err
	}
	if _, err := shared.admin.Exec(ctx, "CREATE DATABASE "+template); err != nil {
		return err
	}
	pool, err := postgres.Open(ctx, databaseURL(template))
	if err != nil {
		return err
	}
	defer pool.Close()
	return migrations.Up(ctx, pool, queue.Migrate)
})

func databaseURL(name string) string {
	return strings.Replace(shared.server.URL, "/postgres?", "/"+name+"?", 1)
}

// Database returns a migrated database of the test's own, and its URL.
func Database(t testing.TB) (*pgxpool.Pool, string) {
	t.Helper()
	return clone(t, template)
}

// EmptyDatabase returns a database with no tables, and its URL.
func EmptyDatabase(t testing.TB) (*pgxpool.Pool, string) {
	t.Helper()
	return clone(t, "template0")
}

func clone(t testing.TB, source string) (*pgxpool.Pool, string) {
	t.Helper()
	SharedDir(t)
	require.NoError(t, startShared())
	ctx := context.Background()
	name := fmt.Sprintf("test_%d", shared.databases.Add(1))
	_, err := shared.admin.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+source)
	require.NoError(t, err)
	pool, err := postgres.Open(ctx, databaseURL(name))
	require.NoError(t, err)
	t.Cleanup(func() {
		pool.Close()
		_, err := shared.admin.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)")
		require.NoError(t, err)
	})
	return pool, databaseURL(name)
}

// Store returns a store on a new database, and its clock, which stands at
// noon UTC on 10 March 2027.
func Store(t testing.TB) (*change.Store, *Clock) {
	t.Helper()
	pool, _ := Database(t)
	clock := NewClock(time.Date(2027, time.March, 10, 12, 0, 0, 0, time.UTC))
	return &change.Store{Pool: pool, Clock: clock.Now}, clock
}
