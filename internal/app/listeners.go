package app

import (
	"context"
	"errors"
	"net"
	"syscall"
)

// server is what answers on a listener.
type server interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
}

// listen takes the address of a setting, or says what to do about it.
func (a *App) listen(ctx context.Context, flag, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, wrong(flag, "%s is already in use: stop what listens there, or choose another port", address)
	case err != nil:
		return nil, wrong(flag, "%w: choose an address of this machine, and a port that you may use", err)
	}
	a.onClose(func() { _ = listener.Close() })
	return listener, nil
}

// LocalURL returns how this machine reaches a listening address.
func LocalURL(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return "http://127.0.0.1:" + port
	}
	return "http://" + address
}

func urlOf(listener net.Listener) string { return LocalURL(listener.Addr().String()) }
