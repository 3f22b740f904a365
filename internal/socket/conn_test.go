package socket_test

import (
	"bytes"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/headroom/headroom/internal/socket"
)

const soon = 20 * time.Millisecond

// pair returns both ends of a connection, the first of them quick.
func pair(t *testing.T) (quick net.Conn, peer *net.TCPConn) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()
	own, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	require.NoError(t, err)
	peer, err = listener.AcceptTCP()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = own.Close(), peer.Close() })
	return socket.Quick(own), peer
}

func TestBytesOfAnyLengthComeBackWhole(t *testing.T) {
	t.Parallel()
	quick, peer := pair(t)
	go func() { _, _ = io.Copy(peer, peer) }()
	rapid.Check(t, func(t *rapid.T) {
		// The longest pass the kernel's buffers, so that they are written in parts.
		sent := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 0, 97).Draw(t, "piece"), rapid.IntRange(0, 100_000).Draw(t, "times"))
		written := make(chan error)
		go func() {
			_, err := quick.Write(sent)
			written <- err
		}()
		received := make([]byte, len(sent))
		_, err := io.ReadFull(quick, received)
		require.NoError(t, err)
		require.NoError(t, <-written)
		require.True(t, bytes.Equal(sent, received))
	})
}

func TestOnlyTheLatestDeadlineCounts(t *testing.T) {
	t.Parallel()
	quick, peer := pair(t)
	read := func(deadline time.Time, sendAfter time.Duration) error {
		require.NoError(t, quick.SetReadDeadline(deadline))
		defer time.AfterFunc(sendAfter, func() { _, _ = peer.Write([]byte{1}) }).Stop()
		_, err := quick.Read(make([]byte, 1))
		return err
	}
	for _, later := range []time.Time{time.Now().Add(time.Hour), {}} {
		require.NoError(t, read(later, 0))
		require.ErrorIs(t, read(time.Now().Add(soon), time.Hour), os.ErrDeadlineExceeded)
		require.NoError(t, read(later, soon))
	}
}

func TestAWriteGoesOnPastAnEarlierDeadlineAndEndsAtItsOwn(t *testing.T) {
	t.Parallel()
	quick, peer := pair(t)
	much := make([]byte, 32<<20)
	require.NoError(t, quick.SetWriteDeadline(time.Now().Add(soon)))
	first, err := quick.Write(much)
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)

	total := make(chan int64)
	go func() {
		n, _ := io.Copy(io.Discard, peer)
		total <- n
	}()
	require.NoError(t, quick.SetDeadline(time.Now().Add(time.Hour)))
	second, err := quick.Write(much)
	require.NoError(t, err)
	require.NoError(t, quick.Close())
	assert.Len(t, much, second)
	assert.Equal(t, int64(first+second), <-total)
}

func TestAnEndedConnectionFailsAsAPlainOneDoes(t *testing.T) {
	t.Parallel()
	for want, end := range map[error]func(quick net.Conn, peer *net.TCPConn){
		io.EOF:             func(_ net.Conn, peer *net.TCPConn) { _ = peer.Close() },
		syscall.ECONNRESET: func(_ net.Conn, peer *net.TCPConn) { _, _ = peer.SetLinger(0), peer.Close() },
		net.ErrClosed:      func(quick net.Conn, _ *net.TCPConn) { _ = quick.Close() },
	} {
		quick, peer := pair(t)
		time.AfterFunc(soon, func() { end(quick, peer) })
		_, err := quick.Read(make([]byte, 1))
		require.ErrorIs(t, err, want)
	}
}

func TestAPoolCanLookAtAConnectionWhoseOldDeadlineHasPassed(t *testing.T) {
	t.Parallel()
	quick, _ := pair(t)
	require.NoError(t, quick.SetReadDeadline(time.Now().Add(soon)))
	_, err := quick.Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)

	require.NoError(t, quick.SetDeadline(time.Time{}))
	raw, err := quick.(syscall.Conn).SyscallConn()
	require.NoError(t, err)
	assert.NoError(t, raw.Read(func(uintptr) bool { return true }))
}
