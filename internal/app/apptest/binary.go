package apptest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/headroom/headroom/internal/testenv"
)

var build struct {
	once   sync.Once
	output []byte
	err    error
}

// Binary returns the path of the real program, built once for the package.
func Binary(t testing.TB) string {
	t.Helper()
	path := filepath.Join(testenv.SharedDir(t), "headroom")
	build.once.Do(func() {
		build.output, build.err = exec.CommandContext(context.Background(),
			"go", "build", "-buildvcs=false", "-o", path, "github.com/headroom/headroom/cmd/web").CombinedOutput()
	})
	require.NoError(t, build.err, string(build.output))
	return path
}

// Process is a run of the real program, in a process group of its own.
type Process struct {
	// Client has its addresses after Ready.
	Client
	Stdout, Stderr Output

	cmd    *exec.Cmd
	exited chan struct{}
}

// Exec starts the program, and kills it if it outlives the test. It sees none
// of the user's HEADROOM_ variables or data, and env as NAME=VALUE.
func Exec(t testing.TB, env []string, args ...string) *Process {
	t.Helper()
	p := &Process{cmd: exec.CommandContext(context.Background(), Binary(t), args...), exited: make(chan struct{})}
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "HEADROOM_") })
	p.cmd.Env = slices.Concat(inherited, []string{"XDG_DATA_HOME=" + t.TempDir()}, env)
	p.cmd.Stdout, p.cmd.Stderr = &p.Stdout, &p.Stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // The outcome is in cmd.ProcessState.
		close(p.exited)
	}()
	t.Cleanup(func() {
		// A clean stop waits for the private stores, whose folder is removed next.
		_ = p.cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(Patience, func() { _ = p.cmd.Process.Kill() }).Stop()
		<-p.exited
		if t.Failed() {
			t.Logf("The output of headroom %q:\n%s%s", args, &p.Stdout, &p.Stderr)
		}
	})
	return p
}

// Launch starts `headroom serve` on free ports, and does not wait for it.
func Launch(t testing.TB, flags ...string) *Process {
	t.Helper()
	return Exec(t, nil, append([]string{"serve"}, freePorts(flags...)...)...)
}

// Serve starts the real program on these stores, and returns it ready, with an admin's token.
func (s *Stores) Serve(t testing.TB, flags ...string) *Process {
	t.Helper()
	token := s.Token(t, "admin")
	p := Launch(t, s.Flags(flags...)...).Ready(t)
	p.Token = token
	return p
}

var readyLine = regexp.MustCompile(`msg=ready pages=(\S+) enforcement=(\S+)(?: proxy=(\S+))?\n`)

// Ready waits until the node serves.
func (p *Process) Ready(t testing.TB) *Process {
	t.Helper()
	for deadline := time.After(Patience); ; {
		if match := readyLine.FindStringSubmatch(p.Stderr.String()); match != nil {
			p.URL, p.CheckURL, p.ProxyURL = match[1], match[2], match[3]
			return p
		}
		select {
		case <-p.exited:
			require.FailNow(t, "headroom ended before it was ready")
		case <-deadline:
			require.FailNow(t, "headroom did not get ready")
		case <-time.After(Tick):
		}
	}
}

// Wait returns the exit status, or -1 if a signal ended the program.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		require.FailNow(t, "headroom did not end")
	}
	return p.cmd.ProcessState.ExitCode()
}

// Signal signals the program alone.
func (p *Process) Signal(t testing.TB, signal syscall.Signal) {
	t.Helper()
	require.NoError(t, p.cmd.Process.Signal(signal))
}

// Stop signals the whole process group, as a terminal does, and waits.
func (p *Process) Stop(t testing.TB, signal syscall.Signal) int {
	t.Helper()
	require.NoError(t, syscall.Kill(-p.cmd.Process.Pid, signal))
	return p.Wait(t)
}
