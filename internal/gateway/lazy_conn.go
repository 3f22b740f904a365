package gateway

import (
	"net"
	"time"
)

// lazyConn spares most requests the three timers that fasthttp sets for each.
// It sets a deadline only once it is needed, and leaves one that is at most a
// second early. Only the connection's own goroutine may use its deadlines.
type lazyConn struct {
	net.Conn
	read, write deadline
}

type deadline struct{ wanted, set time.Time }

func (d *deadline) stale() bool {
	early := d.wanted.Sub(d.set)
	if early >= 0 && early <= time.Second {
		return false
	}
	d.set = d.wanted
	return true
}

func (c *lazyConn) SetReadDeadline(t time.Time) error {
	c.read.wanted = t
	return nil
}

func (c *lazyConn) SetWriteDeadline(t time.Time) error {
	c.write.wanted = t
	return nil
}

func (c *lazyConn) SetDeadline(t time.Time) error {
	c.read.wanted, c.write.wanted = t, t
	return nil
}

func (c *lazyConn) Read(p []byte) (int, error) {
	if c.read.stale() {
		if err := c.Conn.SetReadDeadline(c.read.set); err != nil {
			return 0, err
		}
	}
	return c.Conn.Read(p)
}

func (c *lazyConn) Write(p []byte) (int, error) {
	if c.write.stale() {
		if err := c.Conn.SetWriteDeadline(c.write.set); err != nil {
			return 0, err
		}
	}
	return c.Conn.Write(p)
}
