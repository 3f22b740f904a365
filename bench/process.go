//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// freeAddress returns a loopback address that nothing listens on.
func freeAddress(ctx context.Context) (netip.AddrPort, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:0")
	if err != nil {
		return netip.AddrPort{}, err
	}
	defer listener.Close()
	return netip.ParseAddrPort(listener.Addr().String())
}

func port(address netip.AddrPort) string { return strconv.Itoa(int(address.Port())) }

// server is a program that listens.
type server struct {
	address netip.AddrPort
	argv    []string
	// env is all that it gets besides PATH and HOME, so the user's settings change nothing.
	env []string
	// exitsCleanly is set if SIGTERM must end it with status 0.
	exitsCleanly bool
}

// launch starts a server, waits until it accepts, and has it stopped with the
// turn. In a process group of its own it does not hear Ctrl-C, so servers always
// stop in order.
func (t *turn) launch(ctx context.Context, s server) (pid int, err error) {
	log, err := os.CreateTemp(t.dir, "log")
	if err != nil {
		return 0, err
	}
	defer log.Close()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), s.argv[0], s.argv[1:]...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}, s.env...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // The outcome is in cmd.ProcessState.
		close(exited)
	}()
	failure := func(what string) error {
		const shown = 1000
		text, _ := os.ReadFile(log.Name()) // Without it, the exit status has to do.
		return fmt.Errorf("%s %s (%s): %s", filepath.Base(s.argv[0]), what, cmd.ProcessState, text[max(0, len(text)-shown):])
	}
	t.onStop(func() error {
		if errors.Is(cmd.Process.Signal(syscall.SIGTERM), os.ErrProcessDone) {
			<-exited
			return failure("ended early")
		}
		select {
		case <-exited:
			if s.exitsCleanly && !cmd.ProcessState.Success() {
				return failure("failed as it stopped")
			}
			return nil
		case <-time.After(patience):
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			<-exited
			return failure("had to be killed")
		}
	})

	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.address.String()); err == nil {
			return cmd.Process.Pid, conn.Close()
		}
		select {
		case <-exited:
			return 0, errors.New("a server did not start")
		case <-ctx.Done():
			return 0, fmt.Errorf("wait for %s: %w", s.argv[0], ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}
