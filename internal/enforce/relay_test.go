package enforce_test

import (
	"bytes"
	"context"
	"net"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
)

type relayMode int

const (
	passing relayMode = iota
	// refusing closes every connection.
	refusing
	// deaf delivers requests and swallows their replies.
	deaf
	// cutting delivers one request that holds the trigger, and closes in place of its reply.
	cutting
	// muting swallows all that follows on connections that have sent the trigger.
	muting
)

// relay stands between a node and one of its stores, and fails when told to.
type relay struct {
	addr string

	mu      sync.Mutex
	mode    relayMode
	trigger []byte
	links   map[*link]struct{}
}

type link struct {
	node, store net.Conn
	sent        []byte
	cut         bool
}

func newRelay(t *testing.T, network, target string) *relay {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(background, "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &relay{addr: listener.Addr().String(), links: map[*link]struct{}{}}
	t.Cleanup(func() {
		_ = listener.Close()
		r.set(refusing)
	})
	go func() {
		for {
			from, err := listener.Accept()
			if err != nil {
				return
			}
			to, err := new(net.Dialer).DialContext(background, network, target)
			if err != nil {
				_ = from.Close()
				continue
			}
			l := &link{node: from, store: to}
			r.mu.Lock()
			r.links[l] = struct{}{}
			r.mu.Unlock()
			go r.copy(l, from, to)
			go r.copy(l, to, from)
		}
	}()
	return r
}

func relayPostgres(t *testing.T, config *pgxpool.Config) *relay {
	t.Helper()
	network, target := pgconn.NetworkAddress(config.ConnConfig.Host, config.ConnConfig.Port)
	r := newRelay(t, network, target)
	config.ConnConfig.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", r.addr)
	}
	return r
}

// set changes the mode. Connections that have lost bytes are closed when that ends.
func (r *relay) set(mode relayMode, trigger ...byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if mode == refusing || r.mode == deaf || r.mode == muting {
		for l := range r.links {
			r.close(l)
		}
	}
	r.mode, r.trigger = mode, trigger
}

func (r *relay) current() relayMode {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.mode
}

func (r *relay) close(l *link) {
	_, _ = l.node.Close(), l.store.Close()
	delete(r.links, l)
}

func (r *relay) copy(l *link, from, to net.Conn) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		forward, open := r.judge(l, from == l.node, buffer[:n])
		if forward && err == nil {
			_, err = to.Write(buffer[:n])
		}
		if err != nil || !open {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.close(l)
			return
		}
	}
}

func (r *relay) judge(l *link, request bool, data []byte) (forward, open bool) {
	const remembered = 4096
	r.mu.Lock()
	defer r.mu.Unlock()
	if request && len(l.sent) < remembered {
		l.sent = append(l.sent, data...)
	}
	switch {
	case r.mode == refusing, l.cut && !request:
		return false, false
	case r.mode == deaf:
		return request, true
	case r.mode == muting:
		return !bytes.Contains(l.sent, r.trigger), true
	case r.mode == cutting && request && bytes.Contains(data, r.trigger):
		r.mode, l.cut = passing, true
	}
	return true, true
}
