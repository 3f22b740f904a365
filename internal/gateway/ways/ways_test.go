package ways_test

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/client"
	"github.com/headroom/headroom/embedded"
	"github.com/headroom/headroom/internal/app/apptest"
	"github.com/headroom/headroom/internal/gateway/ways"
	"github.com/headroom/headroom/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// traits is what a way in can do beyond what all can.
type traits int

const (
	// relays is a gateway, which asks Headroom and never shows it the reply.
	relays traits = 1 << iota
	// settles makes a 5xx free and takes the real cost.
	settles
	// sendsOn has the tests' backend behind it, and the site's key sources.
	sendsOn
	// tunnels is a real gateway, which would pass on any upgrade that it is not told to drop.
	tunnels
	// inProcess is a node of its own, and so needs no other.
	inProcess
)

// way is one way in.
type way struct {
	name   string
	traits traits
	start  func(*testing.T, *site) running
}

func (w way) is(want traits) bool { return w.traits&want == want }

// running is a way in that serves.
type running struct {
	url string
	// logs stops a program, and returns all that it logged.
	logs func() string
	// node is set for a node that hears of changes after the API has replied.
	node client.Checker
}

var allWays = []way{
	{"nginx", relays | sendsOn | tunnels, gateway(ways.Nginx)},
	{"caddy", relays | sendsOn | tunnels, gateway(ways.Caddy)},
	{"envoy-stand-in", relays | sendsOn, startEnvoyStandIn},
	{"proxy", settles | sendsOn | tunnels | inProcess, startProxy},
	{"embedded", settles | sendsOn | inProcess, startEmbedded},
	{"go-nethttp", settles, goExample("go-nethttp")},
	{"go-echo", settles, goExample("go-echo")},
	{"node", settles, script("node", "node/server.js")},
	{"python", settles, script("python3", "python/server.py")},
}

const examples = "../../../examples/"

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), apptest.Patience)
	t.Cleanup(cancel)
	return ctx
}

func keep(t *testing.T, p *ways.Process, err error) running {
	t.Helper()
	require.NoError(t, err)
	logs := func() string {
		p.Stop()
		return p.Output()
	}
	t.Cleanup(func() {
		if output := logs(); t.Failed() {
			t.Logf("The end of the program's output:\n%s", output[max(0, len(output)-2000):])
		}
	})
	return running{url: p.URL, logs: logs}
}

func gateway(g ways.Gateway) func(*testing.T, *site) running { return editedGateway(g, nil) }

func editedGateway(g ways.Gateway, edit func(name, text string) string) func(*testing.T, *site) running {
	return func(t *testing.T, s *site) running {
		p, err := g.Start(patiently(t), ways.Config{Dir: t.TempDir(), Check: host(s.CheckURL), Backend: host(s.backend.URL), Edit: edit})
		return keep(t, p, err)
	}
}

func host(url string) string { return strings.TrimPrefix(url, "http://") }

func startProxy(_ *testing.T, s *site) running {
	return running{url: s.ProxyURL, logs: func() string { return s.node.Stdout.String() + s.node.Stderr.String() }}
}

func startEmbedded(t *testing.T, s *site) running {
	var output apptest.Output
	logger := slog.New(slog.NewTextHandler(&output, nil))
	node, err := embedded.Open(t.Context(), embedded.Config{
		DatabaseURL: s.stores.DatabaseURL, RedisURL: s.stores.Redis.URL, RedisTimeout: 3 * time.Second, FailClosed: true, Logger: logger,
	})
	require.NoError(t, err)
	sources, err := client.ParseKeySources(keySources)
	require.NoError(t, err)
	var settling sync.WaitGroup
	server := httptest.NewServer(client.Middleware(node, client.Options{
		KeySources: sources, Timeout: apptest.Patience, Logger: logger, Settling: &settling,
	})(backend()))
	t.Cleanup(func() {
		server.Close()
		settling.Wait()
		require.NoError(t, node.Close(context.Background()))
	})
	return running{url: server.URL, logs: output.String, node: node}
}

func goExample(name string) func(*testing.T, *site) running {
	var build sync.Once
	var output []byte
	var err error
	return func(t *testing.T, s *site) running {
		program := filepath.Join(testenv.SharedDir(t), name)
		build.Do(func() {
			output, err = exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", program, examples+name).CombinedOutput()
		})
		require.NoError(t, err, string(output))
		return startExample(t, s, program)
	}
}

func script(interpreter, file string) func(*testing.T, *site) running {
	return func(t *testing.T, s *site) running {
		path, err := filepath.Abs(examples + file)
		require.NoError(t, err)
		if interpreter == "node" {
			require.DirExists(t, examples+"node/node_modules", "Run `npm ci` in examples/node, as `make test` does.")
		}
		return startExample(t, s, interpreter, path)
	}
}

func startExample(t *testing.T, s *site, args ...string) running {
	p, err := ways.Start(patiently(t), t.TempDir(), func(port string) (ways.Command, error) {
		return ways.Command{Args: args, Env: []string{
			"HEADROOM_URL=" + s.CheckURL, "HEADROOM_TOKEN=" + s.serviceToken, "LISTEN=127.0.0.1:" + port,
		}}, nil
	})
	return keep(t, p, err)
}
