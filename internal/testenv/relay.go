package testenv

import (
	"bytes"
	"context"
	"net"
	"sync"
	"testing"
)

// RelayMode is how a relay treats what it carries.
type RelayMode int

// The modes.
const (
	Passing RelayMode = iota
	// Refusing closes every connection.
	Refusing
	// Deaf delivers requests and swallows their replies.
	Deaf
	// Cutting delivers one request that holds the trigger, and closes in place of its reply.
	Cutting
	// Muting swallows all that follows on connections that have sent the trigger.
	Muting
)

// Relay stands between a node and one of its stores, and fails when told to.
type Relay struct {
	mu      sync.Mutex
	mode    RelayMode
	trigger []byte
	links   map[*link]struct{}
	// doors holds the listener for each target of Dial.
	doors     map[string]string
	listeners []net.Listener
}

type link struct {
	node, store net.Conn
	sent        []byte
	cut, dead   bool
}

// NewRelay returns a relay that passes everything.
func NewRelay(t testing.TB) *Relay {
	t.Helper()
	r := &Relay{links: map[*link]struct{}{}, doors: map[string]string{}}
	t.Cleanup(func() {
		r.Set(Refusing)
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, listener := range r.listeners {
			_ = listener.Close()
		}
	})
	return r
}

// Listen returns a loopback address that leads to wherever target then says.
func (r *Relay) Listen(target func() (network, address string)) (string, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listeners = append(r.listeners, listener)
	go r.accept(listener, target)
	return listener.Addr().String(), nil
}

// Dial connects to a server through the relay.
func (r *Relay) Dial(ctx context.Context, network, address string) (_ net.Conn, err error) {
	r.mu.Lock()
	door := r.doors[address]
	r.mu.Unlock()
	if door == "" {
		if door, err = r.Listen(func() (string, string) { return network, address }); err != nil {
			return nil, err
		}
		r.mu.Lock()
		r.doors[address] = door
		r.mu.Unlock()
	}
	return new(net.Dialer).DialContext(ctx, "tcp", door)
}

func (r *Relay) accept(listener net.Listener, target func() (network, address string)) {
	for {
		from, err := listener.Accept()
		if err != nil {
			return
		}
		network, address := target()
		to, err := new(net.Dialer).DialContext(context.Background(), network, address)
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
}

// Set changes the mode. Connections that have lost bytes are closed when that ends.
func (r *Relay) Set(mode RelayMode, trigger ...byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if mode == Refusing || r.mode == Deaf || r.mode == Muting {
		for l := range r.links {
			r.close(l)
		}
	}
	r.mode, r.trigger = mode, trigger
}

// Mode returns the mode, which is Passing again once a cut has been made.
func (r *Relay) Mode() RelayMode {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.mode
}

// Forget swallows all that follows on the open connections, as a firewall does
// that has lost its state. New ones work.
func (r *Relay) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for l := range r.links {
		l.dead = true
	}
}

func (r *Relay) close(l *link) {
	_, _ = l.node.Close(), l.store.Close()
	delete(r.links, l)
}

func (r *Relay) copy(l *link, from, to net.Conn) {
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
			if l.dead {
				// The other end does not hear of this either.
				_ = from.Close()
			} else {
				r.close(l)
			}
			return
		}
	}
}

func (r *Relay) judge(l *link, request bool, data []byte) (forward, open bool) {
	const remembered = 4096
	r.mu.Lock()
	defer r.mu.Unlock()
	if request && len(l.sent) < remembered {
		l.sent = append(l.sent, data...)
	}
	switch {
	case r.mode == Refusing, l.cut && !request:
		return false, false
	case l.dead:
		return false, true
	case r.mode == Deaf:
		return request, true
	case r.mode == Muting:
		return !bytes.Contains(l.sent, r.trigger), true
	case r.mode == Cutting && request && bytes.Contains(data, r.trigger):
		r.mode, l.cut = Passing, true
	}
	return true, true
}
