//go:build linux

package load

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Dialect is how one kind of server is asked.
type Dialect struct {
	// Ask appends a call's request.
	Ask func(dst []byte, call Call) []byte
	// Read tells how a call was decided.
	Read func(Reply) (allowed bool, err error)
	// FollowUp, if set, appends a second request after an allowed one. It must
	// get a 200, and both count as one call.
	FollowUp func(dst []byte, call Call, first Reply) ([]byte, error)
}

const (
	mostReplyBytes = 16 << 10
	// longestWait bounds how late a cancellation is noticed.
	longestWait = 100 * time.Millisecond
)

type connection struct {
	index, fd int
	call      Call
	// began is when the call started or was due, since the start of the run.
	began      time.Duration
	followedUp bool
	received   []byte
}

// wire drives every connection from one thread with epoll, so a call costs it
// one write, one read and a share of a wait.
type wire struct {
	Dialect
	recorder
	address     unix.SockaddrInet4
	epoll       int
	connections []connection
	// idle is first in, first out, so that a paced run uses every connection.
	idle    chan *connection
	events  []unix.EpollEvent
	request []byte
	start   time.Time
}

// HTTP calls an IPv4 address over kept-alive connections, one call at a time on each.
func HTTP(ctx context.Context, address netip.AddrPort, dialect Dialect, next func() Call, shape Shape) (Tally, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return Tally{}, err
	}
	w := &wire{
		Dialect: dialect, epoll: epoll, address: unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())},
		idle: make(chan *connection, shape.Callers), events: make([]unix.EpollEvent, shape.Callers),
		connections: make([]connection, 0, shape.Callers),
	}
	defer w.close()
	for i := range shape.Callers {
		w.connections = append(w.connections, connection{index: i, fd: -1, received: make([]byte, 0, mostReplyBytes)})
		if err := w.dial(&w.connections[i]); err != nil {
			return Tally{}, err
		}
		w.idle <- &w.connections[i]
	}
	w.start = time.Now()
	err = w.run(ctx, next, shape)
	return Tally{Counts: w.Counts, Elapsed: time.Since(w.start), latencies: [][]time.Duration{w.latencies}}, err
}

func (w *wire) run(ctx context.Context, next func() Call, shape Shape) error {
	for started := 0; ctx.Err() == nil; {
		now := time.Since(w.start)
		due := now
		if shape.PerSecond > 0 {
			due = time.Duration(float64(started) / shape.PerSecond * float64(time.Second))
		}
		var err error
		switch more := due < shape.Duration; {
		case now > shape.Duration+patience:
			return errUnanswered
		case !more && len(w.idle) == shape.Callers:
			return nil
		case !more || len(w.idle) == 0:
			err = w.receive(longestWait)
		case due > now:
			err = w.receiveWithin(min(due-now, longestWait))
		default:
			c := <-w.idle
			c.call, c.began, c.followedUp = next(), due, false
			started++
			w.request = w.Ask(w.request[:0], c.call)
			err = w.send(c)
		}
		// The runtime's own signals interrupt a wait.
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
	}
	return ctx.Err()
}

// receiveWithin is receive for waits that epoll's milliseconds are too coarse for.
func (w *wire) receiveWithin(wait time.Duration) error {
	ready, err := unix.Ppoll([]unix.PollFd{{Fd: int32(w.epoll), Events: unix.POLLIN}}, new(unix.NsecToTimespec(int64(wait))), nil)
	if ready <= 0 {
		return err
	}
	return w.receive(0)
}

func (w *wire) receive(wait time.Duration) error {
	ready, err := direct(unix.SYS_EPOLL_PWAIT, w.epoll, w.events, int(wait.Milliseconds()))
	if err != nil {
		return err
	}
	for _, event := range w.events[:ready] {
		if err := w.read(&w.connections[event.Fd]); err != nil {
			return err
		}
	}
	return nil
}

func (w *wire) read(c *connection) error {
	have := len(c.received)
	n, err := direct(unix.SYS_RECVFROM, c.fd, c.received[have:mostReplyBytes], 0)
	switch {
	case errors.Is(err, unix.EAGAIN):
		return nil
	case err != nil:
		return fmt.Errorf("read a reply: %w", err)
	case n == 0:
		return fmt.Errorf("a reply broke off after %d bytes", have)
	}
	c.received = c.received[:have+n]
	reply, whole, err := parseReply(c.received)
	if !whole {
		return err
	}
	c.received = c.received[:0]
	if reply.closes {
		c.close()
	}
	allowed := true
	if !c.followedUp {
		allowed, err = w.Read(reply)
	} else if reply.Status != 200 {
		err = reply.Unexpected()
	}
	if err != nil {
		return err
	}
	if allowed && w.FollowUp != nil && !c.followedUp {
		c.followedUp = true
		if w.request, err = w.FollowUp(w.request[:0], c.call, reply); err != nil {
			return err
		}
		return w.send(c)
	}
	w.record(c.call, allowed, time.Since(w.start)-c.began)
	w.idle <- c
	return nil
}

// send relies on a request fitting the socket's buffer, which is empty between calls.
func (w *wire) send(c *connection) error {
	if c.fd < 0 {
		if err := w.dial(c); err != nil {
			return err
		}
	}
	if n, err := direct(unix.SYS_SENDTO, c.fd, w.request, unix.MSG_NOSIGNAL); err != nil {
		return fmt.Errorf("send a request: %w", err)
	} else if n < len(w.request) {
		return fmt.Errorf("sent %d of a request's %d bytes", n, len(w.request))
	}
	return nil
}

// direct makes a system call without telling Go's scheduler, whose monitor
// would otherwise wake thousands of times a second to hand the thread's work on.
func direct[T byte | unix.EpollEvent](call uintptr, fd int, buffer []T, last int) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), uintptr(len(buffer)), uintptr(last), 0, 0) //nolint:gosec // The kernel keeps to the length.
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

func (w *wire) dial(c *connection) (err error) {
	if c.fd, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0); err != nil {
		return err
	}
	if err := unix.Connect(c.fd, &w.address); err != nil && !errors.Is(err, unix.EINPROGRESS) {
		return fmt.Errorf("connect: %w", err)
	}
	// A refusal ends the wait too, and fails the first write.
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(c.fd), Events: unix.POLLOUT}}, int(longestWait.Milliseconds())); ready > 0 {
			return errors.Join(
				unix.SetsockoptInt(c.fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
				unix.EpollCtl(w.epoll, unix.EPOLL_CTL_ADD, c.fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(c.index)}),
			)
		}
	}
	return errors.New("the server accepts no connection")
}

func (c *connection) close() {
	if c.fd >= 0 {
		_ = unix.Close(c.fd)
		c.fd = -1
	}
}

func (w *wire) close() {
	for i := range w.connections {
		w.connections[i].close()
	}
	_ = unix.Close(w.epoll)
}
