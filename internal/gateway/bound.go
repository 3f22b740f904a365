package gateway

import (
	"errors"
	"net"
	"net/http"
	"sync"
	"time"
)

// MostConnections is how many connections the enforcement listener and the proxy
// each keep open. With the limits on headers and bodies, it bounds their memory.
const MostConnections = 10_000

// Bound returns a listener that gives server at most so many connections at
// once. At the limit a newcomer waits, and connections that are only being kept
// alive are closed to make room for it.
func Bound(ln net.Listener, server *http.Server, most int) net.Listener {
	return &boundListener{Listener: ln, server: server, places: make(chan struct{}, most), closed: make(chan struct{})}
}

type boundListener struct {
	net.Listener
	server  *http.Server
	places  chan struct{}
	closed  chan struct{}
	closing sync.Once
}

func (b *boundListener) Accept() (net.Conn, error) {
	const lookAgain = 100 * time.Millisecond
	conn, err := b.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for {
		if len(b.places) == cap(b.places) {
			// Turning keep-alive off is how a server is told to close its idle connections.
			b.server.SetKeepAlivesEnabled(false)
			b.server.SetKeepAlivesEnabled(true)
		}
		select {
		case b.places <- struct{}{}:
			return &boundConn{Conn: conn, leave: sync.OnceFunc(func() { <-b.places })}, nil
		case <-b.closed:
			return nil, errors.Join(net.ErrClosed, conn.Close())
		case <-time.After(lookAgain):
		}
	}
}

func (b *boundListener) Close() error {
	b.closing.Do(func() { close(b.closed) })
	return b.Listener.Close()
}

type boundConn struct {
	net.Conn
	leave func()
}

func (c *boundConn) Close() error {
	defer c.leave()
	return c.Conn.Close()
}

// CloseWrite lets a refusal reach a client that is still sending, and a
// WebSocket end one way at a time.
func (c *boundConn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}
