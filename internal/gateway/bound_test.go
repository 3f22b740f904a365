package gateway

import (
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const healthRequest = "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"

func write(t *testing.T, conn net.Conn, text string) net.Conn {
	t.Helper()
	_, err := io.WriteString(conn, text)
	require.NoError(t, err)
	return conn
}

func TestTheListenerTurnsAwayConnectionsPastItsBound(t *testing.T) {
	t.Parallel()
	l := bare()
	require.Equal(t, MostConnections, l.server.Concurrency)
	l.server.Concurrency = 1
	address := serve(t, l)
	first := write(t, dial(t, address), healthRequest)
	require.Equal(t, 200, receive(t, first).status)
	assert.Equal(t, 503, receive(t, dial(t, address)).status)
	assert.Equal(t, 200, receive(t, write(t, first, healthRequest)).status)

	require.NoError(t, first.Close())
	assert.Eventually(t, func() bool {
		status := make([]byte, len("HTTP/1.1 200"))
		_, _ = io.ReadFull(write(t, dial(t, address), healthRequest), status)
		return string(status) == "HTTP/1.1 200"
	}, time.Minute, 10*time.Millisecond)
}

func TestANewcomerWaitsForABusyConnectionAndReplacesAnIdleOne(t *testing.T) {
	t.Parallel()
	entered, finish := make(chan struct{}, 2), make(chan struct{})
	server := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		entered <- struct{}{}
		<-finish
	})}
	ln, served := listen(t), make(chan error)
	go func() { served <- server.Serve(Bound(ln, server, 1)) }()

	busy := write(t, dial(t, ln.Addr().String()), healthRequest)
	<-entered
	newcomer := write(t, dial(t, ln.Addr().String()), healthRequest)
	require.NoError(t, newcomer.SetReadDeadline(time.Now().Add(300*time.Millisecond)))
	_, err := newcomer.Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	assert.Empty(t, entered)

	close(finish)
	require.NoError(t, newcomer.SetReadDeadline(time.Now().Add(time.Minute)))
	assert.Equal(t, 200, receive(t, busy).status)
	assert.Equal(t, 200, receive(t, newcomer).status)
	_, err = busy.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	require.NoError(t, server.Shutdown(t.Context()))
	assert.ErrorIs(t, <-served, http.ErrServerClosed)
}

func TestAStoppingListenerIsNotReady(t *testing.T) {
	t.Parallel()
	n := newNode(t, 50)
	const request = "GET /readyz HTTP/1.1\r\nHost: a\r\n\r\n"
	idle := write(t, dial(t, n.address), request)
	require.Equal(t, 200, receive(t, idle).status)
	busy := write(t, dial(t, n.address), request+request[:20])
	require.Equal(t, 200, receive(t, busy).status)

	stopped := make(chan error, 1)
	go func() { stopped <- n.listener.Shutdown(t.Context()) }()
	_, err := idle.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
	assert.Equal(t, 503, receive(t, write(t, busy, request[20:])).status)
	require.NoError(t, <-stopped)
}
