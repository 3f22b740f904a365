package ways

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// tether makes the shell become the program, and leaves a watcher that ends
// their process group once standard input closes. So no program outlives its
// starter, however that ends.
const tether = `exec 9<&0; { read -r _ <&9; kill 0; } & exec "$@" 9<&- </dev/null`

const (
	// portAttempts allows for a free port being taken before the program binds it.
	portAttempts = 3
	stopTimeout  = 15 * time.Second
)

// Command is a program with its arguments, and variables as NAME=VALUE to add to
// its environment.
type Command struct{ Args, Env []string }

// Process is a running HTTP server.
type Process struct {
	// URL has no path.
	URL string

	log    string
	cmd    *exec.Cmd
	stdin  io.Closer
	exited chan struct{}
}

// Start runs, in dir, the command that serves on a given port of 127.0.0.1. It
// returns once GET / is answered with anything but 404, which is Traefik's
// answer until it has read its routes. The context bounds only the start.
func Start(ctx context.Context, dir string, onPort func(port string) (Command, error)) (*Process, error) {
	for attempt := 1; ; attempt++ {
		port, err := freePort(ctx)
		if err != nil {
			return nil, err
		}
		command, err := onPort(port)
		if err != nil {
			return nil, err
		}
		p := &Process{URL: "http://127.0.0.1:" + port, log: filepath.Join(dir, "output.log"), exited: make(chan struct{})}
		if err := p.start(ctx, dir, command); err != nil {
			return nil, err
		}
		if err = p.await(ctx); err == nil {
			return p, nil
		}
		p.Stop()
		if output := p.Output(); attempt == portAttempts || !strings.Contains(strings.ToLower(output), "already in use") {
			return nil, fmt.Errorf("%s did not start: %w\n%s", command.Args[0], err, output)
		}
	}
}

func freePort(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func (p *Process) start(ctx context.Context, dir string, command Command) error {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_TRUNC|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	p.cmd = exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", append([]string{"-c", tether, "sh"}, command.Args...)...)
	p.cmd.Dir, p.cmd.Env = dir, append(os.Environ(), command.Env...)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if p.stdin, err = p.cmd.StdinPipe(); err != nil {
		return err
	}
	if err := p.cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = p.cmd.Wait() // The outcome is in cmd.ProcessState.
		close(p.exited)
	}()
	return nil
}

func (p *Process) await(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL, nil)
	if err != nil {
		return err
	}
	request.Close = true
	for {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
			if response.StatusCode != http.StatusNotFound {
				return nil
			}
		}
		select {
		case <-p.exited:
			return errors.New(p.cmd.ProcessState.String())
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Stop ends the program and waits for it. It may be called again.
func (p *Process) Stop() {
	_ = p.stdin.Close() // Fails only if it is closed already.
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
		<-p.exited
	}
}

// Output returns all that the program has printed and logged.
func (p *Process) Output() string {
	output, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(output)
}
