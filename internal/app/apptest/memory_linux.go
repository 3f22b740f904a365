package apptest

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// CapMemory has the kernel refuse the program more writable memory than so many
// bytes, which ends it.
func (p *Process) CapMemory(t testing.TB, bytes uint64) {
	t.Helper()
	require.NoError(t, unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: bytes, Max: bytes}, nil))
}
