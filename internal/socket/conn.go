// Package socket makes short exchanges on a connection cheaper than package net
// does, by keeping them from waking Go's other threads.
package socket

import (
	"errors"
	"net"
	"os"
	"syscall"
	"time"
)

// plain is a TCP or Unix connection.
type plain interface {
	net.Conn
	syscall.Conn
}

// Quick wraps a TCP or Unix connection, and returns any other as it is. One
// goroutine at a time may read and set read deadlines, and one may write and set
// write deadlines.
func Quick(conn net.Conn) net.Conn {
	switch c := conn.(type) {
	case *net.TCPConn:
		return &lazy{plain: direct(c)}
	case *net.UnixConn:
		return &lazy{plain: direct(c)}
	default:
		return conn
	}
}

// lazy spares most exchanges their timers. It leaves a deadline in place that is
// earlier than the wanted one, and moves it only if it passes.
type lazy struct {
	plain
	read, write deadline
}

type deadline struct{ wanted, set time.Time }

// late reports whether the deadline that is set would come after the wanted one.
func (d *deadline) late() bool {
	return !d.wanted.IsZero() && (d.set.IsZero() || d.set.After(d.wanted))
}

func (d *deadline) renew(conn plain, set func(plain, time.Time) error) error {
	d.set = d.wanted
	return set(conn, d.set)
}

// keep reads or writes within the wanted deadline.
func (d *deadline) keep(conn plain, set func(plain, time.Time) error, move func(plain, []byte) (int, error), p []byte) (total int, err error) {
	for renew := d.late(); ; renew = true {
		if renew {
			if err := d.renew(conn, set); err != nil {
				return total, err
			}
		}
		n, err := move(conn, p[total:])
		if total += n; err == nil || d.set.Equal(d.wanted) || !errors.Is(err, os.ErrDeadlineExceeded) {
			return total, err
		}
	}
}

func (c *lazy) Read(p []byte) (int, error) {
	return c.read.keep(c.plain, plain.SetReadDeadline, plain.Read, p)
}

func (c *lazy) Write(p []byte) (int, error) {
	return c.write.keep(c.plain, plain.SetWriteDeadline, plain.Write, p)
}

func (c *lazy) SetReadDeadline(t time.Time) error {
	c.read.wanted = t
	return nil
}

func (c *lazy) SetWriteDeadline(t time.Time) error {
	c.write.wanted = t
	return nil
}

func (c *lazy) SetDeadline(t time.Time) error {
	c.read.wanted, c.write.wanted = t, t
	return nil
}

// SyscallConn serves a pool's look at whether the peer has closed. That look
// does not wait, but would fail on a deadline that was left in place.
func (c *lazy) SyscallConn() (syscall.RawConn, error) {
	const look = 10 * time.Millisecond
	if !c.read.set.IsZero() && time.Until(c.read.set) < look {
		if err := c.read.renew(c.plain, plain.SetReadDeadline); err != nil {
			return nil, err
		}
	}
	return c.plain.SyscallConn()
}
