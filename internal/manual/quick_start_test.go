package manual

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/app/apptest"
)

// step is the commands of a numbered section, and what the page says that they
// print, with … for what varies.
type step struct{ section, commands, prints string }

// quickStart leaves out the section that builds the program, which has no number.
func quickStart(t *testing.T) (steps []step) {
	t.Helper()
	source, err := fs.ReadFile(project, "docs/quick-start.md")
	require.NoError(t, err)
	for _, b := range parse(t, source).blocks {
		switch {
		case b.section == "before-you-begin":
		case b.language == "sh":
			steps = append(steps, step{section: b.section, commands: b.code})
		default:
			require.NotEmpty(t, steps)
			steps[len(steps)-1].prints = b.code
		}
	}
	return steps
}

// onFreePorts replaces each port with a free one. Those are below the ports
// that the system hands out, so no other test gets one before it is bound.
func onFreePorts(t *testing.T, ports ...string) *strings.Replacer {
	t.Helper()
	var pairs []string
	for _, offset := range rand.Perm(10_000) {
		free := strconv.Itoa(20_000 + offset)
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+free)
		if err != nil {
			continue
		}
		require.NoError(t, listener.Close())
		if pairs = append(pairs, ports[len(pairs)/2], free); len(pairs) == 2*len(ports) {
			break
		}
	}
	require.Len(t, pairs, 2*len(ports))
	return strings.NewReplacer(pairs...)
}

// runInBash runs the steps in one shell, which stops at the first command that
// fails, and returns what each printed.
func runInBash(t *testing.T, steps []step) []string {
	t.Helper()
	const nginxConfig, endOfStep = "deploy/nginx/nginx.conf", "\f"
	moved := onFreePorts(t, "8080", "8081", "8000", "3000")
	checkout := t.TempDir()
	config, err := fs.ReadFile(project, nginxConfig)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join(checkout, filepath.Dir(nginxConfig)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(checkout, nginxConfig), []byte(moved.Replace(string(config))), 0o600))

	script := []string{`trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT`}
	for _, s := range steps {
		script = append(script, moved.Replace(s.commands), "printf '"+endOfStep+"'")
	}
	path := filepath.Dir(apptest.Binary(t)) + ":" + os.Getenv("PATH") + ":/usr/sbin"
	ctx, cancel := context.WithTimeout(t.Context(), 3*apptest.Patience)
	defer cancel()
	bash := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", strings.Join(script, "\n"))
	bash.Dir = checkout
	bash.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "HEADROOM_") }),
		"PATH="+path, "TMPDIR="+checkout, "no_proxy=127.0.0.1",
		moved.Replace("HEADROOM_LISTEN=127.0.0.1:8080"), moved.Replace("HEADROOM_CHECK_LISTEN=127.0.0.1:8081"),
		// Redis shares a busy machine.
		"HEADROOM_REDIS_TIMEOUT=3s")
	var stdout, stderr apptest.Output
	bash.Stdout, bash.Stderr = &stdout, &stderr
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	bash.Cancel = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGTERM) }
	bash.WaitDelay = 30 * time.Second
	require.NoError(t, bash.Run(), "%s\n%s", &stdout, &stderr)
	return strings.Split(strings.ReplaceAll(stdout.String(), "\r", ""), endOfStep)
}

func TestTheQuickStartWorksAsItIsWritten(t *testing.T) {
	t.Parallel()
	steps := quickStart(t)
	printed := runInBash(t, steps)

	assert.Contains(t, strings.Join(printed, ""), "/setup?token=")
	assert.NotEmpty(t, steps[len(steps)-1].prints, "the page shows its result")
	for i, s := range steps {
		if s.prints != "" {
			assert.Regexp(t, `\A`+strings.ReplaceAll(regexp.QuoteMeta(s.prints), "…", `.+`)+`\z`, printed[i], s.section)
		}
	}
}
