// Package apptest starts whole Headroom nodes for tests, in process or as the
// real binary, and calls them as a user would.
//
// A package that uses it needs testenv.Main as its TestMain.
package apptest

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app"
	"github.com/headroom/headroom/internal/testenv"
)

// Patience is how long a test waits for what should happen, and Tick how often it looks.
const (
	Patience = 60 * time.Second
	Tick     = 20 * time.Millisecond
)

// freePorts keeps a node off the default ports, and patient with a Redis that
// shares a busy machine. Later flags override these.
func freePorts(flags ...string) []string {
	return append([]string{"--listen=127.0.0.1:0", "--check-listen=127.0.0.1:0", "--redis-timeout=3s"}, flags...)
}

// Stores is a database and a Redis, which any number of nodes may share.
type Stores struct {
	Pool        *pgxpool.Pool
	DatabaseURL string
	Redis       *testenv.Redis
	// Clock, if set before Start, is the time of the nodes in process.
	Clock *testenv.Clock
}

// NewStores returns a migrated database and an empty Redis.
func NewStores(t testing.TB) *Stores {
	t.Helper()
	pool, url := testenv.Database(t)
	return &Stores{Pool: pool, DatabaseURL: url, Redis: testenv.NewRedis(t)}
}

// Flags returns the flags of `headroom serve` for these stores, and then more.
func (s *Stores) Flags(more ...string) []string {
	return append([]string{
		"--database-url=" + s.DatabaseURL, "--redis-url=" + s.Redis.URL, "--secret-key=" + strings.Repeat("test", 8),
	}, more...)
}

// Token returns a new API token with the given role.
func (s *Stores) Token(t testing.TB, role string) string {
	t.Helper()
	token, err := app.CreateToken(t.Context(), app.Storage{DatabaseURL: s.DatabaseURL}, "test", role)
	require.NoError(t, err)
	return token
}

// Node is a node in the test's own process.
type Node struct {
	Client
	App *app.App
	// Output is what the node has printed and logged.
	Output *Output
}

// Start starts a node on stores of its own, on real time.
func Start(t testing.TB, flags ...string) *Node {
	t.Helper()
	return NewStores(t).Start(t, flags...)
}

// Start starts a node with flags of `headroom serve`, and closes it when the
// test ends. The environment plays no part.
func (s *Stores) Start(t testing.TB, flags ...string) *Node {
	t.Helper()
	output := new(Output)
	config := app.Config{Settings: Settings(t, s.Flags(flags...)...), Out: output, Log: output}
	if s.Clock != nil {
		config.Clock = s.Clock.Now
	}
	node, err := app.Open(t.Context(), config)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- node.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		err := <-stopped
		if t.Failed() {
			t.Logf("The node's output:\n%s", output)
		}
		require.NoError(t, err)
	})
	client := Client{URL: node.URL, CheckURL: node.CheckURL, ProxyURL: node.ProxyURL, Token: s.Token(t, "admin")}
	// The token was made apart from the node.
	node.Enforcer.Sync(t.Context())
	return &Node{Client: client, App: node, Output: output}
}

// Settings returns the settings that flags of `headroom serve` give, on free ports.
func Settings(t testing.TB, flags ...string) app.Settings {
	t.Helper()
	var settings app.Settings
	_, err := kong.Must(&settings).Parse(freePorts(flags...))
	require.NoError(t, err)
	return settings
}

// Output collects text. It may be read while it is written to.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
