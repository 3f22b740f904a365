package localdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// tether makes the shell become the program, and leaves a watcher that signals
// the process group once standard input closes. To both servers SIGINT means
// "save and stop now"; SIGCONT lets a paused one hear it. The watcher ignores
// SIGINT, as every background job does, and exits 0, because Postgres takes
// another status of any child for a crash.
const tether = `exec 9<&0; { read -r _ <&9; kill -INT 0; kill -CONT 0; exit 0; } 3<&- & exec "$@" 9<&- </dev/null`

// stopTimeout is how long a server has to save. Both recover from a kill.
const stopTimeout = 5 * time.Second

// program is a command that works in a server's folder.
type program struct {
	name string
	dir  *folder
	argv []string
	// workDir must be reachable by user.
	workDir string
	// user is nil for Headroom's own.
	user *syscall.Credential
}

// process is a running program.
type process struct {
	program
	cmd    *exec.Cmd
	exited chan struct{}
	// hangUp asks the program to stop.
	hangUp func() error
}

const logName = "server.log"

func (p program) start(ctx context.Context) (*process, error) {
	// A new file, so that a link left by the folder's owner is never followed.
	if err := os.Remove(p.dir.path(logName)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	log, err := os.OpenFile(p.dir.path(logName), os.O_CREATE|os.O_EXCL|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", append([]string{"-c", tether, "sh"}, p.argv...)...)
	cmd.Dir = p.workDir
	// Headroom's secrets and the user's PG* variables stay behind.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = []*os.File{p.dir.File}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: p.user}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", p.name, err)
	}
	running := &process{program: p, cmd: cmd, exited: make(chan struct{}), hangUp: pipe.Close}
	go func() {
		_ = cmd.Wait() // The outcome is in cmd.ProcessState.
		close(running.exited)
	}()
	return running, nil
}

// run runs the program to its end.
func (p program) run(ctx context.Context) error {
	running, err := p.start(ctx)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		running.stop()
		return ctx.Err()
	case <-running.exited:
	}
	if !running.cmd.ProcessState.Success() {
		return running.failure()
	}
	return nil
}

// serve starts the program and returns once it answers.
func (p program) serve(ctx context.Context, answers func(context.Context) bool) (*process, error) {
	running, err := p.start(ctx)
	if err != nil {
		return nil, err
	}
	err = poll(ctx, func() (bool, error) {
		select {
		case <-running.exited:
			return false, running.failure()
		default:
			return answers(ctx), nil
		}
	})
	if err != nil {
		running.stop()
		return nil, err
	}
	return running, nil
}

func (p *process) stop() {
	_ = p.hangUp() // Fails only if it is closed already.
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// failure describes, in one line, why the program ended.
func (p *process) failure() error {
	const shownLines = 3
	path := p.dir.path(logName)
	log, _ := os.ReadFile(path) // Without it, the exit status has to do.
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	last := strings.Join(lines[max(0, len(lines)-shownLines):], " ")
	return fmt.Errorf("the private %s stopped (%s: %s): see %s", p.name, p.cmd.ProcessState, last, path)
}
