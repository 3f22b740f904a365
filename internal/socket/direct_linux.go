package socket

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// directConn makes its system calls without telling the scheduler, which would
// hand the thread's work to another whenever the kernel ran the peer first. The
// socket never blocks, and waits still go through Go's poller.
type directConn struct {
	plain
	raw     syscall.RawConn
	in, out transfer
	// receive and send are kept, since making them would allocate.
	receive, send func(fd uintptr) (done bool)
}

func direct(conn plain) plain {
	raw, err := conn.SyscallConn()
	if err != nil {
		return conn
	}
	c := &directConn{plain: conn, raw: raw}
	c.receive = func(fd uintptr) bool { return c.in.try(unix.SYS_RECVFROM, fd, 0) }
	c.send = func(fd uintptr) bool { return c.out.try(unix.SYS_SENDTO, fd, unix.MSG_NOSIGNAL) }
	return c
}

// transfer is the buffer and the outcome of a system call.
type transfer struct {
	buffer []byte
	moved  uintptr
	errno  syscall.Errno
}

// try reports false if the socket must be waited for. It never sleeps, so no signal interrupts it.
func (t *transfer) try(call, fd, flags uintptr) bool {
	t.moved, _, t.errno = unix.RawSyscall6(call, fd, uintptr(unsafe.Pointer(&t.buffer[0])), uintptr(len(t.buffer)), flags, 0, 0) //nolint:gosec // The kernel keeps to the length.
	return t.errno != unix.EAGAIN
}

func (c *directConn) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	c.in.buffer = p
	switch err := c.raw.Read(c.receive); {
	case err != nil:
		return 0, err
	case c.in.errno != 0:
		return 0, c.failure("read", c.in.errno)
	case c.in.moved == 0:
		return 0, io.EOF
	}
	return int(c.in.moved), nil
}

func (c *directConn) Write(p []byte) (n int, err error) {
	for ; n < len(p); n += int(c.out.moved) {
		c.out.buffer = p[n:]
		if err := c.raw.Write(c.send); err != nil {
			return n, err
		} else if c.out.errno != 0 {
			return n, c.failure("write", c.out.errno)
		}
	}
	return n, nil
}

func (c *directConn) failure(op string, errno syscall.Errno) error {
	return &net.OpError{Op: op, Net: c.LocalAddr().Network(), Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: os.NewSyscallError(op, errno)}
}
